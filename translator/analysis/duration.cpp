#include "translator/analysis/duration.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "translator/ir/op_table.h"

namespace kernlift::analysis {
namespace {

using ir::Op;
using Instructions = std::unordered_set<const ir::Instruction*>;

constexpr double kDivisionSteps = 8;
constexpr double kFunctionSteps = 24;
/// These take far longer for huge arguments, which they reduce step by step. `pow` counts as periodic.
constexpr double kPeriodicSteps = 150;
constexpr double kRemainderSteps = 1000;
/// A miss in every cache, or an atomic that the cores fight over.
constexpr double kMissSteps = 48;

/// The accesses that do not move through memory in a way that a cache can follow.
Instructions ScatteredAccesses(const Ranges& ranges) {
  constexpr Wide kCachedElements = 1 << 16;
  Instructions scattered;
  for (const Access& access : ranges.accesses) {
    const auto is_short = [](const Term& term) { return Magnitude(term.coefficient) <= 16; };
    const bool streams = ranges.IsRegular(access.index) && std::ranges::any_of(access.index.terms, is_short);
    if (!streams && access.span.high - access.span.low > kCachedElements)
      scattered.insert(access.instruction);
  }
  return scattered;
}

double StepsOfMath(ir::MathFunction function) {
  using ir::MathFunction;
  if (function == MathFunction::kRemainder) return kRemainderSteps;
  const bool is_slow = function == MathFunction::kSin || function == MathFunction::kCos ||
                       function == MathFunction::kTan || function == MathFunction::kPow;
  return is_slow ? kPeriodicSteps : kFunctionSteps;
}

}  // namespace

double StepsOf(const ir::Instruction& instruction, const ir::Function& function) {
  if (instruction.op == Op::kAtomic) return kMissSteps;
  if (instruction.op == Op::kMath) return StepsOfMath(instruction.As<ir::MathFunction>());
  if (instruction.op == Op::kBarrier) return kFunctionSteps;
  if (instruction.op == Op::kRem && function.values[instruction.result()].type.IsFloat())
    return kRemainderSteps;
  if (instruction.op == Op::kDiv || instruction.op == Op::kRem) return kDivisionSteps;
  // Constants, scalars and ids cost nothing.
  return instruction.operands.empty() ? 0 : 1;
}

Effort EstimateEffort(const Survey& survey, const Ranges& ranges) {
  // A loop that nothing but its counter's type bounds, as over a sparse row, has no bound of any use.
  constexpr double kTripsOfAnyInt = 1 << 30;
  const Instructions scattered = ScatteredAccesses(ranges);
  IdVector<ir::FunctionId, double> steps(survey.functions.size());
  bool is_bounded = true;
  for (const ir::FunctionId id : std::views::reverse(survey.call_order)) {
    const Structure& structure = survey.functions[id];
    is_bounded &= structure.cfg.IsReducible();
    for (const ir::BlockId block : structure.cfg.order()) {
      double once = 1;
      for (const ir::Instruction& instruction : structure.function.blocks[block].instructions) {
        once += instruction.op == Op::kCall        ? steps[instruction.As<ir::FunctionId>()]
                : scattered.contains(&instruction) ? kMissSteps
                                                   : StepsOf(instruction, structure.function);
      }
      const ir::Loops& loops = structure.loops;
      for (auto loop = loops.Innermost(block); loop != kNo<ir::LoopId>; loop = loops[loop].parent) {
        const double most = id == ir::kKernelFunction
                                ? ranges.counters[loop].most_trips.value_or(kTripsOfAnyInt)
                                : kTripsOfAnyInt;
        const bool is_counted =
            most < kTripsOfAnyInt || (id == ir::kKernelFunction && ranges.counters[loop].count &&
                                      ranges.counters[loop].count->IsConstant());
        is_bounded &= is_counted;
        if (is_counted) once *= most + 1;
      }
      steps[id] += once;
    }
  }
  double all = steps[ir::kKernelFunction];
  for (int dimension = 0; dimension < Axis::kPass; ++dimension)
    all *= static_cast<double>(ranges.grid.SizeOf(dimension));
  return {all, is_bounded, survey.kernel().loops.all().size()};
}

}  // namespace kernlift::analysis
