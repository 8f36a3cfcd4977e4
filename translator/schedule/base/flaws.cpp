#include "translator/schedule/base/flaws.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "translator/ir/walk.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::schedule {
namespace {

constexpr const char* kOrNameTheDevice =
    " To run it on this device regardless, give the device's id or name in kernlift.device.";

/// The iterations of all the loops that one call of a function runs, at most.
struct IterationCount {
  static constexpr double kUnbounded = std::numeric_limits<double>::infinity();

  void Add(double iterations, ir::LocationId where) {
    total += iterations;
    if (iterations <= largest) return;
    largest = iterations;
    location = where;
  }

  double total = 0;
  double largest = 0;
  ir::LocationId location = kNo<ir::LocationId>;  ///< Of what adds the most.
};

/// The loops that are not in the kernel's own code: a driver's library finds a remainder one bit of the
/// exponent at a time, and each barrier may end a round of the emitter's loop.
double HiddenIterations(const ir::Instruction& instruction, const ir::Function& function) {
  if (instruction.op == ir::Op::kBarrier) return 1;
  const bool is_math = instruction.op == ir::Op::kMath;
  if (is_math && instruction.As<ir::MathFunction>() == ir::MathFunction::kPow) return 7;
  if (instruction.op != ir::Op::kRem &&
      !(is_math && instruction.As<ir::MathFunction>() == ir::MathFunction::kRemainder))
    return 0;
  const ir::Type type = function.values[instruction.result()].type;
  return type == ir::kF64 ? 2100 : type == ir::kF32 ? 280 : 0;
}

/// How often one call of the function runs the block, at most. Only the kernel function's loops have bounds.
double MostVisits(ir::BlockId block, ir::FunctionId function, const analysis::Survey& survey,
                  const analysis::Ranges& ranges) {
  const ir::Loops& loops = survey.functions[function].loops;
  double visits = 1;
  for (auto loop = loops.Innermost(block); loop != kNo<ir::LoopId>; loop = loops[loop].parent) {
    if (function != ir::kKernelFunction) return IterationCount::kUnbounded;
    visits *= ranges.counters[loop].most_trips.value_or(IterationCount::kUnbounded) + 1;
  }
  return visits;
}

IterationCount CountIterations(const analysis::Survey& survey, const analysis::Ranges& ranges) {
  IdVector<ir::FunctionId, IterationCount> counts(survey.functions.size());
  for (const ir::FunctionId id : std::views::reverse(survey.call_order)) {
    const analysis::Structure& structure = survey.functions[id];
    const auto& blocks = structure.function.blocks;
    for (const ir::Loop& loop : structure.loops.all())
      counts[id].Add(MostVisits(loop.header, id, survey, ranges), blocks[loop.header].terminator.location);
    if (!structure.cfg.IsReducible())
      counts[id].Add(IterationCount::kUnbounded, blocks[ir::kEntryBlock].terminator.location);
    for (const ir::BlockId block : structure.cfg.order()) {
      for (const ir::Instruction& instruction : blocks[block].instructions) {
        const double each = instruction.op == ir::Op::kCall
                                ? counts[instruction.As<ir::FunctionId>()].total
                                : HiddenIterations(instruction, structure.function);
        if (each > 0) counts[id].Add(each * MostVisits(block, id, survey, ranges), instruction.location);
      }
    }
  }
  return counts[ir::kKernelFunction];
}

std::optional<Diagnostic> FindCutLoop(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                      uint32_t limit) {
  // A loop that is left from within may be counted once more than its header runs.
  constexpr double kMargin = 2;
  const IterationCount count = CountIterations(survey, ranges);
  if (count.total * kMargin <= limit) return std::nullopt;
  const std::string need = count.total == IterationCount::kUnbounded
                               ? "this loop has no bound that is known before the launch"
                               : Format("this launch may take {:.0f}", count.total);
  return Lack(
      codes::kCutsLoops,
      Format("the device's driver silently ends a work item's loops after {} iterations in all, and {}",
             limit, need),
      Format("Update the driver, install another such as PoCL, or keep each work item below {:.0f} "
             "iterations.{}",
             limit / kMargin, kOrNameTheDevice),
      ir::PathOf(survey.module, count.location));
}

/// The first place that calculates with a float. Moving one changes no bit.
std::optional<ir::LocationId> FindFloatArithmetic(const analysis::Survey& survey) {
  std::optional<ir::LocationId> first;
  for (const ir::FunctionId id : survey.call_order) {
    const ir::Function& function = survey.module.functions[id];
    const auto is_float = [&](ir::ValueId value) { return function.values[value].type == ir::kF32; };
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      const ir::Op op = instruction.op;
      const bool calculates = op >= ir::Op::kAdd && op <= ir::Op::kConvert && op != ir::Op::kSelect;
      if (!first && calculates &&
          (std::ranges::any_of(instruction.operands, is_float) || is_float(instruction.result())))
        first = instruction.location;
    });
  }
  return first;
}

}  // namespace

Diagnostics FindFlaws(const analysis::Survey& survey, const analysis::Ranges& ranges, const Target& target) {
  Diagnostics flaws;
  if (target.LimitsLoops()) {
    if (auto cut = FindCutLoop(survey, ranges, target.max_loop_iterations)) flaws.push_back(*std::move(cut));
  }
  if (survey.uses_doubles && target.has_broken_doubles) {
    flaws.push_back(
        Lack(codes::kBrokenDoubles,
             "the kernel computes with double, and the device's driver is known to get doubles wrong",
             Format("Use float, or install the driver of the device's maker, or PoCL for a CPU.{}",
                    kOrNameTheDevice),
             ir::PathOf(survey.module, *survey.uses_doubles)));
  }
  // A GPU that flushes is worth its remark. A CPU that does is not, since Java runs on the same cores.
  if (const auto place =
          target.architecture.is_host && !target.has_denormals ? FindFloatArithmetic(survey) : std::nullopt) {
    flaws.push_back(Lack(
        codes::kFlushingCpu,
        "the kernel computes with float, and this driver for the CPU may flush floats below 1.2E-38 to zero",
        Format("Install another driver, or a later version of this one.{}", kOrNameTheDevice),
        ir::PathOf(survey.module, *place)));
  }
  return flaws;
}

}  // namespace kernlift::schedule
