#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/partition/windows.h"
#include "translator/schedule/base/groups.h"

/// What the two reasons for slicing a launch have in common; see `policies.h`.
namespace kernlift::partition {

inline constexpr uint64_t kMiB = 1 << 20;

/// Gives the program whose kernel has been changed by a rewrite.
using SlicePrograms = std::function<std::shared_ptr<const Program>(const SliceRewrite&)>;

/// One way to cut the range, as its narrowest slices would be.
struct Partition {
  std::shared_ptr<const SliceProbe> probe;
  int64_t unit = 1;       ///< Every slice starts at a multiple of it.
  int64_t narrowest = 1;  ///< Of the slices that cover the range; a few may be split further.
  std::vector<Coverage> coverages;
  uint64_t bytes = 0;  ///< On the device for one such slice.
};

/// Measures the ways to cut one launch, and writes the one that a policy takes to `result`. It points to its
/// arguments, but for the facts.
class Partitioner {
 public:
  Partitioner(const Program& program, LaunchFacts facts, const Target& target, const Room& room,
              const SlicePrograms& programs);

  const Binding& binding() const { return program_.binding(); }
  const Tuning::Overlap& tuning() const { return target_.tuning.overlap; }
  int32_t passes() const { return facts_.passes; }
  const BufferUse& UseOf(size_t buffer) const { return uses_[buffer]; }
  /// Without slices, until `MakeSlices` has run.
  Slicing& result() { return result_; }
  const Slicing& result() const { return result_; }

  size_t BufferCount() const { return uses_.size(); }
  std::vector<Coverage> Uniform(Coverage coverage) const { return std::vector(BufferCount(), coverage); }
  Span UsedSpan(size_t buffer) const { return Hull(uses_[buffer].read, uses_[buffer].written); }
  uint64_t Bytes(size_t buffer, const Window& window) const {
    return room_.Keeps(buffer) ? 0 : LengthOf(window) * SizeOf(program_.binding().buffers[buffer].element);
  }
  int64_t Size(const Partition& partition) const { return facts_.global.at(partition.probe->dimension()); }
  double Items() const { return schedule::ItemsOf(facts_); }
  double Items(const Partition& partition, int64_t extent) const {
    return Items() * static_cast<double>(extent) / static_cast<double>(Size(partition));
  }

  /// Fewer work items than this leave a GPU partly idle.
  double ItemsToFill() const;

  Window SharedWindow(size_t buffer, Coverage coverage) const;
  std::vector<Window> Windows(const Partition& partition, const Reach& reach) const;
  /// A slice in the middle stands for all: those at the edges touch no more.
  Reach TypicalReach(const Partition& partition, int64_t extent) const;
  uint64_t VaryingBytes(const std::vector<Coverage>& coverages, const std::vector<Window>& windows) const;
  /// Whether the device has room for so many slices with these windows at once.
  bool Fits(const std::vector<Coverage>& coverages, const std::vector<Window>& windows, size_t slices) const;
  /// The partition that needs the least memory; among near equals the outermost, which disturbs a schedule
  /// least.
  Partition BestPartition() const;
  /// Gives the ids that fit in no slice, if there are any.
  std::optional<Span> MakeSlices(const Partition& partition, int64_t extent);
  /// Whether a slice may use what another writes, through different windows.
  bool IsEntangled(size_t buffer) const;
  /// Whether the launch's results may be thrown away, for an atomic that the host has changed or a work item
  /// that has stopped.
  bool MayRunAgain() const;
  /// Names a value that the launch reads late and must confirm, such as a flag that cancels it.
  std::optional<std::string> FindLateRead() const;
  std::string Count() const;
  /// Leaves the launch whole.
  void Decline(std::string reason);

  /// The narrowest extent, doubled for as long as `allows` the result.
  template <typename Allows>
  int64_t Widest(const Partition& partition, Allows allows) const {
    int64_t extent = partition.narrowest;
    while (extent < Size(partition) && allows(2 * extent)) extent *= 2;
    return extent;
  }

 private:
  Coverage CoverageOf(size_t buffer, const SliceProbe& probe, const Reach& reach) const;
  /// Slices are a multiple of `stride` wide.
  Partition Try(std::shared_ptr<const SliceProbe> probe, int64_t stride) const;
  /// Adds the ids as one slice, or in halves where one is too large, as at the edge of a stencil that wraps
  /// round. Gives the ids that fit in no way, if there are any.
  std::optional<Span> AddSlices(const Partition& partition, const SliceRewrite& rewrite, Span ids);

  const Program& program_;
  const LaunchFacts facts_;
  const Target& target_;
  const Room& room_;
  const SlicePrograms& programs_;
  const analysis::Ranges ranges_;
  const std::vector<BufferUse> uses_;
  Slicing result_;
};

}  // namespace kernlift::partition
