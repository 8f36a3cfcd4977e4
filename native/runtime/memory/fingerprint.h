#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "native/runtime/memory/host_buffer.h"

namespace kernlift::runtime {

/// A record of an array's contents, by which a later change can be noticed without a second copy of it. It
/// has a hash of each block of 4 KB. It also knows the elements of the blocks that are *in focus*, which are
/// all those of a small array, and of the blocks that held only zeros.
class Fingerprint {
 public:
  /// Records what the span holds now. Of a block that is not in focus, that is all of the block.
  void Take(HostBuffer& array, Span span);
  /// Copies the blocks in which the span begins and ends, if they are needed, so that changes on the two
  /// sides can be told apart.
  void Focus(HostBuffer& array, Span span, const std::function<bool(Span)>& is_needed);
  /// Once many blocks are in focus, lets go of those that are not needed.
  void Narrow(const HostBuffer& array, const std::function<bool(Span block)>& is_needed);

  /// What has changed since: elements of the span where they are known, and else whole blocks that meet it.
  std::vector<Span> FindChanges(HostBuffer& array, Span span) const;
  /// Whether an element of the span has certainly changed. It looks at two blocks, and next time at others.
  bool SampleHasChanged(HostBuffer& array, Span span);
  /// Stores into those elements of the span that have not changed, from a full copy of the array. It gives
  /// false if it had to leave out a whole block, since it does not know the block's elements. What another
  /// thread stores meanwhile stays.
  bool StoreWhereUnchanged(HostBuffer& array, Span span, const std::byte* contents) const;

 private:
  /// The runs of a part of one block that have changed. Nothing if the block has changed in unknown places.
  std::optional<std::vector<Span>> ChangesIn(HostBuffer& array, Span part) const;

  std::vector<uint64_t> hashes_;
  std::map<int64_t, std::vector<std::byte>> in_focus_;  ///< What was recorded, by the block's number.
  size_t needed_ = 0;                                   ///< The blocks that `Narrow` last left in focus.
  uint32_t samples_ = 0;
};

}  // namespace kernlift::runtime
