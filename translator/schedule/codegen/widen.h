#pragma once

#include <vector>

#include "translator/analysis/survey.h"
#include "translator/schedule/codegen/lanes.h"

namespace kernlift::schedule {

/// Every way through a larger kernel would run, and its build would take long.
inline constexpr size_t kMaxWidenedValues = 3000;

/// Makes a function that does what `lanes` calls of `function` do, in step, with one lane of each vector for
/// each call. Where the calls part ways, both ways run under masks. Only varying parameters become vectors;
/// all results do. A consecutive parameter grows by `stride` from lane to lane. In the `blended` memories,
/// lanes that skip a store put back what they find.
///
/// A function without results gets one: whether it ran to its end. It gives up as soon as a check would fail
/// in any lane, and the calls are then to be made one by one.
///
/// Needs: reducible control flow; no calls, atomics or barriers; memories that all calls share; calls that do
/// not depend on one another; and checks only without results, where `FindUpdateBeforeCheck` finds nothing.
ir::Function Widen(const ir::Module& module, const ir::Function& function,
                   const std::vector<Spread>& parameters, uint32_t lanes, uint32_t stride = 1,
                   const std::vector<ir::MemoryId>& blended = {});

/// A store that may have run when a check fails in some lane, and that could change what the function does if
/// it starts over. Null if there is none. `remains` tells the checks that count.
const ir::Instruction* FindUpdateBeforeCheck(const analysis::Structure& source,
                                             const std::function<bool(const ir::Instruction&)>& remains);

}  // namespace kernlift::schedule
