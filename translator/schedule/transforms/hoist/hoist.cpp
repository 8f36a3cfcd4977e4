// Loop-invariant loads. A driver moves no load past a check, so where one remains in a loop, what every
// iteration reads alike is read once before it.

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

struct HoistStep {
  static constexpr std::string_view kName = "hoist";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& /*fields*/) {}
  // An item that any step has taken up has its invariants hoisted in the end.
  void Apply(Rewrite& rewrite) const { rewrite.Item(); }
};

bool RereadsBehindACheck(const LaunchAnalysis& launch, ir::LoopId loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  bool is_behind = false;
  for (const ir::BlockId block : kernel.loops[loop].blocks) {
    is_behind |= !launch.survey.ChecksIn(block, launch.proven).empty();
    for (const ir::Instruction& load : kernel.function.blocks[block].instructions) {
      if (is_behind && load.op == ir::Op::kLoad && !kernel.IsDefinedIn(loop, load.operands[0]) &&
          launch.survey.module.memories[load.As<ir::MemoryId>()].space == ir::Space::kGlobal &&
          !launch.survey.is_written[load.As<ir::MemoryId>()])
        return true;
    }
  }
  return false;
}

std::string HoistLoads(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  if (!launch.options.block || chosen.is_specialised || chosen.schedule.Has(Level::kEntry) ||
      !launch.ObstacleToSpecialising().empty())
    return "";
  for (const ir::LoopId loop : launch.survey.kernel().loops.all().ids()) {
    if (!RereadsBehindACheck(launch, loop)) continue;
    chosen.Add(HoistStep{});
    chosen.runs_as_written = false;
    chosen.is_tuned = true;
    break;
  }
  return "";
}

std::string DescribeHoisting(const Candidate& chosen) {
  return chosen.schedule.All<HoistStep>().empty()
             ? ""
             : "what a loop would read again behind a check is read once before it";
}

}  // namespace

extern const Transformation kHoist{.title = "hoisted loads",
                                   .step = kSyntaxOf<HoistStep>,
                                   .refine = HoistLoads,
                                   .describe = DescribeHoisting};

}  // namespace kernlift::schedule
