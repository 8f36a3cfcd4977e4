#include "translator/schedule/transforms/tile/half_product.h"

#include <algorithm>

#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {
namespace {

// The two factors whose product `next` adds to `sum`; none if it is something else.
Values FactorsAdded(const analysis::Structure& kernel, ir::ValueId next, ir::ValueId sum) {
  const ir::Instruction* added = kernel.definitions[next].instruction;
  if (added == nullptr) return {};
  const ir::Operands& terms = added->operands;
  if (added->op == ir::Op::kMath && added->As<ir::MathFunction>() == ir::MathFunction::kFma &&
      terms[2] == sum)
    return {terms[0], terms[1]};
  if (added->op != ir::Op::kAdd || (terms[0] != sum && terms[1] != sum)) return {};
  const ir::Instruction* product = kernel.definitions[terms[terms[0] == sum ? 1 : 0]].instruction;
  if (product == nullptr || product->op != ir::Op::kMul) return {};
  return {product->operands[0], product->operands[1]};
}

// The same for the loop's only state, which is a variable or an element that it updates in place.
Values FactorsOfState(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body) {
  const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, body.loop);
  if (!loop || body.carried.size() + tiled.cells.size() != 1) return {};
  if (tiled.cells.empty())
    return FactorsAdded(kernel, loop->next()[kernel.definitions[body.carried[0]].position], body.carried[0]);
  std::vector<const ir::Instruction*> uses;
  for (const ir::BlockId block : loop->blocks()) {
    for (const ir::Instruction& each : kernel.function.blocks[block].instructions) {
      if (!CellOf(each, tiled)) continue;
      if (!kernel.RunsEveryIteration(body.loop, block)) return {};
      uses.push_back(&each);
    }
  }
  const bool is_update = uses.size() == 2 && uses[0]->op == ir::Op::kLoad && uses[1]->op == ir::Op::kStore;
  return is_update ? FactorsAdded(kernel, uses[1]->operands[1], uses[0]->result()) : Values{};
}

}  // namespace

bool IsProductOfHalves(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body) {
  if (tiled.operands.size() != 2 || tiled.iterations || !tiled.conditions.empty()) return false;
  const Values factors = FactorsOfState(kernel, tiled, body);
  const auto has_factor_along = [&](size_t axis) {
    const auto operand =
        std::ranges::find_if(tiled.operands, [&](const Operand& each) { return each.VariesAlong(axis); });
    return operand != tiled.operands.end() && std::ranges::any_of(factors, [&](ir::ValueId factor) {
             const ir::Instruction* widened = kernel.definitions[factor].instruction;
             return widened != nullptr && widened->op == ir::Op::kFromHalf &&
                    widened->operands[0] == operand->load;
           });
  };
  return has_factor_along(0) && has_factor_along(1);
}

}  // namespace kernlift::schedule
