#include "translator/schedule/cost/estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace kernlift::schedule {
namespace {

using ir::Op;

struct Machine {
  double cycles_per_microsecond;
  double launch_microseconds;
  double memory_bytes_per_cycle;  // For each compute unit.
};

constexpr Machine kGpu{1750, 5.3, 13.1};
constexpr Machine kCpu{3000, 20, 4};

// One compute unit of a GPU. OpenCL tells none of these.
constexpr double kUnitItems = 2048;
constexpr double kUnitGroups = 32;
constexpr double kUnitRegisters = 64 << 10;
constexpr double kGroupsOfAllLocalMemory = 4;
constexpr double kSlotsPerCycle = 3.3;
constexpr double kAccessesPerCycle = 0.9;
constexpr double kCacheBytesPerCycle = 53;
constexpr double kCacheShareBytes = 192 << 10;
constexpr double kCacheWaitCycles = 290;
constexpr double kMemoryWaitCycles = 670;
// Between one round of groups and the next, no load is under way.
constexpr double kIdleMemoryCycles = 130;
// What any work item needs.
constexpr double kStartCycles = 440;
constexpr double kBaseRegisters = 28;

// An exact division, a root or a sine branches to a slow path for rare operands, so a warp cannot overlap it
// with the next.
constexpr double kSlowPathCycles = 26;

// Times are added as a norm of this order: 1 would mean no overlap, and infinity a perfect one.
constexpr double kOverlap = 5;

struct Need {
  std::string_view resource;
  double cycles = 0;
};

// The groups that a compute unit holds at once.
double ResidentGroups(const Load& load, const Target& device) {
  const double items = std::ceil(load.members / kWarp) * kWarp;
  const double local_bytes = kGroupsOfAllLocalMemory * static_cast<double>(device.local_memory_bytes);
  const double fitting =
      std::min({kUnitGroups, kUnitItems / items, kUnitRegisters / (items * (kBaseRegisters + load.registers)),
                local_bytes / std::max(load.local_bytes, 1.0)});
  return std::max(1.0, std::floor(fitting));
}

std::vector<Need> NeedsOfGpu(const Load& load, double groups, double memory_cycles,
                             const Target& device) {
  const bool is_cached = FitsCache(load.memory_bytes, device);
  const double waiting = load.waits * (is_cached ? kCacheWaitCycles : kMemoryWaitCycles);
  const double rounds = std::ceil(groups / ResidentGroups(load, device));
  return {{"arithmetic", groups * load.slots / kSlotsPerCycle},
          {"loads and stores", groups * load.accesses / kAccessesPerCycle},
          {"the shared cache", groups * load.cache_bytes / kCacheBytesPerCycle},
          {"memory bandwidth", is_cached ? 0 : memory_cycles + rounds * kIdleMemoryCycles},
          {"latency", rounds * (kStartCycles + load.cycles + std::max(load.hidden_cycles, waiting))},
          {"its slowest work items", load.longest_cycles}};
}

// Of integers. A driver shifts or multiplies for a constant divisor, and a CPU's vectors of ints go through
// doubles.
Price PriceOfDivision(const ir::Instruction& division, const analysis::Structure& kernel) {
  const ir::Instruction* divisor = kernel.definitions[division.operands[1]].instruction;
  const double words = WordsOf(kernel.function.values[division.result()].type);
  if (divisor == nullptr || divisor->op != Op::kConstant) return {20 * words, 6, words > 1 ? 7 : 1.5};
  if (std::has_single_bit(static_cast<uint64_t>(divisor->immediate))) return {3 * words, 1, 0.2 * words};
  return {5 * words * words, 2, words > 1 ? 3 : 0.5};
}

}  // namespace

Estimate EstimateOf(const Load& load, const Target& device) {
  const Machine& machine = device.is_cpu ? kCpu : kGpu;
  const double groups = std::ceil(load.groups / device.compute_units);
  const double memory_cycles = load.memory_bytes / (machine.memory_bytes_per_cycle * device.compute_units);
  const std::vector<Need> needs = device.is_cpu ? std::vector<Need>{{"arithmetic", groups * load.slots},
                                                                    {"memory bandwidth", memory_cycles}}
                                                : NeedsOfGpu(load, groups, memory_cycles, device);
  double sum = 0;
  for (const Need& need : needs) sum += std::pow(need.cycles, kOverlap);
  const double running = std::pow(sum, 1 / kOverlap) / machine.cycles_per_microsecond;
  return {machine.launch_microseconds + running, running < machine.launch_microseconds
                                                     ? "the launch itself"
                                                     : std::ranges::max(needs, {}, &Need::cycles).resource};
}

bool FitsCache(double bytes, const Target& device) {
  return bytes <= kCacheShareBytes * device.compute_units;
}

Price& Price::operator+=(const Price& other) {
  slots += other.slots;
  scalar += other.scalar;
  lane += other.lane;
  stalls += other.stalls;
  return *this;
}

Price PriceOf(const ir::Instruction& instruction, const analysis::Structure& kernel,
              const analysis::Ranges& ranges) {
  const Op op = instruction.op;
  if (instruction.operands.empty() || op == Op::kCheck) return {};
  if (ir::IsAccess(op)) return {1, 1, 0.125};
  const ir::Type type = kernel.function.values[instruction.operands.back()].type;
  const double words = WordsOf(type);
  if (op == Op::kMath) {
    if (type.IsInteger()) return {2 * words, 1, 0.5};
    const bool is_native = instruction.As<ir::MathFunction>() == ir::MathFunction::kRsqrt;
    return {(is_native ? 4 : 16) * words, 16, 3, is_native ? 0 : kSlowPathCycles};
  }
  if (op == Op::kDiv || op == Op::kRem) {
    if (type.IsFloat()) return {10 * words, 4, 0.6, kSlowPathCycles};
    // Taking an id apart needs no division.
    const std::optional<analysis::Linear>& form = ranges.forms[instruction.result()];
    if (!form || !ranges.IsRegular(*form)) return PriceOfDivision(instruction, kernel);
  }
  return {words, 0.5, 0.06};
}

}  // namespace kernlift::schedule
