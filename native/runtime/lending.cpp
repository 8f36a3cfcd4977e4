#include "native/runtime/lending.h"

#include <atomic>

namespace kernlift::runtime {
namespace {

/// Less is copied about as fast as a buffer is laid over it.
constexpr size_t kFewestLentBytes = size_t{256} << 10;
/// Finding out what the collector allows takes as long as copying this, once in a process.
constexpr uint64_t kBytesToRepayAsking = uint64_t{64} << 20;

std::atomic<uint64_t> wanted_bytes{0};

size_t UsedBytes(const HostBuffer& array, const BufferUse& use) {
  return array.BytesOf(LengthOf(Hull(use.read, use.written)));
}

bool Suits(const HostBuffer& array, const BufferUse& use, const DeviceContext& context, bool has_run) {
  if (!context.can_borrow() || (!has_run && !use.written.empty())) return false;
  if (context.device().limits.is_cpu) return true;
  // A GPU's driver locks all of the array's pages. And it may stop a long kernel, after which the next device
  // needs the inputs as they were.
  return 2 * UsedBytes(array, use) >= array.BytesOf(array.length()) &&
         (use.read.empty() || use.written.empty());
}

}  // namespace

std::shared_ptr<std::byte> LendForLaunch(HostBuffer& array, const BufferUse& use,
                                         const DeviceContext& context, bool has_run) {
  const size_t bytes = UsedBytes(array, use);
  if (bytes < kFewestLentBytes || !Suits(array, use, context, has_run)) return nullptr;
  return (wanted_bytes += bytes) < kBytesToRepayAsking ? nullptr : array.LendForLong();
}

bool CanLendInstead(const Slicing& slicing, const Request& request, const DeviceContext& context,
                    bool has_run) {
  if (slicing.is_oversized || request.mode != LaneMode::kShared) return false;
  if (slicing.slices.size() * request.facts.passes <= 1) return false;
  bool lends_any = false;
  for (size_t i = 0; i < request.buffers.size(); ++i) {
    HostBuffer& array = *request.buffers[i];
    const BufferUse& use = slicing.buffers[i].use;
    if (request.KeeperOf(i) != nullptr || UsedBytes(array, use) < kFewestLentBytes) continue;
    if (!Suits(array, use, context, has_run) || !array.LendForLong()) return false;
    lends_any = true;
  }
  if (lends_any) wanted_bytes += kBytesToRepayAsking;
  return lends_any;
}

}  // namespace kernlift::runtime
