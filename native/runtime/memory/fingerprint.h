#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "native/runtime/memory/host_buffer.h"

namespace kernlift::runtime {

/// A hash of each block of an array, by which a later change can be noticed without a second copy of it.
class Fingerprint {
 public:
  /// Records what the span holds now. Of a block that is not in focus, that is all of the block.
  void Take(HostBuffer& array, Span span);
  /// Copies the blocks in which these spans begin or end, so that changes on the two sides can be told apart.
  /// Other blocks go out of focus.
  void Focus(HostBuffer& array, Span one, Span other);
  /// What has changed since: elements of the span in blocks that are in focus, and else whole blocks that
  /// meet it.
  std::vector<Span> FindChanges(HostBuffer& array, Span span) const;

 private:
  std::vector<size_t> hashes_;
  std::map<int64_t, std::vector<std::byte>> in_focus_;  ///< What was recorded, by the block's number.
};

/// A hash of exactly these elements.
size_t HashOfSpan(HostBuffer& array, Span span);

}  // namespace kernlift::runtime
