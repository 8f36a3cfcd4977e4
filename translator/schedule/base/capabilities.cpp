#include "translator/schedule/base/capabilities.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::schedule {
namespace {

using Capacities = IdVector<ir::MemoryId, uint32_t>;

std::string VersionText(int version) { return Format("{}.{}", version / 100, version / 10 % 10); }

void FindVersionLack(const analysis::Survey& survey, const analysis::Ranges& ranges, const Target& target,
                     Diagnostics& lacks) {
  const auto need = [&](int version, std::string_view what, ir::LocationId location) {
    if (target.language_version >= version) return;
    lacks.push_back(Lack(codes::kNeedsVersion,
                         Format("{} needs OpenCL C {}, and the device has {}", what, VersionText(version),
                                VersionText(target.language_version)),
                         "Update the device's driver, or choose another device.",
                         ir::PathOf(survey.module, location)));
  };
  if (survey.counts_bits) need(120, "counting bits", *survey.counts_bits);
  if (survey.uses_atomics) need(110, "an atomic operation", *survey.uses_atomics);
  const auto unproven = std::find(ranges.proven.begin(), ranges.proven.end(), false);
  if (unproven != ranges.proven.end()) {
    need(110, "reporting an exception", survey.checks.at(unproven - ranges.proven.begin())->location);
  }
}

// Of each memory in use in the space. A size that is past all limits is cut short, so that sums cannot wrap.
IdVector<ir::MemoryId, uint64_t> BytesOfEach(ir::Space space, const analysis::Survey& survey,
                                             const Capacities& capacities) {
  constexpr uint64_t kMostElements = uint64_t{1} << 40;
  const Capacities slots = ir::CountSlots(survey.module, capacities);
  IdVector<ir::MemoryId, uint64_t> bytes(capacities.size(), 0);
  for (const ir::MemoryId id : capacities.ids()) {
    const ir::Memory& memory = survey.module.memories[id];
    if (memory.space == space && survey.is_used[id])
      bytes[id] = std::min(uint64_t{capacities[id]} * slots[id], kMostElements) * SizeOf(memory.element);
  }
  return bytes;
}

Diagnostic TooLarge(ir::Space space, const analysis::Survey& survey, const analysis::Ranges& ranges,
                    const Capacities& capacities, uint64_t limit) {
  const ir::Module& module = survey.module;
  const auto each = BytesOfEach(space, survey, capacities);
  auto largest = static_cast<ir::MemoryId>(std::ranges::max_element(each) - each.begin());
  // What an array without a bound holds may be larger still, but is not the cause.
  if (const auto open = std::ranges::find(capacities, INT32_MAX);
      space == ir::Space::kPrivate && open != capacities.end())
    largest = static_cast<ir::MemoryId>(open - capacities.begin());
  const ir::Memory& memory = module.memories[largest];
  const ir::LocationId reserved = ranges.reservations[largest].location;
  std::vector<Frame> path = ir::PathOf(module, reserved == kNo<ir::LocationId> ? memory.location : reserved);
  const uint64_t bytes = BytesIn(space, survey, capacities);
  if (space == ir::Space::kLocal) {
    return Lack(codes::kNeedsLocalMemory,
                Format("the kernel needs {} bytes of local memory, {} of them for {}, and the device has {}",
                       bytes, each[largest], memory.name, limit),
                "Make the local arrays smaller, or choose another device.", std::move(path));
  }
  return Lack(
      codes::kPrivateArraySize,
      capacities[largest] == INT32_MAX
          ? Format("the length of the array {} has no bound that is known before the launch", memory.name)
          : Format("each work item needs {} bytes for its own arrays, {} of them for {}, and may have {}",
                   bytes, each[largest], memory.name, limit),
      "Bound the length, as in Math.min(length, 256), or give each work item a slice of an array field.",
      std::move(path));
}

}  // namespace

Diagnostic Lack(Code code, std::string cause, std::string remedy, std::vector<Frame> path) {
  return {.code = code,
          .stage = Stage::kCapability,
          .cause = std::move(cause),
          .remedy = std::move(remedy),
          .path = std::move(path)};
}

Diagnostics FindLacks(const analysis::Survey& survey, const analysis::Ranges& ranges,
                      const LaunchFacts& facts, const Target& target) {
  const ir::Module& module = survey.module;
  Diagnostics lacks;
  if (survey.uses_doubles && !target.has_doubles) {
    lacks.push_back(
        Lack(codes::kNeedsDoubles,
             "the kernel computes with double, and the device has only float (no cl_khr_fp64)",
             "Use float, with literals such as 0.5f and Kernel's own maths methods, or choose another "
             "device.",
             ir::PathOf(module, *survey.uses_doubles)));
  }
  if (survey.uses_longs && !target.has_longs) {
    lacks.push_back(
        Lack(codes::kNeedsLongs,
             "the kernel computes with long, and the device has only 32-bit integers (no cles_khr_int64)",
             "Use int, or choose another device.", ir::PathOf(module, *survey.uses_longs)));
  }
  if (survey.uses_long_atomics && !target.has_long_atomics) {
    lacks.push_back(
        Lack(codes::kNeedsAtomics,
             "the kernel updates a long or a double atomically, and the device has only 32-bit atomics (no "
             "cl_khr_int64_base_atomics or cl_khr_int64_extended_atomics)",
             "Use an int, a float or an AtomicInteger, or choose another device.",
             ir::PathOf(module, *survey.uses_long_atomics)));
  }
  FindVersionLack(survey, ranges, target, lacks);
  for (const ir::MemoryId id : IdRange<ir::MemoryId>(facts.buffer_lengths.size())) {
    const ir::Memory& memory = module.memories[id];
    const uint64_t bytes = facts.buffer_lengths[Index(id)] * SizeOf(memory.element);
    if (bytes <= target.max_buffer_bytes || !survey.is_used[id]) continue;
    lacks.push_back(Lack(codes::kBufferTooLarge,
                         Format("{} takes {} bytes, and the device allows {} in one buffer", memory.name,
                                bytes, target.max_buffer_bytes),
                         "Split the data over several arrays or launches, or choose another device.",
                         ir::PathOf(module, memory.location)));
  }
  return lacks;
}

uint64_t BytesIn(ir::Space space, const analysis::Survey& survey, const Capacities& capacities) {
  const auto each = BytesOfEach(space, survey, capacities);
  return std::accumulate(each.begin(), each.end(), uint64_t{0});
}

Result<Capacities> ChooseCapacities(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                    const Target& target) {
  const auto& memories = survey.module.memories;
  Capacities chosen(memories.size());
  for (const auto& [space, limit] : {std::pair{ir::Space::kLocal, target.local_memory_bytes},
                                     {ir::Space::kPrivate, target.max_private_bytes}}) {
    Capacities rounded = chosen;
    for (const ir::MemoryId id : memories.ids()) {
      if (memories[id].space != space) continue;
      const uint32_t declared = std::max(memories[id].capacity, 1U);
      const auto asked = survey.is_used[id] ? static_cast<uint32_t>(ranges.reservations[id].length) : 0;
      chosen[id] = std::max(declared, asked);
      rounded[id] = asked > declared ? std::bit_ceil(asked) : declared;
    }
    if (BytesIn(space, survey, chosen) > limit) return TooLarge(space, survey, ranges, chosen, limit);
    // Drivers keep a little of the limit for themselves, so rounding must not reach it.
    if (BytesIn(space, survey, rounded) < limit) chosen = std::move(rounded);
  }
  return chosen;
}

}  // namespace kernlift::schedule
