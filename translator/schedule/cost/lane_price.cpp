#include "translator/schedule/cost/lane_price.h"

#include <algorithm>
#include <bit>
#include <map>

#include "translator/schedule/base/layout.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/codegen/interleaving.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;

// Lanes wait for the longest of their rows, and for the last of their searches to find something.
constexpr double kLongestOverMeanRow = 1.6;
constexpr double kLongestOverMeanSearch = 4;

// An index that rests on loaded values may go anywhere.
bool IsGathered(const ir::Instruction& access, VariableId axis, const analysis::Ranges& ranges) {
  const std::optional<analysis::Linear>& index = ranges.forms[access.operands[0]];
  if (!index) return false;
  const analysis::Wide stride = index->CoefficientOf(axis);
  return stride != 1 && (stride != 0 || !ranges.IsRegular(*index));
}

// Whether all lanes reach the block together, as far as can be told without the contents of arrays.
bool IsUnmasked(ir::BlockId block, const analysis::Structure& kernel, const analysis::Ranges& ranges) {
  const auto is_regular = [&](ir::ValueId value) {
    return ranges.forms[value] && ranges.IsRegular(*ranges.forms[value]);
  };
  while (block != ir::kEntryBlock) {
    block = kernel.cfg.Dominator(block);
    const ir::Terminator& end = kernel.function.blocks[block].terminator;
    if (end.exit != ir::Exit::kBranch) continue;
    const ir::Instruction* test = kernel.definitions[end.operands[0]].instruction;
    if (test == nullptr || (ir::IsComparison(test->op) && !std::ranges::all_of(test->operands, is_regular)))
      return false;
  }
  return true;
}

// The cycles for each lane of an access that is gathered, or that `JoinInterleaved` is likely to take.
double CyclesApart(const ir::Instruction& access, ir::BlockId block, VariableId axis,
                   const analysis::Survey& survey, const analysis::Ranges& ranges, const Costs& costs) {
  const auto memory = access.As<ir::MemoryId>();
  const double apart = access.op == ir::Op::kLoad ? costs.prices.gather.lane : costs.prices.scatter_lane;
  const analysis::Linear index = ranges.forms[access.operands[0]].value_or(analysis::Linear{});
  const analysis::Wide stride = analysis::Magnitude(index.CoefficientOf(axis));
  if (!ranges.IsRegular(index) || stride > kMaxInterleaved || !IsUnmasked(block, survey.kernel(), ranges))
    return apart;
  analysis::Wide turns = survey.is_written[memory] ? 0 : stride;
  std::vector<analysis::Linear> stored;
  for (const analysis::Access& other : ranges.accesses) {
    if (!survey.is_written[memory] || other.memory() != memory) continue;
    if (!(other.index - index).IsConstant() || std::ranges::count(stored, other.index) > 0) return apart;
    if (other.writes()) stored.push_back(other.index);
    if (other.instruction->op == access.op) ++turns;
  }
  if (turns < stride) return apart;
  return costs.prices.shuffle_cycles.at(static_cast<size_t>(stride)) /
         (survey.module.memories[memory].element < Primitive::kInt ? 2 : 1);
}

// It is made once, before its loop.
bool IsHoisted(const ir::Instruction& access, ir::LoopId loop, const analysis::Survey& survey,
               const analysis::Ranges& ranges) {
  const std::optional<analysis::Linear>& index = ranges.forms[access.operands[0]];
  return loop != kNo<ir::LoopId> && !survey.is_written[access.As<ir::MemoryId>()] && index &&
         ranges.IsRegular(*index) && index->CoefficientOf(ranges.counters[loop].variable) == 0;
}

// Whether each item walks along a row whose place comes from an array, as in a sparse matrix. Such rows
// differ in length.
bool WalksRaggedRows(ir::LoopId loop, const analysis::Ranges& ranges) {
  if (loop == kNo<ir::LoopId>) return false;
  const analysis::Counter& counter = ranges.counters[loop];
  return !(counter.count && ranges.IsRegular(*counter.count)) &&
         std::ranges::any_of(ranges.accesses, [&](const analysis::Access& access) {
           return access.index.CoefficientOf(counter.variable) == 1 && !ranges.IsRegular(access.index);
         });
}

