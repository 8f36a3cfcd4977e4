// Unrolling. A loop that is short in this launch, and as long for every item, is written out in full.

#include <algorithm>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;

struct UnrolledLoop {
  static constexpr std::string_view kName = "unroll";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& fields) { fields("loop", header)("test", test)("trips", trips); }

  // The loop's own blocks stay as the last, partial iteration, so the code after it keeps its values.
  void Apply(Rewrite& rewrite) const {
    ir::Function& item = rewrite.Item();
    const analysis::Structure structure(item);
    if (!structure.cfg.IsReachable(header)) return;
    const LoopId loop = structure.loops.Innermost(header);
    const std::vector<BlockId>& blocks = structure.loops[loop].blocks;
    const ir::Terminator branch = item.blocks[test].terminator;
    const size_t staying = structure.loops.Contains(loop, branch.edges.at(0).target) ? 0 : 1;
    RedirectEntries(structure, loop, static_cast<BlockId>(item.blocks.size()), item);
    Decide(item.blocks[test].terminator, staying);
    for (uint32_t trip = 1; trip <= trips; ++trip) {
      const auto next = static_cast<BlockId>(item.blocks.size() + blocks.size());
      CopyIteration(blocks, trip == trips ? header : next, item);
    }
    Decide(item.blocks[test].terminator = branch, 1 - staying);
  }

  BlockId header{};
  BlockId test{};  // The only block that leaves the loop.
  uint32_t trips = 0;
};

bool MayThrowFrom(const analysis::Structure& kernel, LoopId loop) {
  return std::ranges::any_of(kernel.loops[loop].blocks, [&](BlockId block) {
    return std::ranges::any_of(kernel.function.blocks[block].terminator.edges,
                               [&](const ir::Edge& edge) { return Throws(kernel.function, edge); });
  });
}

// Inner loops come first, and one that stays a loop keeps those around it from being unrolled.
void UnrollShortLoops(Candidate& candidate) {
  const LaunchAnalysis& launch = *candidate.launch;
  const analysis::Structure& kernel = launch.survey.kernel();
  const Tuning::Unroll& tuning = launch.target.tuning.unroll;
  size_t room = tuning.growth;
  IdVector<LoopId, size_t> sizes(kernel.loops.all().size());
  IdVector<LoopId, bool> holds_loop(sizes.size());
  for (const LoopId id : sizes.ids()) {
    const ir::Loop& loop = kernel.loops[id];
    for (const BlockId block : loop.blocks) {
      if (kernel.loops.Innermost(block) == id) sizes[id] += OperationsIn(kernel.function.blocks[block]);
    }
    const analysis::Counter& counter = candidate.ranges().counters[id];
    const auto trips = static_cast<size_t>(counter.trips.value_or(0));
    const bool is_inner = loop.parent != kNo<LoopId>;
    const bool unrolls = !holds_loop[id] && !candidate.loops.contains(id) && trips > 0 &&
                         trips <= (is_inner ? tuning.inner_trips : tuning.trips) &&
                         (trips - 1) * sizes[id] <= room && OnlyWayOut(kernel, id) == counter.test &&
                         !(launch.MayFault() && MayThrowFrom(kernel, id));
    if (unrolls) {
      room -= (trips - 1) * sizes[id];
      const UnrolledLoop step{loop.header, counter.test, static_cast<uint32_t>(trips)};
      candidate.AddForLoop(id, "unrolled", {.unrolled_trips = step.trips, .test = step.test}, step);
      candidate.fixed_sizes += Format("{} trips;", trips);
      candidate.runs_as_written = false;
    }
    if (!is_inner) continue;
    sizes[loop.parent] += trips * sizes[id];
    if (!unrolls) holds_loop[loop.parent] = true;
  }
}

std::string OfferUnrolling(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.options.block) return kSwitchedOff;
  if (std::string obstacle = launch.ObstacleToSpecialising(); !obstacle.empty()) return obstacle;
  if (!launch.may_fix_sizes) return "the kernel is launched with too many different sizes";
  for (Candidate& candidate : search.candidates) {
    if (candidate.is_open) UnrollShortLoops(candidate);
  }
  return search.Open(true).schedule.All<UnrolledLoop>().empty()
             ? "no loop is short, and as long for every work item"
             : kOutbid;
}

std::string DescribeUnrolling(const Candidate& chosen) {
  std::vector<std::string> loops;
  for (const UnrolledLoop* loop : chosen.schedule.All<UnrolledLoop>())
    loops.push_back(Format("all {} iterations of the loop{}", loop->trips, chosen.launch->Where(loop->test)));
  return Join(loops, "; ");
}

}  // namespace

extern const Transformation kUnroll{.title = "unrolling",
                                    .step = kSyntaxOf<UnrolledLoop>,
                                    .offer = OfferUnrolling,
                                    .describe = DescribeUnrolling};

}  // namespace kernlift::schedule
