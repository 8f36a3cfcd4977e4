#include "translator/lower/sharing/loop_progress.h"

#include <algorithm>

#include "translator/ir/op_table.h"

namespace kernlift::lower {
namespace {

using ir::Op;
using ir::ValueId;

class ProgressProof {
 public:
  explicit ProgressProof(const LoopView& view) : view_(view), origins_(view.origins) {}

  /// Looks for a way round the loop on which no compare-and-set is lost.
  bool IsRetry() {
    std::set<ir::BlockId> seen;
    for (std::vector<ir::BlockId> pending{view_.loop().header}; !pending.empty();) {
      const ir::Terminator& exit = view_.function.blocks[pending.back()].terminator;
      pending.pop_back();
      for (const ir::Edge& edge : exit.edges) {
        effort_ = kEffort;
        const bool holds = &edge == exit.edges.data();
        if (!view_.Contains(edge.target) ||
            (exit.exit == ir::Exit::kBranch && ShowsLoss(exit.operands[0], holds)))
          continue;
        if (edge.target == view_.loop().header) return false;
        if (seen.insert(edge.target).second) pending.push_back(edge.target);
      }
    }
    return true;
  }

  bool IsSpin(const std::function<bool(const ir::Instruction&)>& is_exit) {
    const auto may_change = [&](ValueId condition) {
      effort_ = kEffort;
      return !IsStuck(condition);
    };
    return std::ranges::none_of(view_.loop().blocks, [&](ir::BlockId id) {
      const ir::Block& block = view_.function.blocks[id];
      return (view_.Leaves(id) && may_change(block.terminator.operands[0])) ||
             std::ranges::any_of(block.instructions, [&](const ir::Instruction& each) {
               return is_exit(each) && may_change(each.operands[0]);
             });
    });
  }

 private:
  /// How many values the proof for one edge may visit. It also ends the walks round cycles of parameters.
  static constexpr int kEffort = 200;

  /// Whether `holds` is true of all that a parameter gets from within the loop.
  template <typename Predicate>
  bool ForAllInputs(ValueId parameter, const Predicate& holds) {
    return view_.Defines(parameter) &&
           std::ranges::all_of(origins_.InputsOf(parameter), [&](const Origins::Input& input) {
             return !view_.Contains(input.from) || holds(input.value);
           });
  }

  /// Whether a compare-and-set was lost if `condition`, a bool or Java's boolean, comes out as `holds`.
  bool ShowsLoss(ValueId condition, bool holds) {
    if (--effort_ < 0) return false;
    const auto shows = [&](ValueId operand) { return ShowsLoss(operand, holds); };
    const ir::Instruction* test = origins_.DefinitionOf(condition);
    if (test == nullptr) return ForAllInputs(condition, shows);
    const ir::Operands& operands = test->operands;
    const bool is_logic = !operands.empty() && view_.function.values[operands[0]].type == ir::kBool;
    switch (test->op) {
      case Op::kConstant: return (test->immediate != 0) != holds;
      case Op::kNot: return ShowsLoss(operands[0], !holds);
      case Op::kConvert: return is_logic && shows(operands[0]);
      case Op::kAnd:
      case Op::kOr:
        return is_logic && (holds == (test->op == Op::kAnd) ? std::ranges::any_of(operands, shows)
                                                            : std::ranges::all_of(operands, shows));
      case Op::kEq:
      case Op::kNe: {
        const bool differ = holds == (test->op == Op::kNe);
        if (origins_.ConstantOf(operands[1]) == 0 && ShowsLoss(operands[0], differ)) return true;
        return differ && (IsFreshSwap(operands[0], operands[1]) || IsFreshSwap(operands[1], operands[0]));
      }
      default: return false;
    }
  }

  bool IsFreshSwap(ValueId found, ValueId expected) {
    const ir::Instruction* swap = origins_.DefinitionOf(found);
    return swap != nullptr && swap->op == Op::kAtomic && swap->atomic == ir::AtomicOp::kCompareExchange &&
           swap->operands[1] == expected && IsStuck(swap->operands[0]) && IsFresh(expected, *swap);
  }

  /// Whether the loop has just read the value from the swap's element, so that only a store can make them
  /// differ.
  bool IsFresh(ValueId value, const ir::Instruction& swap) {
    if (--effort_ < 0 || !view_.Defines(value)) return false;
    if (origins_.DefinitionOf(value) == nullptr)
      return ForAllInputs(value, [&](ValueId input) { return IsFresh(input, swap); });
    if (const ir::Instruction* cast = origins_.DefinitionOf(value); cast->op == Op::kBitcast)
      return IsFresh(cast->operands[0], swap);
    const ir::Instruction* access = origins_.AccessOf(value);
    return access != nullptr && access->immediate == swap.immediate &&
           access->operands[0] == swap.operands[0];
  }

  /// Whether the value stays the same from trip to trip, unless another thread stores something.
  bool IsStuck(ValueId value) {
    if (!view_.Defines(value)) return true;
    if (--effort_ < 0) return false;
    const auto is_stuck = [&](ValueId operand) { return IsStuck(operand); };
    const ir::Instruction* definition = origins_.DefinitionOf(value);
    if (definition == nullptr) {
      return origins_.HomeOf(value) == view_.loop().header && view_.loop().latches.size() == 1 &&
             ForAllInputs(value, is_stuck);
    }
    const Op op = definition->op;
    const bool swaps = op == Op::kAtomic && (definition->atomic == ir::AtomicOp::kExchange ||
                                             definition->atomic == ir::AtomicOp::kCompareExchange);
    const bool repeats = op == Op::kLoad || swaps ? !IsChangedByAnother(*definition)
                                                  : ir::IsPure(op) || op == Op::kVolatileRead;
    return repeats && std::ranges::all_of(definition->operands, is_stuck);
  }

  bool IsChangedByAnother(const ir::Instruction& access) const {
    return std::ranges::any_of(view_.loop().blocks, [&](ir::BlockId block) {
      return std::ranges::any_of(view_.function.blocks[block].instructions,
                                 [&](const ir::Instruction& other) {
                                   return (other.op == Op::kStore || other.op == Op::kAtomic) &&
                                          other.immediate == access.immediate && &other != &access;
                                 });
    });
  }

  const LoopView& view_;
  const Origins& origins_;
  int effort_ = 0;
};

}  // namespace

bool IsRetry(const LoopView& view) { return ProgressProof(view).IsRetry(); }

bool IsSpin(const LoopView& view, const std::function<bool(const ir::Instruction&)>& is_exit) {
  return ProgressProof(view).IsSpin(is_exit);
}

}  // namespace kernlift::lower
