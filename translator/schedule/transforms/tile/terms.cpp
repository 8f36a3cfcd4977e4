#include "translator/schedule/transforms/tile/terms.h"

#include <algorithm>
#include <set>

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// What takes more slots than this is handed over rather than computed again.
constexpr double kLightSlots = 3;
constexpr double kDear = kLightSlots + 1;

class TermFinder {
 public:
  TermFinder(const LaunchAnalysis& launch, const TiledLoop& tiled, const Iteration& body)
      : kernel_(launch.survey.kernel()),
        ranges_(launch.ranges),
        costs_(launch.target.costs),
        tiled_(tiled),
        body_(body),
        is_late_(kernel_.function.values.size()),
        slots_(kernel_.function.values.size()),
        follows_state_(kernel_.function.blocks.size()) {}

  Terms Run() {
    for (const ValueId carried : body_.carried) is_late_[carried] = true;
    for (const Operand& operand : tiled_.operands) slots_[operand.load] = kDear;
    for (const BlockId id : kernel_.loops[body_.loop].blocks) {
      for (const ir::Instruction& instruction : kernel_.function.blocks[id].instructions)
        Visit(instruction, id);
      Leave(id);
    }
    for (const ValueId condition : tiled_.conditions) Need(condition);
    for (const auto& [parameter, argument] : passed_) {
      if (is_late_[parameter]) Need(argument);
    }
    found_.values.assign(needed_.begin(), needed_.end());
    for (const ValueId term : needed_) found_.words += WordsOf(kernel_.function.values[term].type);
    return std::move(found_);
  }

 private:
  // The late part uses the value.
  void Need(ValueId value) {
    if (!is_late_[value] && slots_[value] > kLightSlots) needed_.insert(value);
  }

  void Visit(const ir::Instruction& instruction, BlockId block) {
    if (instruction.op == Op::kStore) return Need(instruction.operands[1]);
    if (CellOf(instruction, tiled_)) is_late_[instruction.result()] = true;
    if (std::ranges::count(body_.varying, &instruction) == 0) return;
    const ValueId result = instruction.result();
    const Price price =
        instruction.op == Op::kLoad ? costs_.prices.gather : PriceOf(instruction, kernel_, ranges_, costs_);
    is_late_[result] =
        follows_state_[block] ||
        std::ranges::any_of(instruction.operands, [&](ValueId value) -> bool { return is_late_[value]; });
    (is_late_[result] ? found_.late : found_.early) += price;
    double slots = instruction.op == Op::kLoad ? kDear : price.slots;
    for (const ValueId operand : instruction.operands) {
      slots += slots_[operand];
      if (is_late_[result]) Need(operand);
    }
    slots_[result] = std::min(slots, kDear);
  }

  // Both parts take every branch, and all that comes after one that rests on the state is late.
  void Leave(BlockId id) {
    const ir::Terminator& end = kernel_.function.blocks[id].terminator;
    const auto stays = [&](const ir::Edge& edge) { return kernel_.loops.Contains(body_.loop, edge.target); };
    const bool parts = std::ranges::count_if(end.edges, stays) == 2;
    if (parts) {
      Need(end.operands[0]);
      found_.late += kBranch;
    }
    const bool follows_state = follows_state_[id] || (parts && is_late_[end.operands[0]]);
    for (const ir::Edge& edge : end.edges) {
      if (!stays(edge)) continue;
      const bool repeats = edge.target == tiled_.header;
      if (follows_state && !repeats) follows_state_[edge.target] = true;
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ValueId parameter = kernel_.function.blocks[edge.target].parameters[i];
        passed_.emplace_back(parameter, edge.arguments[i]);
        if (repeats) continue;
        slots_[parameter] = kDear;
        if (follows_state || is_late_[edge.arguments[i]]) is_late_[parameter] = true;
      }
    }
  }

  static constexpr Price kBranch{.slots = 1};

  const analysis::Structure& kernel_;
  const analysis::Ranges& ranges_;
  const Costs& costs_;
  const TiledLoop& tiled_;
  const Iteration& body_;
  IdVector<ValueId, bool> is_late_;
  IdVector<ValueId, double> slots_;  // What an early value takes to compute, up to `kDear`.
  IdVector<BlockId, bool> follows_state_;
  std::vector<std::pair<ValueId, ValueId>> passed_;  // Each parameter with each of its arguments.
  std::set<ValueId> needed_;
  Terms found_;
};

}  // namespace

Terms FindTerms(const LaunchAnalysis& launch, const TiledLoop& tiled, const Iteration& body) {
  return TermFinder(launch, tiled, body).Run();
}

}  // namespace kernlift::schedule
