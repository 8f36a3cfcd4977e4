#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "translator/support/diagnostic.h"
#include "translator/targets/target.h"
#include "translator/types/options.h"
#include "translator/types/span.h"

namespace kernlift {

/// An element of an int buffer that a kernel takes a size from.
struct SizeElement {
  static constexpr uint32_t kMaxIndex = 16;

  uint32_t buffer = 0;
  uint32_t index = 0;  ///< Below `kMaxIndex`.

  bool operator==(const SizeElement&) const = default;
};

/// An int buffer that a kernel only reads, and whose elements may decide its checks.
struct IndexArray {
  uint32_t buffer = 0;
  /// What those checks compare an index with: the lengths of these buffers, and these scalars.
  std::set<uint32_t> limiting_buffers;
  std::set<uint32_t> limiting_scalars;
  /// What an element may be multiplied by before that.
  std::set<uint32_t> scalar_factors;
  std::set<int64_t> constant_factors;
};

/// Bounds on some ints. They always include 0, which tuned code may take in place of a load that it skips.
struct IntRange {
  int32_t least = 0;
  int32_t greatest = 0;

  IntRange With(IntRange other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
  bool operator==(const IntRange&) const = default;
};

/// Bounds on every element of an `IndexArray`, as the device has it.
struct ElementRange {
  uint32_t buffer = 0;
  IntRange range;

  bool operator==(const ElementRange&) const = default;
};

/// Everything about one `execute` that a plan may depend on.
struct LaunchFacts {
  int dimensions = 1;
  std::array<int32_t, 3> global{1, 1, 1};  ///< Each at least 1: an empty range is never launched.
  std::array<int32_t, 3> local{1, 1, 1};
  bool local_is_derived = true;  ///< The user named no group size, so another divisor will do.
  int32_t passes = 1;
  /// It is queued behind a launch that may have faulted, and must then do nothing.
  bool may_follow_fault = false;
  /// Its plan is known to serve long enough to repay a full search.
  bool is_repeated = false;
  /// The largest group that the built kernel allows, once that is known to be below the device's limit.
  uint32_t group_limit = UINT32_MAX;
  /// One for each scalar: integers extended to 64 bits as Java widens them, floats and doubles as their raw
  /// bits.
  std::vector<uint64_t> scalars;
  /// One for each buffer, in elements.
  std::vector<int64_t> buffer_lengths;
  /// For some of the index arrays. A launch that breaks these bounds may touch memory outside its buffers.
  std::vector<ElementRange> element_ranges;

  /// Null if nothing is known of the buffer's elements.
  const IntRange* RangeOfElements(size_t buffer) const {
    const auto found = std::ranges::find(element_ranges, buffer, &ElementRange::buffer);
    return found == element_ranges.end() ? nullptr : &found->range;
  }
  auto ButForScalars() const {
    return std::tie(dimensions, global, local, local_is_derived, passes, may_follow_fault, group_limit,
                    buffer_lengths, element_ranges);
  }
  bool operator==(const LaunchFacts&) const = default;
};

/// How the change that a launch made to an atomic is applied to the host's, which other threads may have
/// changed meanwhile. It is in the order of Java's `AtomicChanges`.
enum class Combiner : uint8_t {
  kAdd,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kSet,
  /// The launch used the atomic's values, so its change is right only if the host has made none.
  kCompareAndSet,
};

/// Elements that a launch updates atomically, all in one way.
struct AtomicSpan {
  Span span;
  Combiner combiner = Combiner::kCompareAndSet;
};

/// What one launch may do to one buffer, over all its passes. All spans lie inside the buffer.
struct BufferUse {
  /// Whether the launch is sure to store every element of `written`.
  enum class Fill : uint8_t { kUnsure, kUnlessFault, kSure };

  bool IsFilled() const { return fill == Fill::kSure; }
  /// What must be copied in only so that elements which no item stores can be told from the others.
  Span Preserved() const { return IsFilled() ? Span{} : written; }
  /// Whether the launch's results rest on the values of atomics that it changes.
  bool ObservesAtomics() const { return !atomics.empty() && atomics[0].combiner == Combiner::kCompareAndSet; }

