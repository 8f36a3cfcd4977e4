#include "translator/lower/loop_progress.h"

#include <algorithm>
#include <optional>

#include "translator/ir/op_table.h"

namespace kernlift::lower {
namespace {

using ir::Op;
using ir::ValueId;

enum class Heading : uint8_t { kUp, kDown, kEither };

class ProgressProof {
 public:
  ProgressProof(const LoopView& view, Tickets tickets)
      : view_(view), origins_(view.origins), tickets_(tickets) {}

  /// Looks for a way round the loop along edges that show no progress.
  bool Run() {
    std::set<ir::BlockId> seen;
    for (std::vector<ir::BlockId> pending{view_.loop().header}; !pending.empty();) {
      const ir::Terminator& exit = view_.function.blocks[pending.back()].terminator;
      pending.pop_back();
      for (const ir::Edge& edge : exit.edges) {
        effort_ = kEffort;
        const bool holds = &edge == exit.edges.data();
        if (!view_.Contains(edge.target) ||
            (exit.exit == ir::Exit::kBranch && Shows(exit.operands[0], holds)))
          continue;
        if (edge.target == view_.loop().header) return false;
        if (seen.insert(edge.target).second) pending.push_back(edge.target);
      }
    }
    return true;
  }

 private:
  /// How many values the proof for one edge may visit. It also ends the walks round cycles of parameters.
  static constexpr int kEffort = 200;

  std::optional<int64_t> ConstantOf(ValueId value) const {
    const ir::Instruction* definition = origins_.DefinitionOf(value);
    if (definition == nullptr || definition->op != Op::kConstant) return std::nullopt;
    return definition->immediate;
  }

  /// Whether `holds` is true of all that a parameter gets from within the loop.
  template <typename Predicate>
  bool ForAllInputs(ValueId parameter, const Predicate& holds) {
    return view_.Defines(parameter) &&
           std::ranges::all_of(origins_.InputsOf(parameter), [&](const Origins::Input& input) {
             return !view_.Contains(input.from) || holds(input.value);
           });
  }

  /// Whether it shows progress that `condition`, a bool or Java's boolean, comes out as `holds`.
  bool Shows(ValueId condition, bool holds) {
    if (--effort_ < 0) return false;
    const ir::Instruction* test = origins_.DefinitionOf(condition);
    if (test == nullptr) return ForAllInputs(condition, [&](ValueId input) { return Shows(input, holds); });
    const auto operand_shows = [&](ValueId operand) { return Shows(operand, holds); };
    const bool is_logic = !test->operands.empty() && TypeOf(test->operands[0]) == ir::kBool;
    switch (test->op) {
      case Op::kConstant: return (test->immediate != 0) != holds;
      case Op::kNot: return Shows(test->operands[0], !holds);
      case Op::kConvert: return is_logic && Shows(test->operands[0], holds);
      case Op::kAnd:
      case Op::kOr:
        return is_logic &&
               (holds == (test->op == Op::kAnd) ? std::ranges::any_of(test->operands, operand_shows)
                                                : std::ranges::all_of(test->operands, operand_shows));
      case Op::kEq:
      case Op::kNe: {
        const bool differ = holds == (test->op == Op::kNe);
        return ShowsByEquality(test->operands[0], test->operands[1], differ) ||
               ShowsByEquality(test->operands[1], test->operands[0], differ);
      }
      case Op::kLt:
      case Op::kLe: {
        const ValueId low = test->operands[holds ? 0 : 1];
        const ValueId high = test->operands[holds ? 1 : 0];
        return Approaches(low, high, Heading::kUp) || Approaches(high, low, Heading::kDown);
      }
      case Op::kBelow: return holds && Approaches(test->operands[0], test->operands[1], Heading::kEither);
      default: return false;
    }
  }

  bool ShowsByEquality(ValueId value, ValueId other, bool differ) {
    if (ConstantOf(other) == 0 && Shows(value, differ)) return true;
    if (!differ) return false;
    const ir::Instruction* swap = origins_.DefinitionOf(value);
    if (swap != nullptr && swap->op == Op::kAtomic) {
      return swap->atomic == ir::AtomicOp::kCompareExchange && swap->operands[1] == other &&
             IsFresh(other, swap->As<ir::MemoryId>());
    }
    return IsInvariant(other) && Approaches(value, other, Heading::kEither, /*by_ones=*/true);
  }

  /// Whether the loop has just read the value from the memory, so that only a store can make them differ.
  bool IsFresh(ValueId value, ir::MemoryId memory) {
    if (--effort_ < 0 || !view_.Defines(value)) return false;
    if (origins_.DefinitionOf(value) == nullptr)
      return ForAllInputs(value, [&](ValueId input) { return IsFresh(input, memory); });
    const ir::Instruction* access = origins_.AccessOf(value);
    return access != nullptr && access->As<ir::MemoryId>() == memory;
  }

