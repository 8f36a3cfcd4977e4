#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "translator/api/span.h"
#include "translator/api/target.h"
#include "translator/support/diagnostic.h"

namespace kernlift {

/// An element of an int buffer that a kernel takes a size from.
struct SizeElement {
  static constexpr uint32_t kMaxIndex = 16;

  uint32_t buffer = 0;
  uint32_t index = 0;  ///< Below `kMaxIndex`.

  bool operator==(const SizeElement&) const = default;
};

/// Everything about one `execute` that a plan may depend on.
struct LaunchFacts {
  int dimensions = 1;
  std::array<int32_t, 3> global{1, 1, 1};  ///< Each at least 1: an empty range is never launched.
  std::array<int32_t, 3> local{1, 1, 1};
  bool local_is_derived = true;  ///< The user named no group size, so another divisor will do.
  int32_t passes = 1;
  /// The largest group that the built kernel allows, once that is known to be below the device's limit.
  uint32_t group_limit = UINT32_MAX;
  /// One for each scalar: integers extended to 64 bits as Java widens them, floats and doubles as their raw
  /// bits.
  std::vector<uint64_t> scalars;
  /// One for each buffer, in elements.
  std::vector<int64_t> buffer_lengths;

  bool operator==(const LaunchFacts&) const = default;
};

/// What one launch may do to one buffer, over all its passes. Both spans lie inside the buffer.
struct BufferUse {
  Span read;
  Span written;
  /// Every element of `written` is certainly stored: no fault or cancel can come first.
  bool written_in_full = false;

  /// What must be copied in only because it is copied out.
  Span Preserved() const { return written_in_full ? Span{} : written; }
};

namespace schedule {
struct Variant;
}

/// How to run one `execute` on one device.
struct LaunchPlan {
  /// For one program, device and options, equal keys give equal source.
  std::string key;
  std::shared_ptr<const schedule::Variant> variant;
  bool is_tuned = false;           ///< Planning again with the optimisations off gives a plainer variant.
  bool stops_after_fault = false;  ///< There are several passes, and one may fault.
  int dimensions = 1;
  std::array<size_t, 3> global{1, 1, 1};
  std::array<size_t, 3> local{1, 1, 1};
  std::vector<int32_t> words;  ///< Sizes and strides that the variant takes as arguments.
  std::vector<BufferUse> buffers;
  Diagnostics flaws;  ///< Why it may not give Java's answer. Empty without `Options::accepts_flaws`.
};

/// One argument of the generated kernel.
struct Parameter {
  enum class Kind : uint8_t {
    kBuffer,   ///< Buffer `index`. It has room for at least one element, even when its length is 0.
    kScalar,   ///< Scalar `index`: 8 bytes for a long or double, else its low 4.
    kScalars,  ///< A buffer holding all of `LaunchFacts::scalars`, when they are too many for arguments.
    kWord,     ///< `LaunchPlan::words[index]`.
    kPass,     ///< The pass, as an int.
    kFault,    ///< A zeroed `FaultRecord`. Absent when nothing can fault.
    /// The record of the pass before. If that is claimed, this pass only sets its own site to -1, unless it
    /// has one.
    kEarlierFault,
  };
  Kind kind = Kind::kBuffer;
  uint32_t index = 0;
};

/// One variant's OpenCL C.
struct Source {
  std::string text;
  std::string entry;
  std::string build_options;
  std::vector<Parameter> parameters;
  /// The Java behind each line of `text`, from line 1 on; a frame without a class where there is none.
  std::vector<Frame> lines;
};

}  // namespace kernlift
