#include "translator/passes/pipeline.h"

#include <array>

#include "translator/ir/validator.h"
#include "translator/passes/convert_branches.h"
#include "translator/passes/forward_stores.h"
#include "translator/passes/hoist_bounds.h"
#include "translator/passes/inline_calls.h"
#include "translator/passes/promote_cells.h"
#include "translator/passes/simplify.h"

namespace kernlift::passes {
namespace {

template <auto Pass>
Result<> Infallibly(ir::Module& module) {
  Pass(module);
  return {};
}

/// The slot of an object that another holds is only a constant once the holder's field has been promoted.
void PromoteNestedCells(ir::Module& module) {
  constexpr int kMaxDepth = 4;
  for (int depth = 0; depth < kMaxDepth && PromoteCells(module); ++depth) Simplify(module);
}

constexpr Step kSimplify{"simplify", Infallibly<Simplify>};
constexpr Step kInline{"inline", InlineCalls};
constexpr Step kPromoteCells{"promote-cells", Infallibly<PromoteCells>};
constexpr Step kPromoteNestedCells{"promote-cells", Infallibly<PromoteNestedCells>};
constexpr Step kConvertBranches{"convert-branches", Infallibly<ConvertBranches>};
constexpr Step kForwardStores{"forward-stores", Infallibly<ForwardAllStores>};
constexpr Step kHoistBounds{"hoist-bounds", Infallibly<HoistBounds>};

constexpr std::array kAllSteps{kSimplify,        kInline,        kPromoteCells,
                               kConvertBranches, kForwardStores, kHoistBounds};
constexpr std::array kBeforeSlots{kSimplify, kInline, kSimplify};
constexpr std::array kAfterSlots{kSimplify,      kPromoteNestedCells, kConvertBranches,
                                 kForwardStores, kHoistBounds,        kSimplify};

}  // namespace

Result<> RunSteps(std::span<const Step> steps, ir::Module& module, const Observer& observer) {
  if (ir::ValidatesEachPass()) ir::RequireValid(module, "the stage before the passes");
  for (const Step& step : steps) {
    if (Result<> result = step.run(module); !result) return result;
    if (observer) observer(step, module);
    if (ir::ValidatesEachPass()) ir::RequireValid(module, step.name);
  }
  return {};
}

std::span<const Step> AllSteps() { return kAllSteps; }

Result<> InlineAndSimplify(ir::Module& module) { return RunSteps(kBeforeSlots, module); }

Result<> Optimise(ir::Module& module) { return RunSteps(kAfterSlots, module); }

}  // namespace kernlift::passes
