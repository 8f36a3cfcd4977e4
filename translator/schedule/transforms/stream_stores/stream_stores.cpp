// Streamed stores. A CPU reads each cache line before it stores to it, unless the store goes past the caches.
// That pays for arrays that are only written, from end to end and in long runs, by a launch whose data the
// caches cannot hold.

#include <algorithm>
#include <utility>

#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct StreamStep {
  static constexpr std::string_view kName = "stream";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("memories", memories); }
  void Apply(Rewrite& rewrite) const {
    for (const ir::MemoryId id : memories) rewrite.module.memories[id].is_streamed = true;
  }

  std::vector<ir::MemoryId> memories;
};

bool HasOneStoreAlong(analysis::VariableId axis, ir::MemoryId memory, const analysis::Ranges& ranges) {
  const auto is_to_memory = [&](const analysis::Access& access) { return access.memory() == memory; };
  return std::ranges::count_if(ranges.accesses, is_to_memory) == 1 &&
         std::ranges::find_if(ranges.accesses, is_to_memory)->index.CoefficientOf(axis) == 1;
}

// Scattered loads need the buffers in which a core gathers streamed lines, and a gather took a fifth longer.
bool RunsAlong(analysis::VariableId axis, const analysis::Ranges& ranges) {
  constexpr int kWidestStep = 4;
  return std::ranges::all_of(ranges.accesses, [&](const analysis::Access& access) {
    return ranges.IsRegular(access.index) &&
           analysis::Magnitude(access.index.CoefficientOf(axis)) <= kWidestStep;
  });
}

std::string StreamStores(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  const Tuning::Stream& tuning = launch.target.tuning.stream;
  const uint32_t lanes = chosen.coarsening.lanes;
  const auto cached_bytes =
      static_cast<double>(std::max(launch.target.cache_bytes, tuning.least_cache_bytes));
  if (!launch.target.architecture.has_vector_units || launch.memory_bytes <= cached_bytes || lanes == 1)
    return "";
  const auto& [axis, variable] = chosen.layout.entries.front();
  if (chosen.interior || !RunsAlong(variable, launch.ranges)) return "";
  const size_t run = std::min(chosen.group[0] * lanes, static_cast<size_t>(axis.extent));
  StreamStep step;
  for (const ir::MemoryId id : launch.survey.module.memories.ids()) {
    const ir::Memory& memory = launch.survey.module.memories[id];
    const size_t bytes = SizeOf(memory.element);
    if (memory.space == ir::Space::kGlobal && launch.buffers.at(Index(id)).IsFilled() &&
        lanes * bytes % ir::Memory::kPieceBytes == 0 && run * bytes >= tuning.shortest_run_bytes &&
        HasOneStoreAlong(variable, id, launch.ranges) && step.memories.size() < tuning.arrays) {
      step.memories.push_back(id);
    }
  }
  if (!step.memories.empty()) chosen.Add(std::move(step));
  return "";
}

std::string DescribeStreaming(const Candidate& chosen) {
  std::vector<std::string> names;
  for (const StreamStep* step : chosen.schedule.All<StreamStep>()) {
    for (const ir::MemoryId id : step->memories)
      names.push_back(chosen.launch->survey.module.memories[id].name);
  }
  return names.empty() ? "" : "the stores to " + Join(names, ", ") + " go past the caches";
}

}  // namespace

extern const Transformation kStreamStores{.title = "streamed stores",
                                          .step = kSyntaxOf<StreamStep>,
                                          .refine = StreamStores,
                                          .describe = DescribeStreaming};

}  // namespace kernlift::schedule
