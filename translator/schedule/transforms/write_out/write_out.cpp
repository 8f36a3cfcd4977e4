// Writing out blocks. The loops over the elements of a block are written out in the loop over the blocks, so
// that what a whole block gives becomes one term of a cooperative reduction. In a product of quantised
// weights, only the sum of the blocks' scaled sums is then left to run in order.

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/passes/simplify.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct WriteOutStep {
  static constexpr std::string_view kName = "write-out";
  static constexpr Level kLevel = Level::kNest;

  struct Loop {
    void Visit(Fields& fields) { fields("loop", header)("trips", trips); }

    ir::BlockId header{};
    int32_t trips = 0;
  };

  void Visit(Fields& fields) { fields("loops", loops); }
  void Apply(Rewrite& rewrite) const { rewrite.module = WriteOut(std::move(rewrite.module)); }

  ir::Module WriteOut(ir::Module module) const {
    ir::Function& function = module.functions[ir::kKernelFunction];
    for (const auto& [header, trips] : loops) {
      const ir::Function before = function;
      const analysis::Structure kernel(before);
      const CountedLoop loop = CountedLoop::At(kernel, header);
      Writer code(function);
      Values arguments = loop.Intercept(code);
      for (int32_t trip = 0; trip < trips; ++trip) arguments = loop.WriteIteration(code, arguments);
      loop.Leave(code, arguments);
    }
    passes::Simplify(module);
    return module;
  }

  std::vector<Loop> loops;
};

// The iterations of a loop over a block's elements; 0 for any other loop. Few lengths are powers of two, so
// a kernel needs few builds.
int32_t LengthOfBlock(const LaunchAnalysis& launch, ir::LoopId id) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
  const ir::LoopId parent = kernel.loops[id].parent;
  if (!loop || kernel.loops[parent].parent != kNo<ir::LoopId> || !OnlyComputes(launch, parent)) return 0;
  const auto trips = static_cast<uint64_t>(ExactTrips(launch, *loop).value_or(0));
  uint64_t operations = 0;
  for (const ir::BlockId block : loop->blocks()) operations += OperationsIn(kernel.function.blocks[block]);
  const bool fits = trips * operations <= launch.target.tuning.nest.block_operations;
  return fits && std::has_single_bit(trips) ? static_cast<int32_t>(trips) : 0;
}

std::string OfferWritingOut(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  if (!launch->target.architecture.HasWarps() || !launch->obstacle.empty()) return "";
  const analysis::Structure& kernel = launch->survey.kernel();
  WriteOutStep step;
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    if (kernel.loops[id].parent == kNo<ir::LoopId>) continue;
    step.loops.push_back({kernel.loops[id].header, LengthOfBlock(*launch, id)});
    if (step.loops.back().trips == 0) return "";
  }
  if (step.loops.empty()) return "";
  const auto written = search.Analyse(step.WriteOut(launch->survey.module), RequestWith(*launch, {}));
  if (!written) return "";
  for (Candidate& candidate : search.Explore(written)) {
    if (!candidate.shares_terms) continue;
    Adopt(candidate, step, "written out",
          Format("all {} iterations of the loop{} are part of one term", step.loops[0].trips,
                 launch->Where(step.loops[0].header)));
    OfferRewritten(search, std::move(candidate));
  }
  return kOutbid;
}

}  // namespace

extern const Transformation kWriteOut{.title = "written-out blocks",
                                      .step = kSyntaxOf<WriteOutStep>,
                                      .offer = OfferWritingOut,
                                      .rewrites_nest = true};

}  // namespace kernlift::schedule
