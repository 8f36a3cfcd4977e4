#include "translator/analysis/induction.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace kernlift::analysis {
namespace {

using ir::Op;

// How far to look through the definitions in a loop that has not been evaluated yet.
constexpr int kDepth = 6;

// A comparison that must have `truth` for the loop to go round again.
struct Test {
  ir::BlockId block{};
  const ir::Instruction* comparison = nullptr;
  bool truth = true;
  bool is_sufficient = true;
};

class LoopEntry {
 public:
  LoopEntry(ir::LoopId loop, Values& values)
      : loop_(loop),
        values_(values),
        structure_(values.structure()),
        constraints_(values.constraints()),
        header_(structure_.loops[loop].header) {}

  Counter Run() {
    std::vector<Test> tests = FindTests();
    // Invariants get their variables before the counter, which can then be bounded in terms of them.
    for (const Test& test : tests) {
      for (const ir::ValueId operand : test.comparison->operands) Invariant(operand, kDepth);
    }
    const std::vector<ir::ValueId>& parameters = structure_.function.blocks[header_].parameters;
    std::vector<std::optional<Wide>> steps;
    steps.reserve(parameters.size());
    for (const ir::ValueId parameter : parameters) {
      steps.push_back(values_.IsWanted(parameter) ? StepOf(parameter) : std::nullopt);
    }
    counter_.variable = constraints_.AddVariable({0, UINT64_MAX});
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (const std::optional<Wide> step = steps[i]) {
        guesses_.emplace_back(parameters[i],
                              values_.FormOf(parameters[i]) + Linear::Of(counter_.variable) * *step);
      }
    }
    std::optional<Linear> margin;
    for (auto test = tests.begin(); test != tests.end() && !margin; ++test) margin = Bound(*test);
    for (const ir::ValueId parameter : parameters) {
      if (values_.IsWanted(parameter)) values_.forms()[parameter] = Settle(parameter, margin);
    }
    return counter_;
  }

 private:
  std::vector<Test> FindTests() const {
    std::vector<Test> tests;
    for (const ir::BlockId block : structure_.loops[loop_].blocks) {
      const ir::Terminator& end = structure_.function.blocks[block].terminator;
      if (end.exit != ir::Exit::kBranch || structure_.loops.Innermost(block) != loop_) continue;
      const bool stays_if_true = structure_.loops.Contains(loop_, end.edges[0].target);
      if (stays_if_true == structure_.loops.Contains(loop_, end.edges[1].target)) continue;
      if (!structure_.RunsEveryIteration(loop_, block)) continue;
      AddTests(end.operands[0], {.block = block, .truth = stays_if_true}, kDepth, tests);
    }
    return tests;
  }

  void AddTests(ir::ValueId condition, Test test, int depth, std::vector<Test>& tests) const {
    const ir::Instruction* instruction = structure_.definitions[condition].instruction;
    if (instruction == nullptr || depth == 0) return;
    const Op op = instruction->op;
    if (op == Op::kNot) {
      test.truth = !test.truth;
      AddTests(instruction->operands[0], test, depth - 1, tests);
    } else if (op == (test.truth ? Op::kAnd : Op::kOr)) {
      test.is_sufficient = false;
      for (const ir::ValueId operand : instruction->operands) AddTests(operand, test, depth - 1, tests);
    } else if (op == Op::kLt || op == Op::kLe || op == (test.truth ? Op::kNe : Op::kEq)) {
      test.comparison = instruction;
      if (values_.IsWanted(instruction->operands[0])) tests.push_back(test);
    }
  }

  // The form of a value that is the same in every iteration, evaluating it ahead of its place if need be.
  std::optional<Linear> Invariant(ir::ValueId value, int depth) {
    if (!values_.IsWanted(value)) return std::nullopt;
    if (!structure_.IsDefinedIn(loop_, value)) return values_.FormOf(value);
    const ir::Instruction* instruction = structure_.definitions[value].instruction;
    if (instruction == nullptr || depth == 0 || instruction->op == Op::kLoad || HasEffect(instruction->op)) {
      return std::nullopt;
    }
    for (const ir::ValueId operand : instruction->operands) {
      if (!Invariant(operand, depth - 1)) return std::nullopt;
    }
    values_.Evaluate(*instruction);
    return values_.FormOf(value);
  }

