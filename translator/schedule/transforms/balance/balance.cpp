// Balanced rows. The rows of a sparse matrix or a graph differ in length, and a GPU would wait for the work
// item with the longest. So the work items of a group share out the iterations of its long rows. In a sum
// they compute the terms, and the row's own item adds them in Java's order. Where the order is free, each
// first adds up its own. In an inner call of `Parallel` they run whole iterations.

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/nest/reductions.h"
#include "translator/schedule/transforms/balance/row.h"
#include "translator/schedule/transforms/balance/write.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct BalanceStep : BalancedRows {
  static constexpr std::string_view kName = "balance";
  static constexpr Level kLevel = Level::kEntry;
};

// Whether other work items can run parts of the item: it has no memory of its own, and its loop throws only
// at checks.
bool CanLendRow(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Survey& survey = launch.survey;
  for (const ir::MemoryId memory : survey.module.memories.ids()) {
    if (survey.is_used[memory] && survey.module.memories[memory].space != ir::Space::kGlobal) return false;
  }
  return std::ranges::all_of(loop.blocks(), [&](ir::BlockId block) {
    return std::ranges::all_of(survey.kernel().function.blocks[block].terminator.edges,
                               [&](const ir::Edge& edge) {
                                 return !Throws(survey.kernel().function, edge) ||
                                        survey.ChecksIn(edge.target, launch.proven).empty();
                               });
  });
}

// The code before the loop runs twice, and the loop ahead of the item's stores.
bool CanRunAhead(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const auto may_precede = [&](const analysis::Access& access) {
    return kernel.loops.Contains(loop.id(), access.block) ||
           !kernel.cfg.Dominates(loop.header(), access.block);
  };
  return std::ranges::all_of(launch.ranges.accesses, [&](const analysis::Access& access) {
    if (!may_precede(access) || !launch.survey.is_written[access.memory()]) return true;
    return !access.writes() && launch.obstacle.empty();
  });
}

uint64_t LocalBytesOf(const LaunchAnalysis& launch, const CountedLoop& loop, const BalancedRows& rows,
                      const Values& terms) {
  constexpr size_t kOwnWords = 3;
  const ir::Function& kernel = launch.survey.kernel().function;
  uint64_t words = kOwnWords;
  for (const ir::ValueId value : loop.parameters() + loop.Inputs()) {
    const ir::Instruction* source = launch.survey.kernel().definitions[value].instruction;
    if (source == nullptr || !source->operands.empty()) words += WordsOf(kernel.values[value].type);
  }
  for (const ir::ValueId staged : rows.folds_runs ? loop.StateOf(loop.parameters()) : terms)
    words += uint64_t{rows.folds_runs ? 1 : rows.run} * WordsOf(kernel.values[staged].type);
  return 4 * words * rows.group;
}

std::optional<BalanceStep> FindBalance(const LaunchAnalysis& launch, ir::LoopId id) {
  const Tuning::Balance& tuning = launch.target.tuning.balance;
  const analysis::Counter& counter = launch.ranges.counters[id];
  const std::optional<Row> row = Row::Of(launch.survey.kernel(), id);
  if (!row || counter.most_trips.value_or(INT32_MAX) <= tuning.long_row || !CanLendRow(launch, row->loop))
    return std::nullopt;
  BalanceStep step{{row->loop.header(), tuning.group}};
  std::optional<Values> terms = Values();
  if (!IsIndependentInnerCall(launch, row->loop)) {
    // A tile serves rows whose lengths follow from the ids.
    if ((counter.count && launch.ranges.IsRegular(*counter.count)) || !CanRunAhead(launch, row->loop))
      return std::nullopt;
    terms = FindRowTerms(launch.survey.kernel(), row->loop);
    step.short_row = tuning.long_row;
    step.run = tuning.run;
    step.folds_runs = ObstacleToReordering(launch, row->loop).empty();
    size_t operations = 1;
    for (const ir::BlockId block : row->loop.blocks())
      operations += OperationsIn(launch.survey.kernel().function.blocks[block]);
    step.batch = std::bit_floor(std::clamp<size_t>(tuning.batch_operations / operations, 1, tuning.batch));
  }
  const uint64_t room = std::min(launch.target.tuning.tile.local_bytes, launch.target.local_memory_bytes);
  while (terms && step.run > 1 && LocalBytesOf(launch, row->loop, step, *terms) > room) step.run /= 2;
  return terms && LocalBytesOf(launch, row->loop, step, *terms) <= room ? std::optional(step) : std::nullopt;
}

