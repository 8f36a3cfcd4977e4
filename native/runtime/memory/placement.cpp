#include "native/runtime/memory/placement.h"

#include <array>

#include "translator/support/format.h"
#include "translator/support/ids.h"

namespace kernlift::runtime {
namespace {

using Merge = Placement::Merge;

/// Less is copied about as fast as a buffer is laid over it.
constexpr size_t kFewestZeroCopyBytes = size_t{256} << 10;

bool SuitsZeroCopy(const HostBuffer& array, const BufferUse& use, const PlacementRules& rules) {
  const size_t bytes = array.BytesOf(LengthOf(Hull(use.read, use.written)));
  if (!rules.allows_zero_copy || bytes < kFewestZeroCopyBytes) return false;
  if (!use.written.empty()) {
    if (rules.is_tentative || !use.atomics.empty() || (use.rewrites && !use.IsFilled())) return false;
    // A GPU's driver may write back all that it was given. And it may stop a long kernel, after which the
    // next device needs the inputs as they were.
    const bool is_pure_output = use.read.empty() && use.IsFilled() && LengthOf(use.written) == array.length();
    if (!rules.is_host && !is_pure_output) return false;
  }
  // A GPU's driver locks all of the array's pages.
  if (!rules.is_host && 2 * bytes < array.BytesOf(array.length())) return false;
  return RepaysFixedAddress(bytes);
}

Merge MergeOf(const BufferUse& use) {
  if (use.written.empty()) return Merge::kNone;
  if (!use.atomics.empty()) return Merge::kAtomic;
  if (use.IsFilled()) return Merge::kWhole;
  return use.fill == BufferUse::Fill::kUnlessFault ? Merge::kWholeUnlessFault : Merge::kChanges;
}

}  // namespace

Placement Place(HostBuffer& host, const BufferUse& use, Placement::Lifetime lifetime,
                const PlacementRules& rules) {
  using Transport = Placement::Transport;
  const bool is_shared = host.BytesOf(host.length()) >= rules.shared_from_bytes;
  if (lifetime == Placement::Lifetime::kResident) {
    // An integrated GPU may be faster on memory that its driver chose.
    return {lifetime, is_shared && rules.is_host ? Transport::kShared : Transport::kStaged};
  }
  if (std::byte* address = SuitsZeroCopy(host, use, rules) ? host.FixedAddress() : nullptr)
    return {lifetime, Transport::kZeroCopy, Merge::kNone, address};
  return {lifetime, is_shared ? Transport::kShared : Transport::kStaged, MergeOf(use)};
}

std::string ToString(const Placement& placement) {
  constexpr std::array kLifetimes{"for each slice", "for the launch", "resident"};
  constexpr std::array kTransports{"staged", "in shared memory", "zero-copy"};
  constexpr std::array kMerges{"", ", stored whole", ", stored whole unless an item faults",
                               ", merged by its changes", ", merged atomically"};
  return Format("{}, {}{}", kLifetimes.at(Index(placement.lifetime)),
                kTransports.at(Index(placement.transport)), kMerges.at(Index(placement.merge)));
}

}  // namespace kernlift::runtime