  Span read;
  Span written;
  Fill fill = Fill::kUnsure;
  /// The variant may store what it found in elements that no item stores. That is harmless in a copy only.
  bool rewrites = false;
  /// If there are any, they do not overlap, and hold every element that is written.
  std::vector<AtomicSpan> atomics;
  /// An item may update these atomics after it has stored to another buffer.
  bool atomics_follow_stores = false;
  /// A part of `read` whose every element some item reads, unless an item faults.
  Span surely_read;
};

/// About how long a launch runs, before anything has been measured.
struct Effort {
  /// The instructions of one pass, each weighted by its time on one core in nanoseconds.
  double steps = 0;
  /// If not, there are loops whose length is not known before the launch. They count as one iteration.
  bool is_bounded = true;
  size_t loops = 0;  ///< In the kernel's own function.
};

struct Producer;
struct Shortfall;

/// What decides whether a kernel's next schedule is worth a build of its own.
struct ScheduleTraits {
  std::string name;
  std::string fixed_sizes;           ///< The sizes that it is tied to; empty if it holds for any.
  std::vector<bool> partial_proofs;  ///< The checks that it leaves out, if that is some and not all.
};

/// How to run one `execute` on one device.
struct LaunchPlan {
  /// The schedules of its producers and its own. Two plans need the same builds exactly if this is the same.
  std::string Key() const;
  size_t GroupSize() const { return local[0] * local[1] * local[2]; }

  /// The text of the schedule. For one program, device and options, equal texts give equal source.
  std::string schedule;
  ScheduleTraits traits;
  bool is_tuned = false;  ///< Planning again with the optimisations off gives a plainer variant.
  bool is_hasty = false;  ///< The search was cut short, since the kernel's sizes keep changing.
  int dimensions = 1;
  std::array<size_t, 3> global{1, 1, 1};
  std::array<size_t, 3> local{1, 1, 1};
  std::vector<int32_t> words;  ///< Sizes and strides that the variant takes as arguments.
  /// The first of three words that are 0 here. To run only some of the groups, set them to the ids of the
  /// first one, and give the driver a global offset to match.
  uint32_t first_group_word = 0;
  std::vector<BufferUse> buffers;
  Effort effort;
  double seconds = 0;         ///< The cost model's estimate for one pass; 0 if it has none.
  bool cannot_fault = false;  ///< Every check is proved, whether or not the variant keeps it.
  /// The buffers in which a work item may use an element that another one writes or updates.
  std::vector<size_t> shared_buffers;
  std::shared_ptr<const Shortfall> shortfall;  ///< Null if the variant is the best for this launch.
  Diagnostics flaws;  ///< Why it may not give Java's answer. Empty without `Options::accepts_flaws`.
  std::vector<Producer> producers;  ///< They run in this order, before the variant in each pass.
};

/// A kernel that does part of the work for a later kernel of the same launch. It cannot fault. If it stores
/// to more than its outputs, it takes the launch's `kEarlierFault` too.
struct Producer {
  LaunchPlan plan;
  /// The sizes of its outputs. They exist only on the device, and are numbered on from the buffers so far:
  /// the program's, and the outputs of the producers before it.
  std::vector<uint64_t> output_bytes;
};

inline std::string LaunchPlan::Key() const {
  std::string key;
  for (const Producer& producer : producers) key += producer.plan.Key() + "\n";
  return key + schedule;
}

/// What a launch loses by running a general variant, because its best one has not been built.
struct Shortfall {
  LaunchPlan best;
  double seconds = 0;        ///< The launch's estimated time; 0 if there is no estimate.
  double lost_share = 0;     ///< Of its time.
  double build_seconds = 0;  ///< Estimated too.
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
    /// The record of the pass or launch before. If that is claimed, this pass only sets its own site to -1,
    /// where it has a record and that has no site.
    kEarlierFault,
  };
  Kind kind = Kind::kBuffer;
  uint32_t index = 0;
  bool is_written = false;  ///< It is a `kBuffer` that the source stores to.
};

/// One variant's OpenCL C.
struct Source {
  bool Takes(Parameter::Kind kind) const {
    return std::ranges::count(parameters, kind, &Parameter::kind) > 0;
  }

  std::string text;
  std::string entry;
  Frame place;            ///< A line of the kernel's outermost method.
  bool is_large = false;  ///< It has functions that are too large to inline.
  std::string build_options;
  std::vector<Parameter> parameters;
  uint64_t private_bytes = 0;  ///< What the private arrays of one work item take.
  /// The Java behind each line of `text`, from line 1 on; a frame without a class where there is none.
  std::vector<Frame> lines;
};

}  // namespace kernlift
