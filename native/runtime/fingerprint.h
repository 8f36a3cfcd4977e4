#pragma once

#include <cstddef>
#include <vector>

#include "native/runtime/host_buffer.h"

namespace kernlift::runtime {

/// A hash of each block of an array, by which a later change can be noticed without a second copy of it.
class Fingerprint {
 public:
  /// Records what the blocks that meet the span hold now.
  void Take(HostBuffer& array, Span span);
  /// The blocks that meet the span and have changed since.
  std::vector<Span> FindChanges(HostBuffer& array, Span span) const;

 private:
  std::vector<size_t> hashes_;
};

}  // namespace kernlift::runtime
