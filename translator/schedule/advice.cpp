#include "translator/schedule/advice.h"

#include <algorithm>

#include "translator/analysis/independence.h"
#include "translator/ir/op_table.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/reductions.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// The time that the launch's operations and bytes need, if nothing else holds the device up.
double ShortestMicroseconds(const LaunchAnalysis& launch) {
  const Target& target = launch.target;
  const Costs& costs = target.costs;
  const analysis::Structure& kernel = launch.survey.kernel();
  Price price;
  for (const ir::BlockId block : kernel.cfg.order()) {
    for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
      const std::optional<analysis::Linear> form =
          instruction.results.empty() ? std::nullopt : launch.ranges.forms[instruction.result()];
      if (ir::IsPure(instruction.op) && !ir::IsComparison(instruction.op) && !form)
        price += PriceOf(instruction, kernel, launch.ranges, costs) *
                 Frequency(block, launch.survey, launch.ranges);
    }
  }
  const double item_cycles = target.architecture.HasWarps()
                                 ? price.slots / target.architecture.warp_size / costs.unit.slots_per_cycle
                                 : price.lane;
  const double cycles =
      std::max(item_cycles * launch.Items(), launch.memory_bytes / costs.machine.memory_bytes_per_cycle);
  return costs.machine.launch_microseconds +
         cycles / target.compute_units / costs.machine.cycles_per_microsecond;
}

class Adviser {
 public:
  Adviser(const LaunchAnalysis& launch, const Candidate& chosen)
      : launch_(launch), chosen_(chosen), kernel_(launch.survey.kernel()) {
    double most = 0;
    for (const ir::BlockId block : kernel_.cfg.order()) {
      const double work = Frequency(block, launch.survey, launch.ranges);
      if (work > most) loop_ = kernel_.loops.Innermost(block);
      most = std::max(most, work);
    }
  }

  std::vector<std::string> Advise() const {
    std::vector<std::string> lines{SharedElements(), FewItems(), RemainingCheck(), LongStride()};
    std::erase(lines, "");
    return lines;
  }

 private:
  bool IsBusiest(ir::BlockId block) const { return kernel_.loops.Innermost(block) == loop_; }

  std::string SharedElements() const {
    const analysis::Access* write =
        launch_.survey.observes_groups ? nullptr : analysis::FindOverlap(launch_.ranges);
    if (write == nullptr || !chosen_.producers.empty()) return "";
    const std::string& name = launch_.survey.module.memories[write->memory()].name;
    return Format(
        "The store to {}{} may touch what another work item uses, so items cannot be tiled or vectorised. "
        "Store to an array that the kernel does not read, at an index that is a sum of ids and counters.",
        name, launch_.Where(write->instruction->location));
  }

  std::string FewItems() const {
    const Target& target = launch_.target;
    if (loop_ == kNo<ir::LoopId> ||
        launch_.Items() >= target.tuning.split.parts_per_unit * target.compute_units / 4)
      return "";
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel_, loop_);
    const std::string place = launch_.Where(kernel_.loops[loop_].header);
    for (size_t i = 0; loop && !launch_.options.reorder && i < loop->parameters().size(); ++i) {
      if (kernel_.function.values[loop->parameters()[i]].type.IsFloat() &&
          FindReduction(kernel_, *loop, i) == ir::Op::kAdd) {
        return Format(
            "The loop{} adds floats in Java's order, in only {:.0f} work items. Allow another order with "
            "@FastMath(reorder = true), or use Parallel.sumDouble.",
            place, launch_.Items());
      }
    }
    return Format(
        "The loop{} runs in only {:.0f} work items, which leaves most of the device idle. Make each "
        "independent result an index of the launch, or fold with a sum, minimum or maximum.",
        place, launch_.Items());
  }

  std::string RemainingCheck() const {
    for (const ir::BlockId block : kernel_.cfg.order()) {
      const auto checks = launch_.survey.ChecksIn(block, launch_.ranges.proven);
      if (loop_ == kNo<ir::LoopId> || !IsBusiest(block) || checks.empty()) continue;
      return Format(
          "The check{} may fail, so its loop cannot be moved or split. Bound the value before the loop or "
          "in it, as with `index & (length - 1)` or Math.min and Math.max.",
          launch_.Where(checks[0]->location));
    }
    return "";
  }

  std::string LongStride() const {
    if (chosen_.load || !chosen_.rewrites.empty()) return "";
    const analysis::VariableId axis = chosen_.InnermostAxis();
    for (const analysis::Access& access : launch_.ranges.accesses) {
      const analysis::Wide stride = analysis::Magnitude(access.index.CoefficientOf(axis));
      if (access.function != ir::kKernelFunction || !IsBusiest(access.block) ||
          stride < launch_.target.tuning.locality.long_stride) {
        continue;
      }
      return Format(
          "Neighbouring work items use elements of {}{} that are {} apart. Lay the array out so that the "
          "last index of the launch runs fastest in it.",
          launch_.survey.module.memories[access.memory()].name, launch_.Where(access.instruction->location),
          static_cast<int64_t>(stride));
    }
    return "";
  }

  const LaunchAnalysis& launch_;
  const Candidate& chosen_;
  const analysis::Structure& kernel_;
  ir::LoopId loop_ = kNo<ir::LoopId>;  // The one that runs most often.
};

}  // namespace

std::vector<std::string> Advise(const Choice& choice) {
  constexpr double kFar = 4;
  constexpr double kFewestLaunches = 10;
  const LaunchAnalysis& launch = *choice.launch;
  const double microseconds = choice.chosen().estimate.microseconds;
  const double factor = microseconds / ShortestMicroseconds(launch);
  if (factor < kFar || microseconds < kFewestLaunches * launch.target.costs.machine.launch_microseconds)
    return {};
  std::vector<std::string> lines = Adviser(launch, choice.chosen()).Advise();
  lines.insert(lines.begin(),
               Format("It is estimated to take {:.0f} times as long as the device's limits require, "
                      "and is limited by {}.",
                      factor, choice.chosen().estimate.limit));
  return lines;
}

}  // namespace kernlift::schedule
