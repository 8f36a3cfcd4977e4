#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "translator/api/program.h"
#include "translator/types/launch.h"

namespace kernlift {

/// What a device has to offer for a launch's data.
struct Room {
  bool may_overlap = false;  ///< Copies can go on while a kernel runs.
  uint64_t memory_bytes = UINT64_MAX;
  /// The buffers that live on the device, and so stay whole and take no room. Empty if none does.
  std::vector<bool> is_kept;

  bool Keeps(size_t buffer) const { return !is_kept.empty() && is_kept[buffer]; }
  bool operator==(const Room&) const = default;
};

/// Whole groups of a launch's work items, which run as a launch of their own.
struct RangeSlice {
  int32_t origin = 0;  ///< Its first id along the slicing's dimension.
  int32_t extent = 1;
  std::vector<Window> windows;    ///< One for each buffer.
  std::vector<uint64_t> scalars;  ///< Those that the slicing's program takes after the kernel's own.
};

/// A launch as slices. They may run in any order, as the groups of one launch may.
struct Slicing {
  /// This many slices can be on the device at once, unless `is_serial`.
  static constexpr size_t kInFlight = 3;

  /// What `program` is planned with for one slice.
  LaunchFacts FactsOf(const RangeSlice& slice, LaunchFacts whole) const;

  /// None if the launch runs as it is.
  std::vector<RangeSlice> slices;
  std::shared_ptr<const Program> program;  ///< What runs a slice.
  int dimension = 0;
  std::array<int32_t, 3> local{1, 1, 1};
  bool local_is_derived = true;
  /// For each buffer, whether it has one window for all slices, and so can stay on the device between them.
  std::vector<bool> is_shared;
  /// What all slices together do to each buffer. If it is shared, the spans count from the start of its
  /// window.
  std::vector<BufferUse> uses;

  bool is_oversized = false;  ///< The launch does not fit the device in one piece.
  bool is_serial = false;     ///< Each slice must be copied out before the next is copied in.
  std::string reason;         ///< Why the launch is sliced, or why not.
  /// For an oversized launch that has no slices.
  std::optional<Diagnostic> obstacle;
};

}  // namespace kernlift
