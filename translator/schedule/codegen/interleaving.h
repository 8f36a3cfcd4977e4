#pragma once

#include "translator/ir/ir.h"

namespace kernlift::schedule {

/// The furthest apart that neighbouring lanes' elements may be, as the channels of a pixel are.
inline constexpr int kMaxInterleaved = 4;

/// Where the lanes of a block load or store elements that take turns, as in `rgb[3 * i + 1]`, makes those
/// accesses as whole vectors, which a driver takes apart with shuffles. It touches no element outside their
/// span, and of an array that is written only their own. Needs: a function of `Widen`. Leaves masked
/// accesses alone.
void JoinInterleaved(const ir::Module& module, uint32_t lanes, ir::Function& function);

}  // namespace kernlift::schedule
