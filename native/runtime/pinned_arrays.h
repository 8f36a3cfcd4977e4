#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "native/driver/device.h"
#include "native/runtime/host_buffer.h"

/// Large arrays that travel again and again are pinned where they are, so that a GPU copies them with no help
/// from the host. Any thread may call anything here.
///
/// The driver then knows a range of addresses by the pages that were there, in every context of the process,
/// and goes on using those pages if the range is unmapped and mapped anew. So a pin serves only the array
/// that it was made for, while that is where it was; and no pin is made over another that is not yet
/// released.
namespace kernlift::runtime {

struct PinnedArray;

/// A span of a pinned array, which stays pinned for as long as this exists.
class PinnedSpan {
 public:
  /// Copies `bytes` at `memory`, which are `done` bytes into the span. A copy to the array is over when this
  /// returns. One from it may go on for as long as the calling thread keeps `memory` and the span.
  using Copy = std::function<void(size_t done, size_t bytes, const std::shared_ptr<std::byte>& memory)>;

  /// Counts a copy of the part. Gives nothing if it is small or its array is not worth pinning yet. Needs: no
  /// array on loan to this thread.
  static std::optional<PinnedSpan> Find(const cl::Context& context, ArrayPart part);

  /// Calls `copy` for each piece of the span. The driver may take its time: no other thread waits.
  void ForEachPiece(bool for_writing, const Copy& copy) const;

 private:
  PinnedSpan(std::shared_ptr<PinnedArray> pinned, ArrayPart part) : pinned_(std::move(pinned)), part_(part) {}

  std::shared_ptr<PinnedArray> pinned_;
  ArrayPart part_;
};

/// Releases the arrays that have been collected, have moved, or have lain unused for `patience`. That takes
/// up to two seconds for each gigabyte. Says whether any is still pinned.
bool UnpinUnused(std::chrono::milliseconds patience);

}  // namespace kernlift::runtime