std::string OfferBalance(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const Target& target = launch.target;
  const Sizes group{target.tuning.balance.group, 1, 1};
  if (!target.architecture.HasWarps() || !launch.options.block || launch.facts.dimensions > 1 ||
      launch.survey.observes_groups || launch.survey.call_order.size() > 1 ||
      !launch.survey.kernel().cfg.IsReducible() || !FitsDevice(group, launch.facts, target)) {
    return "";
  }
  std::string reason;
  for (const ir::LoopId loop : launch.survey.kernel().loops.all().ids()) {
    const std::optional<BalanceStep> step =
        WorkIn(launch, loop) > 0 ? FindBalance(launch, loop) : std::nullopt;
    if (!step && WorkIn(launch, loop) > 0 && !launch.ranges.counters[loop].most_trips) {
      reason = Format(
          "the loop{} neither only folds terms while it counts up by one, nor is an inner call of Parallel "
          "that ends the item",
          launch.Where(launch.survey.kernel().loops[loop].header));
    }
    if (!step) continue;
    for (Candidate candidate : std::vector(search.candidates)) {
      if (!candidate.is_open || candidate.interior || candidate.layout.entries.size() != 1 ||
          candidate.schedule.Has(Level::kEntry))
        continue;
      candidate.Close();
      candidate.Add(*step);
      candidate.Label("balanced");
      candidate.group = group;
      candidate.is_padded = true;
      candidate.runs_as_written = false;
      candidate.allowance = target.tuning.balance.even_rows;
      search.candidates.push_back(std::move(candidate));
    }
    return kOutbid;
  }
  return reason;
}

// A few items may have any number of iterations between them, so several groups share each group's rows.
std::string AddGroups(Candidate& chosen) {
  const auto steps = chosen.schedule.All<BalanceStep>();
  if (steps.empty() || steps[0]->run > 0) return "";
  const LaunchAnalysis& launch = *chosen.launch;
  const ir::LoopId loop = launch.survey.kernel().loops.Innermost(steps[0]->header);
  // Each of them runs the code before the loop, and must find the same.
  const bool is_repeatable =
      std::ranges::none_of(launch.ranges.accesses, [&](const analysis::Access& access) {
        return launch.survey.is_written[access.memory()] &&
               !launch.survey.kernel().loops.Contains(loop, access.block);
      });
  const double wanted = 1.0 * launch.target.tuning.balance.groups_per_unit * launch.target.compute_units;
  const double each =
      std::min(wanted / std::ceil(launch.Items() / steps[0]->group), 2.0 * launch.target.compute_units);
  chosen.range[1] = is_repeatable ? static_cast<size_t>(std::max(each, 1.0)) : 1;
  chosen.words[word::Cover(1)] = static_cast<int32_t>(chosen.range[1]);
  return "";
}

std::string DescribeBalance(const Candidate& chosen) {
  const auto steps = chosen.schedule.All<BalanceStep>();
  if (steps.empty()) return "";
  const std::string place = chosen.launch->Where(steps[0]->header);
  if (steps[0]->run == 0)
    return Format("{} work items share the iterations of the inner calls{}",
                  steps[0]->group * chosen.range[1], place);
  return Format("where the loop{} runs more than {} times, {} work items compute its terms, and {}", place,
                steps[0]->short_row, steps[0]->group,
                steps[0]->folds_runs ? "each combines its own first" : "one combines them in order");
}

}  // namespace

extern const Transformation kBalance{.title = "balanced rows",
                                     .step = kSyntaxOf<BalanceStep>,
                                     .offer = OfferBalance,
                                     .refine = AddGroups,
                                     .describe = DescribeBalance};

}  // namespace kernlift::schedule