// The cycles that a CPU waits in each iteration of a long, straight loop, beyond those that it works, for a
// value that goes on to the next. Lanes wait together, and a short loop overlaps with the next item's.
double WaitsOfRecurrence(ir::LoopId loop, const analysis::Structure& kernel, const analysis::Ranges& ranges,
                         const Costs& costs) {
  const ir::Loop& own = kernel.loops[loop];
  if (own.blocks.size() > 2 || own.latches.size() != 1 ||
      TypicalTrips(ranges.counters[loop], ranges.grid) < costs.items.overlapped_trips)
    return 0;
  const std::vector<ir::ValueId>& carried = kernel.function.blocks[own.header].parameters;
  double longest = 0;
  for (size_t i = 0; i < carried.size(); ++i) {
    std::map<ir::ValueId, double> ready{{carried[i], 0}};
    double work = 0;
    for (const ir::BlockId block : own.blocks) {
      for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
        const double cycles = PriceOf(instruction, kernel, ranges, costs).scalar;
        work += cycles;
        for (const ir::ValueId operand : instruction.operands) {
          if (!ready.contains(operand) || instruction.results.empty()) continue;
          const double latency = std::max(
              cycles, kernel.function.values[operand].type.IsFloat() ? costs.prices.float_latency : 1);
          ready[instruction.result()] = std::max(ready[instruction.result()], ready[operand] + latency);
        }
      }
    }
    longest = std::max(longest, ready[BackEdgeOf(kernel, loop).arguments[i]] - work);
  }
  return longest;
}

}  // namespace

bool Searches(ir::LoopId loop, const analysis::Structure& kernel) {
  if (loop == kNo<ir::LoopId> || OnlyWayOut(kernel, loop) != kNo<ir::BlockId>) return false;
  return std::ranges::any_of(kernel.loops[loop].blocks, [&](ir::BlockId block) {
    const ir::Terminator& end = kernel.function.blocks[block].terminator;
    if (end.exit != ir::Exit::kBranch) return false;
    const ir::Instruction* test = kernel.definitions[end.operands[0]].instruction;
    if (test == nullptr || (test->op != ir::Op::kEq && test->op != ir::Op::kNe)) return false;
    const ir::Edge& if_equal = end.edges.at(test->op == ir::Op::kEq ? 0 : 1);
    return kernel.function.values[test->operands[0]].type.IsInteger() &&
           !kernel.loops.Contains(loop, if_equal.target) && !Throws(kernel.function, if_equal);
  });
}

Price PriceAlong(VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges,
                 const Costs& costs) {
  const analysis::Structure& kernel = survey.kernel();
  Price total;
  for (const ir::BlockId block : kernel.cfg.order()) {
    const double frequency = Frequency(block, survey, ranges);
    const ir::LoopId loop = kernel.loops.Innermost(block);
    const double idling = Searches(loop, kernel)          ? kLongestOverMeanSearch
                          : WalksRaggedRows(loop, ranges) ? kLongestOverMeanRow
                                                          : 1;
    for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
      Price price = PriceOf(instruction, kernel, ranges, costs);
      if (ir::IsAccess(instruction.op) && IsGathered(instruction, axis, ranges) &&
          !IsHoisted(instruction, loop, survey, ranges))
        price.lane = CyclesApart(instruction, block, axis, survey, ranges, costs);
      price.lane *= idling;
      total += price * frequency;
    }
    if (loop != kNo<ir::LoopId> && kernel.loops[loop].header == block)
      total.scalar += frequency * WaitsOfRecurrence(loop, kernel, ranges, costs);
  }
  return total;
}

bool PaysInLanes(VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges,
                 const Target& target) {
  const Price price = PriceAlong(axis, survey, ranges, target.costs);
  return price.lane < target.tuning.vectorise.worthwhile * price.scalar;
}

uint32_t ChooseLanes(uint32_t widest_words, const Target& target) {
  return std::clamp(std::bit_floor(2 * target.vector_bytes / (4 * widest_words)), 4U, 16U);
}

}  // namespace kernlift::schedule