  /// Whether every trip takes the value a step towards the bound.
  bool Approaches(ValueId value, ValueId bound, Heading heading, bool by_ones = false) {
    if (--effort_ < 0 || !TypeOf(value).IsInteger() || !view_.Defines(value)) return false;
    const ir::Instruction* definition = origins_.DefinitionOf(value);
    if (definition == nullptr) {
      const auto advances = [&](ValueId next) { return Advances(value, next, heading, by_ones); };
      const auto is_ticket = [&](ValueId next) { return !by_ones && IsTicket(next, bound, heading); };
      const auto starts_near = [&](const Origins::Input& input) {
        return view_.Contains(input.from) || IsModest(input.value);
      };
      return ForAllInputs(value, is_ticket) ||
             (origins_.HomeOf(value) == view_.loop().header && IsModest(bound) &&
              ForAllInputs(value, advances) && std::ranges::all_of(origins_.InputsOf(value), starts_near));
    }
    if (const std::optional<ValueId> base = BaseOf(*definition))
      return Approaches(*base, bound, heading, by_ones);
    return !by_ones && IsTicket(value, bound, heading);
  }

  /// The operand that an instruction only converts, or offsets by the same amount on every trip.
  std::optional<ValueId> BaseOf(const ir::Instruction& instruction) {
    const ir::Operands& operands = instruction.operands;
    if (instruction.op == Op::kConvert) return operands[0];
    if ((instruction.op == Op::kAdd || instruction.op == Op::kSub) && IsInvariant(operands[1]))
      return operands[0];
    if (instruction.op == Op::kAdd && IsInvariant(operands[0])) return operands[1];
    return std::nullopt;
  }

  bool Advances(ValueId counter, ValueId next, Heading heading, bool by_ones) {
    const ir::Instruction* sum = origins_.DefinitionOf(next);
    if (sum == nullptr || sum->op == Op::kConvert || BaseOf(*sum) != counter) return false;
    const ValueId step = sum->operands[sum->operands[0] == counter ? 1 : 0];
    if (by_ones) return ConstantOf(step) == 1 || ConstantOf(step) == -1;
    return MayHead(step, sum->op == Op::kSub ? -1 : 1, heading);
  }

  bool IsTicket(ValueId value, ValueId bound, Heading heading) {
    const ir::Instruction* draw = origins_.DefinitionOf(value);
    if (--effort_ < 0 || draw == nullptr || !view_.Defines(value)) return false;
    if (const std::optional<ValueId> base = BaseOf(*draw)) return IsTicket(*base, bound, heading);
    return draw->op == Op::kAtomic && draw->atomic == ir::AtomicOp::kAdd && IsInvariant(draw->operands[1]) &&
           MayHead(draw->operands[1], 1, heading) &&
           (IsModest(bound) || (tickets_ == Tickets::kAny && !ConstantOf(bound)));
  }

  /// A step that is not a constant is taken to go the way that the test expects.
  bool MayHead(ValueId step, int sign, Heading heading) const {
    const std::optional<int64_t> size = ConstantOf(step);
    if (!size) return true;
    return *size != 0 &&
           (heading == Heading::kEither || ((*size > 0) == (sign > 0)) == (heading == Heading::kUp));
  }

  bool IsModest(ValueId value) const {
    constexpr int64_t kAsGoodAsNever = 1 << 30;
    if (const auto constant = ConstantOf(value))
      return -kAsGoodAsNever < *constant && *constant < kAsGoodAsNever;
    const ir::Instruction* definition = origins_.DefinitionOf(value);
    return TypeOf(value) == ir::kI32 || (definition != nullptr && definition->op == Op::kConvert &&
                                         TypeOf(definition->operands[0]) == ir::kI32);
  }

  bool IsInvariant(ValueId value) {
    if (!view_.Defines(value)) return true;
    const ir::Instruction* definition = origins_.DefinitionOf(value);
    return --effort_ >= 0 && definition != nullptr && ir::IsPure(definition->op) &&
           std::ranges::all_of(definition->operands, [&](ValueId operand) { return IsInvariant(operand); });
  }

  ir::Type TypeOf(ValueId value) const { return view_.function.values[value].type; }

  const LoopView& view_;
  const Origins& origins_;
  Tickets tickets_;
  int effort_ = 0;
};

}  // namespace

bool EndsUnaided(const LoopView& view, Tickets tickets) { return ProgressProof(view, tickets).Run(); }

}  // namespace kernlift::lower