  // What each back edge passes for a parameter of the header.
  std::vector<ir::ValueId> NextValues(ir::ValueId parameter) const {
    std::vector<ir::ValueId> next;
    for (const ir::BlockId latch : structure_.loops[loop_].latches) {
      for (const ir::Edge& edge : structure_.function.blocks[latch].terminator.edges) {
        if (edge.target == header_)
          next.push_back(edge.arguments[structure_.definitions[parameter].position]);
      }
    }
    return next;
  }

  std::optional<Wide> StepOf(ir::ValueId parameter) {
    std::optional<Wide> step;
    for (const ir::ValueId next : NextValues(parameter)) {
      const std::optional<Wide> offset = OffsetFrom(parameter, next, kDepth);
      if (!offset || (step && *step != *offset)) return std::nullopt;
      step = offset;
    }
    return step;
  }

  std::optional<Wide> OffsetFrom(ir::ValueId parameter, ir::ValueId value, int depth) {
    if (value == parameter) return 0;
    const ir::Instruction* sum = structure_.definitions[value].instruction;
    if (sum == nullptr || depth == 0 || (sum->op != Op::kAdd && sum->op != Op::kSub)) return std::nullopt;
    for (size_t side = 0; side < (sum->op == Op::kAdd ? 2 : 1); ++side) {
      const std::optional<Wide> offset = OffsetFrom(parameter, sum->operands[side], depth - 1);
      if (!offset) continue;
      const std::optional<Linear> added = Invariant(sum->operands[1 - side], kDepth);
      if (!added || !added->IsConstant()) return std::nullopt;
      return Wrap(*offset + (sum->op == Op::kAdd ? added->constant : -added->constant),
                  values_.TypeOf(value));
    }
    return std::nullopt;
  }

  // A form that the value equals in each iteration where that form is within the value's type.
  std::optional<Linear> Guess(ir::ValueId value, int depth) {
    for (const auto& [parameter, form] : guesses_) {
      if (parameter == value) return form.IsSmall() ? std::optional(form) : std::nullopt;
    }
    if (std::optional<Linear> invariant = Invariant(value, kDepth)) return invariant;
    const ir::Instruction* instruction = structure_.definitions[value].instruction;
    if (instruction == nullptr || depth == 0) return std::nullopt;
    std::vector<Linear> operands;
    for (const ir::ValueId operand : instruction->operands) {
      std::optional<Linear> form = Guess(operand, depth - 1);
      if (!form) return std::nullopt;
      operands.push_back(std::move(*form));
    }
    auto form = Arithmetic::ApplyUnwrapped(instruction->op, values_.TypeOf(value), operands);
    if (form && form->IsConstant()) form->constant = Wrap(form->constant, values_.TypeOf(value));
    return form && form->IsSmall() ? form : std::nullopt;
  }

  Linear OnEntry(const Linear& form) const {
    return form - Linear::Of(counter_.variable) * form.CoefficientOf(counter_.variable);
  }
  Linear InPreviousIteration(const Linear& form) const {
    return form + -form.CoefficientOf(counter_.variable);
  }

  // Whether `form` is within `range` in each later iteration, given that `margin >= 0` let the last one
  // repeat.
  bool StaysWithin(const Linear& form, const Interval& range, const Linear& margin) {
    const size_t mark = constraints_.Mark();
    const bool repeats = constraints_.Assume(Linear::Of(counter_.variable) + -1) &&
                         constraints_.Assume(InPreviousIteration(margin));
    const bool within = !repeats || constraints_.IsWithin(form, range);
    constraints_.Rewind(mark);
    return within;
  }

