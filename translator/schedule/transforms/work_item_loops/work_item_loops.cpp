// Work-item loops. A CPU's driver handles barriers badly, so one work item runs a whole group of the user's,
// as a loop over its work items from each barrier to the next, and in vectors where that pays.

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/analysis/uniformity.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/schedule/codegen/barrier_regions.h"
#include "translator/schedule/codegen/interleaving.h"
#include "translator/schedule/codegen/widen.h"
#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// Most launches then share one variant.
constexpr uint32_t kUsualGroupSize = 256;

struct WorkItemLoops {
  static constexpr std::string_view kName = "work-item-loops";
  static constexpr Level kLevel = Level::kEntry;

  void Visit(Fields& fields) { fields("lanes", lanes)("capacity", capacity); }
  void Apply(Rewrite& rewrite) const;

  uint32_t lanes = 1;     // It divides the group's size along dimension 0.
  uint32_t capacity = 1;  // The most work items that a group may have.
};

class WorkItemLoopWriter {
 public:
  WorkItemLoopWriter(ir::Module& module, const WorkItemLoops& loops)
      : module_(module),
        lanes_(loops.lanes),
        regions_(module, loops.capacity),
        kernel_(regions_.Skeleton()),
        code_(kernel_) {}

  void Write() {
    for (const BlockId start : regions_.starts())
      code_.Prepend(start, [&] { code_.ReturnIf(code_.Not(RunAll(regions_.From(start))), {}); });
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
    module_.group_size = {1, 1, 1};
  }

 private:
  bool FitsLanes(const BarrierRegion& region) const {
    const analysis::Structure structure(region.function);
    return lanes_ > 1 && region.suits_lanes && structure.cfg.IsReducible() &&
           FindUpdateBeforeCheck(structure, [](const ir::Instruction&) { return true; }) == nullptr;
  }

  ir::FunctionId AddWide(const BarrierRegion& region) {
    std::vector<Spread> spreads(BarrierRegion::kOwnParameters + region.shared.size(), Spread::kUniform);
    spreads.front() = spreads[BarrierRegion::kOwnParameters - 1] = Spread::kConsecutive;
    ir::Function wide = Widen(module_, region.function, spreads, lanes_);
    JoinInterleaved(module_, lanes_, wide);
    wide.name = "members";
    return module_.functions.Add(std::move(wide));
  }

  // Runs `body` for every `step`th work item, with the parameters of its own. Gives whether it always gave
  // true.
  ValueId ForWorkItems(uint32_t step, const std::function<ValueId(const Values&)>& body) {
    const auto size = [&](size_t dimension) { return code_.Word(word::LocalSize(dimension)); };
    return code_.For({size(2), 1, 1}, {code_.Bool(true)}, [&](ValueId z, const Values& before_plane) {
      return code_.For({size(1), 1, 1}, before_plane, [&](ValueId y, const Values& before_row) {
        const ValueId row = code_.Multiply(code_.Add(code_.Multiply(z, size(1)), y), size(0));
        return code_.For({size(0), step}, before_row, [&](ValueId x, const Values& before) {
          return Values{code_.Binary(Op::kAnd, before[0], body({x, y, z, code_.Add(row, x)}))};
        });
      });
    })[0];
  }

  // Gives whether no work item has faulted. Lanes that meet a fault start over one by one.
  ValueId RunAll(const BarrierRegion& region) {
    const bool is_wide = FitsLanes(region);
    ir::Function item = region.AsItem();
    if (!is_wide) item.inlining = ir::Inlining::kRequired;
    const ir::FunctionId single = module_.functions.Add(std::move(item));
    const auto run = [&](ir::FunctionId function, const Values& own) {
      return code_.Call(module_, function, own + region.shared)[0];
    };
    if (!is_wide) return ForWorkItems(1, [&](const Values& own) { return run(single, own); });
    const ir::FunctionId wide = AddWide(region);
    return ForWorkItems(lanes_, [&](const Values& own) {
      const ValueId is_done = run(wide, own);
      if (!region.MayFault()) return code_.Bool(true);
      const auto one_by_one = [&] {
        return code_.For(
            {code_.Number(lanes_), 1, 1}, {code_.Bool(true)}, [&](ValueId lane, const Values& before) {
              const Values next{code_.Add(own[0], lane), own[1], own[2], code_.Add(own[3], lane)};
              return Values{code_.Binary(Op::kAnd, before[0], run(single, next))};
            });
      };
      return code_.If(
          is_done, [&] { return Values{is_done}; }, one_by_one)[0];
    });
  }

