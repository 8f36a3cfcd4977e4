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
    tests_ = FindTests();
    // Invariants get their variables before the counter, which can then be bounded in terms of them.
    for (const Test& test : tests_) {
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
    for (auto test = tests_.begin(); test != tests_.end() && !margin; ++test) margin = Bound(*test);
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
    if (instruction == nullptr || depth == 0 || instruction->op == Op::kLoad ||
        ir::HasEffect(instruction->op)) {
      return std::nullopt;
    }
    for (const ir::ValueId operand : instruction->operands) {
      if (!Invariant(operand, depth - 1)) return std::nullopt;
    }
    values_.Evaluate(*instruction);
    return values_.FormOf(value);
  }

  // The loop whose header has the value as a parameter, if there is one.
  ir::LoopId LoopOf(ir::ValueId value) const {
    const Definition& definition = structure_.definitions[value];
    const ir::LoopId loop = structure_.loops.Innermost(definition.block);
    const bool is_parameter = definition.instruction == nullptr && loop != kNo<ir::LoopId> &&
                              structure_.loops[loop].header == definition.block;
    return is_parameter ? loop : kNo<ir::LoopId>;
  }

  // What each back edge, or each other edge, passes for a parameter of a loop's header.
  std::vector<ir::ValueId> Passed(ir::ValueId parameter, bool by_back_edges) const {
    const Definition& definition = structure_.definitions[parameter];
    std::vector<ir::ValueId> passed;
    for (const ir::BlockId from : structure_.cfg.Predecessors(definition.block)) {
      if (structure_.loops.Contains(LoopOf(parameter), from) != by_back_edges) continue;
      for (const ir::Edge& edge : structure_.function.blocks[from].terminator.edges) {
        if (edge.target == definition.block) passed.push_back(edge.arguments[definition.position]);
      }
    }
    return passed;
  }

  std::vector<ir::ValueId> NextValues(ir::ValueId parameter) const { return Passed(parameter, true); }

  std::optional<Wide> StepOf(ir::ValueId parameter, int depth = kDepth) {
    std::optional<Wide> step;
    for (const ir::ValueId next : NextValues(parameter)) {
      const std::optional<Wide> offset = OffsetFrom(parameter, next, depth);
      if (!offset || (step && *step != *offset)) return std::nullopt;
      step = offset;
    }
    return step;
  }

  // A value in the test of an inner loop that starts at a constant and advances by another.
  struct Progression {
    Wide first = 0;
    Wide step = 0;
  };

  std::optional<Progression> ProgressionOf(ir::ValueId value, ir::LoopId inner, int depth) {
    std::optional<Wide> step = 0;
    if (LoopOf(value) == inner) {
      const std::vector<ir::ValueId> entering = Passed(value, false);
      if (entering.size() != 1) return std::nullopt;
      step = StepOf(value, depth);
      value = entering[0];
    }
    const std::optional<Linear> first = Invariant(value, kDepth);
    if (!step || !first || !first->IsConstant()) return std::nullopt;
    return Progression{first->constant, *step};
  }

  // The iterations of a short inner loop that only its header leaves, if they are the same each time.
  std::optional<Wide> TripsOfInner(ir::LoopId inner, int depth) {
    constexpr Wide kMostTrips = 128;
    const ir::Loop& loop = structure_.loops[inner];
    for (const ir::BlockId block : loop.blocks) {
      for (const ir::Edge& edge : structure_.function.blocks[block].terminator.edges) {
        if (block != loop.header && !structure_.loops.Contains(inner, edge.target) &&
            structure_.function.blocks[edge.target].terminator.exit != ir::Exit::kUnreachable) {
          return std::nullopt;
        }
      }
    }
    const ir::Terminator& end = structure_.function.blocks[loop.header].terminator;
    if (end.exit != ir::Exit::kBranch) return std::nullopt;
    const ir::Instruction* test = structure_.definitions[end.operands[0]].instruction;
    if (test == nullptr || (test->op != Op::kLt && test->op != Op::kLe)) return std::nullopt;
    const auto left = ProgressionOf(test->operands[0], inner, depth);
    const auto right = ProgressionOf(test->operands[1], inner, depth);
    const ir::Type type = values_.TypeOf(test->operands[0]);
    for (Wide trips = 0; left && right && trips <= kMostTrips; ++trips) {
      const Wide excess =
          Wrap(right->first + right->step * trips, type) - Wrap(left->first + left->step * trips, type);
      const bool holds = excess >= (test->op == Op::kLt ? 1 : 0);
      if (!structure_.loops.Contains(inner, end.edges[holds ? 0 : 1].target)) return trips;
    }
    return std::nullopt;
  }

  // For a value that an inner loop has advanced, as `n` by `weights[n++]` in the loop over a row.
  std::optional<Wide> OffsetAfterInner(ir::ValueId parameter, ir::ValueId value, int depth) {
    const ir::LoopId inner = LoopOf(value);
    if (inner == kNo<ir::LoopId> || structure_.loops[inner].parent != LoopOf(parameter)) return std::nullopt;
    const std::vector<ir::ValueId> entering = Passed(value, false);
    const auto before = entering.size() == 1 ? OffsetFrom(parameter, entering[0], depth) : std::nullopt;
    const auto step = before ? StepOf(value, depth) : std::nullopt;
    const auto trips = step ? TripsOfInner(inner, depth) : std::nullopt;
    if (!trips) return std::nullopt;
    return Wrap(*before + *step * *trips, values_.TypeOf(value));
  }

  std::optional<Wide> OffsetFrom(ir::ValueId parameter, ir::ValueId value, int depth) {
    if (value == parameter) return 0;
    const ir::Instruction* sum = structure_.definitions[value].instruction;
    if (sum == nullptr && depth > 0) return OffsetAfterInner(parameter, value, depth - 1);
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
    if (!low || !high || !test.is_sufficient) return margin;
    if (start.IsConstant() && trips <= INT32_MAX) counter_.trips = static_cast<int64_t>(trips);
    counter_.fewest_trips =
        static_cast<double>(std::max<Wide>(0, FloorDivide(constraints_.Lower(start), closing) + 1));
    Linear count{FloorDivide(start.constant, closing) + 1};
    for (const Term& term : start.terms) {
      if (term.coefficient % closing != 0) return margin;
      count.terms.push_back({term.variable, term.coefficient / closing});
    }
    counter_.count = std::move(count);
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

  // The positive constant that each iteration multiplies the parameter by, as in `s *= 2` and `s <<= 1`.
  std::optional<Wide> FactorOf(ir::ValueId parameter) {
    const std::vector<ir::ValueId> next = NextValues(parameter);
    const ir::Instruction* product = next.size() == 1 ? structure_.definitions[next[0]].instruction : nullptr;
    if (product == nullptr || product->operands.size() != 2 || product->operands[0] != parameter)
      return std::nullopt;
    if (product->op == Op::kAdd && product->operands[1] == parameter) return 2;
    if (product->op != Op::kMul && product->op != Op::kShl) return std::nullopt;
    const std::optional<Linear> by = Invariant(product->operands[1], kDepth);
    if (!by || !by->IsConstant()) return std::nullopt;
    const auto factor = Arithmetic::ApplyUnwrapped(product->op, values_.TypeOf(parameter), {{1}, *by});
    return factor && factor->constant > 0 ? std::optional(factor->constant) : std::nullopt;
  }

  // The values of a parameter that starts at 0 or above and is multiplied, if a test stops it before it
  // wraps.
  std::optional<Interval> RangeOfGrowing(ir::ValueId parameter, const Linear& first) {
    const std::optional<Wide> factor = constraints_.IsNonNegative(first) ? FactorOf(parameter) : std::nullopt;
    if (!factor) return std::nullopt;
    const Wide largest = RangeOf(values_.TypeOf(parameter)).high;
    for (const Test& test : tests_) {
      const ir::Instruction& comparison = *test.comparison;
      if ((comparison.op != Op::kLt && comparison.op != Op::kLe) ||
          comparison.operands[test.truth ? 0 : 1] != parameter) {
        continue;
      }
      const std::optional<Linear> end = Invariant(comparison.operands[test.truth ? 1 : 0], kDepth);
      if (!end) continue;
      const Wide last = constraints_.Upper(*end);
      if (last > largest / *factor) continue;
      const Interval start = constraints_.Range(first);
      return Interval{start.low, std::min(largest, std::max(start.high, std::max<Wide>(last, 0) * *factor))};
    }
    return std::nullopt;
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
    return values_.arithmetic().Unknown(RangeOfGrowing(parameter, first).value_or(range));
  }

  ir::LoopId loop_;
  Values& values_;
  const Structure& structure_;
  Constraints& constraints_;
  ir::BlockId header_;
  std::vector<Test> tests_;
  Counter counter_;
  std::vector<std::pair<ir::ValueId, Linear>> guesses_;
};

}  // namespace

Counter EnterLoop(ir::LoopId loop, Values& values) { return LoopEntry(loop, values).Run(); }

}  // namespace kernlift::analysis
