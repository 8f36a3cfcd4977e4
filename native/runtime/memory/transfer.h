#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "native/runtime/memory/buffer_pool.h"
#include "native/runtime/memory/host_buffer.h"
#include "native/runtime/memory/placement.h"

namespace kernlift::runtime {

/// Another thread changed an atomic whose values the launch used, so the launch's results must not stand.
struct AtomicConflict {
  std::string_view name;
};

/// The two sides of a buffer, and what has passed between them.
struct Transfer {
  /// Copies the host's elements to `to`, on their way to the device, and keeps their twins.
  void Send(Span span, std::byte* to);
  /// Gives the host results that have come from the device, as the placement says. Throws `AtomicConflict`.
  void Deliver(Span span, const std::byte* results);
  /// Throws `AtomicConflict` if the host has changed an element that these results change too. Needs: a twin.
  void Verify(Span span, const std::byte* results) const;

  HostBuffer* host = nullptr;
  PooledBuffer device;
  std::string_view name;
  Placement placement{.merge = Placement::Merge::kWhole};
  // A placement with a twin needs these.
  const BufferUse* use = nullptr;
  PooledBuffer twin;                  ///< What the device was given of `use->written`.
  std::function<bool()> has_faulted;  ///< Asked when results arrive, which is after the fault record has.
  /// If it is set, the elements are ints, and each upload widens it to hold those that it takes.
  std::optional<IntRange> range;

  int64_t sent = 0;         ///< How many elements uploads have taken from the host.
  int64_t delivered = 0;    ///< How many elements of results have been dealt with.
  bool is_touched = false;  ///< The host's side may hold some results.

 private:
  Versions VersionsOf(Span span, const std::byte* results) const;
  void DeliverAtomically(const Versions& versions);
};

}  // namespace kernlift::runtime
