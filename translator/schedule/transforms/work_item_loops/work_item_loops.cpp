#include "translator/schedule/transforms/work_item_loops/work_item_loops.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/schedule/base/capabilities.h"
#include "translator/schedule/codegen/interleaving.h"
#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/codegen/barrier_regions.h"
#include "translator/schedule/transforms/tile/shapes.h"
#include "translator/schedule/transforms/vectorise/vectorise.h"
#include "translator/schedule/codegen/widen.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr uint32_t kFewestLanes = 4;
// Most launches then share one variant.
constexpr uint32_t kUsualMembers = 256;

uint32_t LanesFor(const LaunchAnalysis& at) {
  const auto row = static_cast<uint32_t>(at.facts.local[0]);
  const uint32_t lanes =
      std::min(ChooseLanes(at.survey.uses_doubles || at.survey.uses_longs ? 2 : 1, at.device),
               1U << std::countr_zero(row));
  return lanes >= kFewestLanes && PaysInLanes(InUserOrder(at.ranges.grid).at(0), at.survey, at.ranges) ? lanes
                                                                                                       : 1;
}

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

  // Runs `body` for every `step`th member, with the parameters of its own. Gives whether it always gave true.
  ValueId ForMembers(uint32_t step, const std::function<ValueId(const Values&)>& body) {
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

  // Gives whether no member has faulted. Lanes that meet a fault start over one by one.
  ValueId RunAll(const BarrierRegion& region) {
    const bool is_wide = FitsLanes(region);
    ir::Function item = region.AsItem();
    if (!is_wide) item.inlining = ir::Inlining::kRequired;
    const ir::FunctionId single = module_.functions.Add(std::move(item));
    const auto run = [&](ir::FunctionId function, const Values& own) {
      return code_.Call(module_, function, own + region.shared)[0];
    };
    if (!is_wide) return ForMembers(1, [&](const Values& own) { return run(single, own); });
    const ir::FunctionId wide = AddWide(region);
    return ForMembers(lanes_, [&](const Values& own) {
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

}  // namespace

std::variant<WorkItemLoops, std::string> FindMemberLoops(const LaunchAnalysis& launch,
                                                       const IdVector<ir::MemoryId, uint32_t>& capacities) {
  const analysis::Survey& survey = launch.survey;
  if (std::string obstacle = ObstacleToRegions(launch); !obstacle.empty()) return obstacle;
  if (BytesIn(ir::Space::kPrivate, survey, capacities) > 0) return "each work item has arrays of its own";
  const analysis::Structure& kernel = survey.kernel();
  const analysis::Uniformity uniformity(kernel, survey.is_written);
  const size_t barriers = CountBarriers(kernel);
  const std::array<int32_t, 3>& local = launch.facts.local;
  const WorkItemLoops loops{
      LanesFor(launch),
      std::max(kUsualMembers, std::bit_ceil(static_cast<uint32_t>(local[0] * local[1] * local[2])))};
  if (barriers == 0 && loops.lanes == 1) return "they gain only with barriers or vectors";
  // At worst, each value that varies outlasts a barrier.
  uint64_t bytes = BytesIn(ir::Space::kLocal, survey, capacities);
  for (const ValueId value : uniformity.varies.ids()) {
    if (barriers > 0 && uniformity.varies[value])
      bytes += uint64_t{4} * WordsOf(kernel.function.values[value].type) * loops.capacity;
  }
  if (bytes > kGroupStackBytes) return "the group's values may not fit a thread's stack";
  return loops;
}

void RunMembersInLoops(ir::Module& module, const WorkItemLoops& loops) {
  for (ir::Memory& memory : module.memories) {
    if (memory.space == ir::Space::kLocal) memory.space = ir::Space::kPrivate;
  }
  WorkItemLoopWriter(module, loops).Write();
}

}  // namespace kernlift::schedule
