#include "translator/ir/ir.h"

#include <algorithm>

namespace kernlift::ir {
namespace {

/// `counts` is zero for the memories not yet counted.
uint64_t CountSlotsOf(MemoryId id, const Module& module, const IdVector<MemoryId, uint32_t>& capacities,
                      IdVector<MemoryId, uint32_t>& counts) {
  if (counts[id] != 0) return counts[id];
  uint64_t slots = counts[id] = module.memories[id].slots;
  for (const MemoryId holder : module.memories[id].holders) {
    const uint64_t elements = CountSlotsOf(holder, module, capacities, counts) * capacities[holder];
    slots = std::min<uint64_t>(slots + elements, UINT32_MAX);
  }
  return counts[id] = static_cast<uint32_t>(slots);
}

}  // namespace

IdVector<MemoryId, uint32_t> CountSlots(const Module& module,
                                        const IdVector<MemoryId, uint32_t>& capacities) {
  IdVector<MemoryId, uint32_t> counts(module.memories.size(), 0);
  for (const MemoryId id : module.memories.ids()) CountSlotsOf(id, module, capacities, counts);
  return counts;
}

std::vector<Frame> PathOf(const Module& module, LocationId location) {
  std::vector<Frame> path;
  for (; module.locations.Has(location); location = module.locations[location].caller) {
    // As in Java's own traces, the classes that the JVM makes for lambdas do not show. Nor do the kernels
    // that `Parallel` puts round them.
    const Frame& frame = module.locations[location].frame;
    if (frame.class_name.find("$$Lambda") == std::string::npos &&
        !frame.class_name.starts_with("dev.kernlift.internal.parallel.")) {
      path.push_back(frame);
    }
  }
  return path;
}

}  // namespace kernlift::ir
