#include "translator/analysis/values.h"

#include <algorithm>
#include <utility>

namespace kernlift::analysis {
namespace {

using ir::Op;

constexpr int kConditionEffort = 96;
constexpr int kConditionDepth = 12;

}  // namespace

Values::Values(const Survey& survey, ir::FunctionId function, const LaunchFacts& facts, const Grid& grid,
               Constraints& constraints, Arithmetic& arithmetic)
    : module_(survey.module),
      structure_(survey.functions[function]),
      is_tracked_(survey.is_tracked[function]),
      facts_(facts),
      grid_(grid),
      constraints_(constraints),
      arithmetic_(arithmetic),
      forms_(structure_.function.values.size()) {}

const Linear& Values::FormOf(ir::ValueId value) const {
  const std::optional<Linear>& form = forms_[value];
  if (!form) KL_UNREACHABLE();
  return *form;
}

void Values::Evaluate(const ir::Instruction& instruction) {
  for (const ir::ValueId result : instruction.results) {
    if (IsWanted(result) && !forms_[result]) forms_[result] = Compute(instruction, TypeOf(result));
  }
}

std::optional<Linear> Values::Leaf(const ir::Instruction& instruction) const {
  const auto dimension = instruction.As<int>();
  switch (instruction.op) {
    case Op::kConstant: return Linear{Wrap(instruction.immediate, TypeOf(instruction.result()))};
    case Op::kScalar:
      if (module_.scalars[instruction.As<ir::ScalarId>()].is_opaque) return std::nullopt;
      return Linear{Wrap(facts_.scalars.at(instruction.As<size_t>()), TypeOf(instruction.result()))};
    case Op::kBufferLength: return Linear{facts_.buffer_lengths.at(instruction.As<size_t>())};
    case Op::kPassId: return grid_.IdOf(Axis::kPass);
    case Op::kGlobalId: return grid_.IdOf(dimension);
    case Op::kLocalId: return grid_.Digits(dimension, 1, facts_.local.at(dimension));
    case Op::kGroupId: return grid_.Digits(dimension, facts_.local.at(dimension), INT64_MAX);
    case Op::kGlobalSize: return Linear{facts_.global.at(dimension)};
    case Op::kLocalSize: return Linear{facts_.local.at(dimension)};
    case Op::kGroupCount: return Linear{facts_.global.at(dimension) / facts_.local.at(dimension)};
    default: return std::nullopt;
  }
}

Linear Values::Compute(const ir::Instruction& instruction, ir::Type type) {
  if (std::optional<Linear> leaf = Leaf(instruction)) return std::move(*leaf);
  if (instruction.op == Op::kLoad) {
    if (const IntRange* known = facts_.RangeOfElements(instruction.As<size_t>()))
      return arithmetic_.Unknown({known->least, known->greatest});
    return arithmetic_.Unknown(RangeOf(module_.memories[instruction.As<ir::MemoryId>()].element));
  }
  if (instruction.op == Op::kSelect) return Select(instruction, type);
  if (ir::HasEffect(instruction.op)) return arithmetic_.Unknown(RangeOf(type));
  std::vector<Linear> operands;
  for (const ir::ValueId operand : instruction.operands) {
    if (TypeOf(operand) == ir::kBool) {
      return arithmetic_.Unknown({Allows(operand, false) ? 0 : 1, Allows(operand, true) ? 1 : 0});
    }
    if (!IsWanted(operand)) return arithmetic_.Unknown(RangeOf(type));
    operands.push_back(FormOf(operand));
  }
  return arithmetic_.Apply(instruction, type, operands);
}

Linear Values::Select(const ir::Instruction& instruction, ir::Type type) {
  std::vector<std::pair<const Linear*, Interval>> choices;
  for (const bool truth : {true, false}) {
    const Linear& form = FormOf(instruction.operands[truth ? 1 : 2]);
    const size_t mark = constraints_.Mark();
    if (Assume(instruction.operands[0], truth)) choices.emplace_back(&form, constraints_.Range(form));
    constraints_.Rewind(mark);
  }
  if (choices.size() == 1) return *choices[0].first;
  const Interval whole = RangeOf(type);
  const Interval hull = choices.empty() ? whole : Hull(choices[0].second, choices[1].second);
  return arithmetic_.Unknown({std::max(hull.low, whole.low), std::min(hull.high, whole.high)});
}

bool Values::Assume(ir::ValueId condition, bool truth) {
  effort_ = kConditionEffort;
  return Assume(condition, truth, kConditionDepth);
}

bool Values::Allows(ir::ValueId condition, bool truth) {
  effort_ = kConditionEffort;
  return Allows(condition, truth, kConditionDepth);
}

bool Values::Allows(ir::ValueId condition, bool truth, int depth) {
  const size_t mark = constraints_.Mark();
  const bool possible = Assume(condition, truth, depth);
  constraints_.Rewind(mark);
  return possible;
}

bool Values::Assume(ir::ValueId condition, bool truth, int depth) {
  const ir::Instruction* instruction = structure_.definitions[condition].instruction;
  if (instruction == nullptr || depth == 0 || --effort_ < 0) return true;
  const std::vector<ir::ValueId>& operands = instruction->operands;
  --depth;
  switch (instruction->op) {
    case Op::kConstant: return (instruction->immediate != 0) == truth;
    case Op::kNot: return Assume(operands[0], !truth, depth);
    case Op::kAnd:
    case Op::kOr:
      if ((instruction->op == Op::kAnd) == truth) {
        return Assume(operands[0], truth, depth) && Assume(operands[1], truth, depth);
      }
      if (!Allows(operands[0], truth, depth)) return Assume(operands[1], truth, depth);
      return Allows(operands[1], truth, depth) || Assume(operands[0], truth, depth);
    case Op::kSelect:
      for (const bool taken : {true, false}) {
        if (!Allows(operands[0], taken, depth) || !Allows(operands[taken ? 1 : 2], truth, depth)) {
          return Assume(operands[0], !taken, depth) && Assume(operands[taken ? 2 : 1], truth, depth);
        }
      }
      return true;
    case Op::kEq:
    case Op::kNe:
    case Op::kLt:
    case Op::kLe:
    case Op::kBelow:
      return !IsWanted(operands[0]) ||
             AssumeComparison(instruction->op, FormOf(operands[0]), FormOf(operands[1]), truth);
    default: return true;
  }
}

bool Values::AssumeComparison(Op op, const Linear& left, const Linear& right, bool truth) {
  const Linear excess = right - left;
  if (op == Op::kLt) return constraints_.Assume(truth ? excess + -1 : excess * -1);
  if (op == Op::kLe) return constraints_.Assume(truth ? excess : excess * -1 + -1);
  if (op == Op::kBelow) {
    if (!constraints_.IsNonNegative(right)) return true;
    if (truth) return constraints_.Assume(left) && constraints_.Assume(excess + -1);
    return !constraints_.IsNonNegative(left) || constraints_.Assume(excess * -1);
  }
  if ((op == Op::kEq) == truth) return constraints_.Assume(excess) && constraints_.Assume(excess * -1);
  if (constraints_.IsNonNegative(excess)) return constraints_.Assume(excess + -1);
  return !constraints_.IsNonNegative(excess * -1) || constraints_.Assume(excess * -1 + -1);
}

}  // namespace kernlift::analysis
