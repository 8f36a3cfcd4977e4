#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "translator/ir/ir.h"

namespace kernlift::passes {

struct Step {
  std::string_view name;
  Result<> (*run)(ir::Module&);
};

/// Sees the module after each step.
using Observer = std::function<void(const Step&, const ir::Module&)>;

/// Runs `steps` in order until one fails. If `ir::ValidatesEachPass`, an invalid module before the first or
/// after any is an `InternalError`.
Result<> RunSteps(std::span<const Step> steps, ir::Module& module, const Observer& observer = {});

/// Every pass, by the name that `kernlift-translate` knows it by.
std::span<const Step> AllSteps();

/// For `Form::kSlots`, before slots are assigned.
Result<> InlineAndSimplify(ir::Module& module);
/// For `Form::kScalar`, before analysis.
Result<> Optimise(ir::Module& module);

}  // namespace kernlift::passes
