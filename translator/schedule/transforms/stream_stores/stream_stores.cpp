#include "translator/schedule/transforms/stream_stores/stream_stores.h"

#include <algorithm>

namespace kernlift::schedule {
namespace {

// Some drivers report only a core's own cache.
constexpr uint64_t kLeastSharedCacheBytes = 32 << 20;
// A line that leaves half filled costs more than reading it would have. That befalls the ends of each run,
// and all lines if more are open at once than a core has buffers for.
constexpr size_t kShortestRunBytes = 2048;
constexpr size_t kMaxStreams = 4;

bool HasOneStoreAlong(analysis::VariableId axis, ir::MemoryId memory, const analysis::Ranges& ranges) {
  const auto is_to_memory = [&](const analysis::Access& access) { return access.memory() == memory; };
  return std::ranges::count_if(ranges.accesses, is_to_memory) == 1 &&
         std::ranges::find_if(ranges.accesses, is_to_memory)->index.CoefficientOf(axis) == 1;
}

// Scattered loads need those same buffers, and a gather took a fifth longer.
bool RunsAlong(analysis::VariableId axis, const analysis::Ranges& ranges) {
  constexpr int kWidestStep = 4;
  return std::ranges::all_of(ranges.accesses, [&](const analysis::Access& access) {
    return ranges.IsRegular(access.index) &&
           analysis::Magnitude(access.index.CoefficientOf(axis)) <= kWidestStep;
  });
}

}  // namespace

std::vector<ir::MemoryId> FindStreamed(const LaunchAnalysis& at, const Schedule& schedule,
                                       const std::vector<BufferUse>& uses) {
  const Coarsening& coarsening = schedule.coarsening;
  const auto cached_bytes = static_cast<double>(std::max(at.device.cache_bytes, kLeastSharedCacheBytes));
  if (!at.device.is_cpu || at.memory_bytes <= cached_bytes || schedule.loop || coarsening.lanes == 1 ||
      coarsening.axis != 0 || coarsening.stride != 1) {
    return {};
  }
  const auto& [axis, variable] = schedule.layout.entries.front();
  const bool has_border = schedule.refinement && schedule.refinement->interior;
  if (has_border || !RunsAlong(variable, at.ranges)) return {};
  const size_t run = std::min(schedule.group[0] * coarsening.lanes, static_cast<size_t>(axis.extent));
  std::vector<ir::MemoryId> streamed;
  for (const ir::MemoryId id : at.survey.module.memories.ids()) {
    const ir::Memory& memory = at.survey.module.memories[id];
    const size_t bytes = SizeOf(memory.element);
    if (memory.space == ir::Space::kGlobal && uses.at(Index(id)).IsFilled() &&
        coarsening.lanes * bytes % ir::Memory::kPieceBytes == 0 && run * bytes >= kShortestRunBytes &&
        HasOneStoreAlong(variable, id, at.ranges) && streamed.size() < kMaxStreams) {
      streamed.push_back(id);
    }
  }
  return streamed;
}

}  // namespace kernlift::schedule