  // For `left != right`: the distance that is left, less one, if the two are sure to meet.
  std::optional<Linear> MarginOfInequality(const Linear& difference) const {
    const Wide closing = difference.CoefficientOf(counter_.variable);
    const Linear distance = difference * (closing < 0 ? 1 : -1);
    const Linear start = OnEntry(distance);
    if (closing == 0 || start.constant % closing != 0 || !constraints_.IsNonNegative(start))
      return std::nullopt;
    for (const Term& term : start.terms) {
      if (term.coefficient % closing != 0) return std::nullopt;
    }
    return distance + -1;
  }

  // Bounds the counter by one test. Gives a form that is non-negative in every iteration that repeats.
  std::optional<Linear> Bound(const Test& test) {
    const Op op = test.comparison->op;
    const std::vector<ir::ValueId>& operands = test.comparison->operands;
    const Interval range = RangeOf(values_.TypeOf(operands[0]));
    const std::optional<Linear> low = Guess(operands[test.truth ? 0 : 1], kDepth);
    const std::optional<Linear> high = Guess(operands[test.truth ? 1 : 0], kDepth);
    const Linear left = low.value_or(Linear{range.low});
    const Linear right = high.value_or(Linear{range.high});
    std::optional<Linear> margin;
    if (op == Op::kLt || op == Op::kLe) {
      margin = right - left + ((op == Op::kLt) == test.truth ? -1 : 0);
    } else if (low && high) {
      margin = MarginOfInequality(right - left);
    }
    if (!margin || !margin->IsSmall()) return std::nullopt;
    const Wide closing = -margin->CoefficientOf(counter_.variable);
    if (closing <= 0) return std::nullopt;
    for (const Linear* side : {&left, &right}) {
      if (!constraints_.IsWithin(OnEntry(*side), range) || !StaysWithin(*side, range, *margin)) {
        return std::nullopt;
      }
    }
    const Linear start = OnEntry(*margin);
    const Wide trips = std::max<Wide>(0, FloorDivide(constraints_.Upper(start), closing) + 1);
    constraints_.Assume(Linear::Of(counter_.variable) * -1 + trips);
    if (constraints_.IsNonNegative(start + closing)) constraints_.Assume(InPreviousIteration(*margin));
    counter_.test = test.block;
    counter_.most_trips = static_cast<double>(trips);
    if (low && high && test.is_sufficient && start.IsConstant() && trips <= INT32_MAX) {
      counter_.trips = static_cast<int64_t>(trips);
    }
    return margin;
  }

  // Whether each iteration shifts or divides the parameter, which takes a non-negative value towards zero.
  bool Shrinks(ir::ValueId parameter) {
    for (const ir::ValueId next : NextValues(parameter)) {
      const ir::Instruction* instruction = structure_.definitions[next].instruction;
      if (instruction == nullptr || instruction->operands.size() != 2 ||
          instruction->operands[0] != parameter) {
        return false;
      }
      if (instruction->op == Op::kShr || instruction->op == Op::kUshr) continue;
      if (instruction->op != Op::kDiv) return false;
      const std::optional<Linear> divisor = Invariant(instruction->operands[1], kDepth);
      if (!divisor || !constraints_.IsNonNegative(*divisor + -1)) return false;
    }
    return true;
  }

  Linear Settle(ir::ValueId parameter, const std::optional<Linear>& margin) {
    Interval range = RangeOf(values_.TypeOf(parameter));
    const Linear first = values_.FormOf(parameter);
    if (const std::optional<Linear> form = Guess(parameter, 0)) {
      if (*form == first || (margin && StaysWithin(*form, range, *margin))) return *form;
    }
    if (constraints_.IsNonNegative(first) && Shrinks(parameter)) {
      range = {0, std::min(range.high, constraints_.Upper(first))};
    }
    return values_.arithmetic().Unknown(range);
  }

  ir::LoopId loop_;
  Values& values_;
  const Structure& structure_;
  Constraints& constraints_;
  ir::BlockId header_;
  Counter counter_;
  std::vector<std::pair<ir::ValueId, Linear>> guesses_;
};

}  // namespace

Counter EnterLoop(ir::LoopId loop, Values& values) { return LoopEntry(loop, values).Run(); }

}  // namespace kernlift::analysis
