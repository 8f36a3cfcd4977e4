#include "translator/schedule/cost/estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace kernlift::schedule {
namespace {

using ir::Op;

struct Need {
  std::string_view resource;
  double cycles = 0;
};

// The groups that a compute unit holds at once.
double ResidentGroups(const Load& load, const Target& target) {
  const Costs::Unit& unit = target.costs.unit;
  const double items =
      std::ceil(load.group_size / target.architecture.warp_size) * target.architecture.warp_size;
  const double local_bytes = unit.groups_of_all_local_memory * static_cast<double>(target.local_memory_bytes);
  const double fitting = std::min({unit.groups, unit.items / items,
                                   unit.registers / (items * (unit.base_registers + load.registers)),
                                   local_bytes / std::max(load.local_bytes, 1.0)});
  return std::max(1.0, std::floor(fitting));
}

// A GPU fills its units with groups before it knows which of them are idle, so some get more work than
// others.
double GroupsOfBusiestUnit(const Load& load, const Target& target) {
  const double all = (load.groups + load.idle_groups) / target.compute_units;
  const double mean = load.groups / target.compute_units;
  if (load.idle_groups == 0) return std::ceil(mean);
  const double unlucky = target.costs.unit.unevenness * (1 - mean / all) * ResidentGroups(load, target);
  return std::ceil(std::min(all, mean + unlucky));
}

std::vector<Need> NeedsOfWarps(const Load& load, double groups, double memory_cycles, const Target& target) {
  const Costs::Unit& unit = target.costs.unit;
  const bool is_cached = FitsCache(load.memory_bytes, target);
  const double waiting = load.waits * (is_cached ? unit.cache_wait_cycles : unit.memory_wait_cycles);
  const double rounds = std::ceil(groups / ResidentGroups(load, target));
  return {{"arithmetic", groups * load.slots / unit.slots_per_cycle},
          {"loads and stores", groups * load.accesses / unit.accesses_per_cycle},
          {"the shared cache", groups * load.cache_bytes / unit.cache_bytes_per_cycle},
          {"memory bandwidth", is_cached ? 0 : memory_cycles + rounds * unit.idle_memory_cycles},
          {"latency", rounds * (unit.start_cycles + load.cycles + std::max(load.hidden_cycles, waiting))},
          {"its slowest work items", load.longest_cycles}};
}

Price PriceOfIntegerDivision(const ir::Instruction& division, const analysis::Structure& kernel,
                             const Costs::Prices& prices) {
  const ir::Instruction* divisor = kernel.definitions[division.operands[1]].instruction;
  const size_t width = WordsOf(kernel.function.values[division.result()].type) - 1;
  if (divisor == nullptr || divisor->op != Op::kConstant) return prices.division.at(width);
  const bool is_shift = std::has_single_bit(static_cast<uint64_t>(divisor->immediate));
  return (is_shift ? prices.division_by_shift : prices.division_by_constant).at(width);
}

}  // namespace

Estimate EstimateOf(const Load& load, const Target& target) {
  const Costs::Machine& machine = target.costs.machine;
  const double groups = GroupsOfBusiestUnit(load, target);
  const double memory_cycles = load.memory_bytes / (machine.memory_bytes_per_cycle * target.compute_units);
  const std::vector<Need> needs =
      !target.architecture.HasWarps()
          ? std::vector<Need>{{"arithmetic", groups * load.slots}, {"memory bandwidth", memory_cycles}}
          : NeedsOfWarps(load, groups, memory_cycles, target);
  double sum = 0;
  for (const Need& need : needs) sum += std::pow(need.cycles, machine.overlap);
  const double running = std::pow(sum, 1 / machine.overlap) / machine.cycles_per_microsecond;
  return {machine.launch_microseconds + running, running < machine.launch_microseconds
                                                     ? "the launch itself"
                                                     : std::ranges::max(needs, {}, &Need::cycles).resource};
}

bool FitsCache(double bytes, const Target& target) {
  return bytes <= target.costs.unit.cache_share_bytes * target.compute_units;
}

Price PriceOf(const ir::Instruction& instruction, const analysis::Structure& kernel,
              const analysis::Ranges& ranges, const Costs& costs) {
  const Op op = instruction.op;
  const Costs::Prices& prices = costs.prices;
  if (instruction.operands.empty() || op == Op::kCheck) return {};
  if (ir::IsAccess(op)) return prices.access;
  const ir::Type type = kernel.function.values[instruction.operands.back()].type;
  Price price = prices.arithmetic;
  if (op == Op::kMath) {
    const bool is_native = instruction.As<ir::MathFunction>() == ir::MathFunction::kRsqrt;
    price = type.IsInteger() ? prices.integer_function : is_native ? prices.native_function : prices.function;
  } else if ((op == Op::kDiv || op == Op::kRem) && type.IsFloat()) {
    price = prices.float_division;
  } else if (op == Op::kDiv || op == Op::kRem) {
    // Taking an id apart needs no division.
    const std::optional<analysis::Linear>& form = ranges.forms[instruction.result()];
    if (!form || !ranges.IsRegular(*form)) return PriceOfIntegerDivision(instruction, kernel, prices);
  }
  price.slots *= WordsOf(type);
  return price;
}

}  // namespace kernlift::schedule