  ir::Module& module_;
  uint32_t lanes_;
  const BarrierRegions regions_;
  ir::Function kernel_;
  Writer code_;
};

void WorkItemLoops::Apply(Rewrite& rewrite) const {
  ir::Module& module = rewrite.ModuleForEntry();
  for (ir::Memory& memory : module.memories) {
    if (memory.space == ir::Space::kLocal) memory.space = ir::Space::kPrivate;
  }
  WorkItemLoopWriter(module, *this).Write();
}

uint32_t LanesOfWorkItems(const LaunchAnalysis& launch) {
  const auto row = static_cast<uint32_t>(launch.facts.local[0]);
  const uint32_t lanes = std::min(ChooseLanes(launch.survey, launch.target), 1U << std::countr_zero(row));
  const bool pays =
      lanes >= launch.target.tuning.vectorise.fewest_group_lanes &&
      PaysInLanes(InUserOrder(launch.ranges.grid).at(0), launch.survey, launch.ranges, launch.target);
  return pays ? lanes : 1;
}

// At worst, each value that varies outlasts a barrier.
uint64_t BytesAcrossBarriers(const analysis::Survey& survey, uint32_t group_size) {
  const analysis::Uniformity uniformity(survey.kernel(), survey.is_written);
  uint64_t bytes = 0;
  for (const ValueId value : uniformity.varies.ids()) {
    if (uniformity.varies[value])
      bytes += uint64_t{4} * WordsOf(survey.kernel().function.values[value].type) * group_size;
  }
  return bytes;
}

std::string OfferWorkItemLoops(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const analysis::Survey& survey = launch.survey;
  if (!survey.observes_groups || !launch.target.architecture.runs_group_as_loop) return "";
  if (!launch.options.vectorize) return kSwitchedOff;
  if (std::string obstacle = ObstacleToRegions(launch); !obstacle.empty()) return obstacle;
  if (BytesIn(ir::Space::kPrivate, survey, launch.capacities) > 0)
    return "each work item has arrays of its own";
  const std::array<int32_t, 3>& local = launch.facts.local;
  const auto group_size = static_cast<uint32_t>(local[0] * local[1] * local[2]);
  const WorkItemLoops loops{LanesOfWorkItems(launch), std::max(kUsualGroupSize, std::bit_ceil(group_size))};
  const bool has_barriers = CountBarriers(survey.kernel()) > 0;
  if (!has_barriers && loops.lanes == 1) return "they gain only with barriers or vectors";
  const uint64_t bytes = BytesIn(ir::Space::kLocal, survey, launch.capacities) +
                         (has_barriers ? BytesAcrossBarriers(survey, loops.capacity) : 0);
  if (bytes > launch.target.tuning.groups.stack_bytes)
    return "the group's values may not fit a thread's stack";

  Candidate candidate = search.plain();
  for (size_t d = 0; d < 3; ++d) candidate.range.at(d) /= local.at(d);
  candidate.group = {1, 1, 1};
  candidate.runs_as_written = loops.lanes == 1;
  candidate.Label("work-item loops");
  candidate.Add(loops);
  search.Impose(std::move(candidate));
  return "";
}

std::string DescribeWorkItemLoops(const Candidate& chosen) {
  const auto steps = chosen.schedule.All<WorkItemLoops>();
  if (steps.empty()) return "";
  return "one work item runs all of a group, from each barrier to the next" +
         (steps[0]->lanes > 1 ? Format(", with {} neighbours in the lanes of a vector", steps[0]->lanes)
                              : "");
}

}  // namespace

extern const Transformation kWorkItemLoops{.title = "work-item loops",
                                           .step = kSyntaxOf<WorkItemLoops>,
                                           .offer = OfferWorkItemLoops,
                                           .describe = DescribeWorkItemLoops,
                                           .is_always_offered = true};

}  // namespace kernlift::schedule
