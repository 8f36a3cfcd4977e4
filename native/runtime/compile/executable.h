#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "native/runtime/compile/variants.h"
#include "translator/partition/slicer.h"
#include "translator/support/recent_cache.h"

namespace kernlift::runtime {

/// Everything that one launch runs, built.
struct PreparedLaunch {
  bool HasSlices() const { return slicing && !slicing->slices.empty(); }
  bool IsTuned() const;

  std::shared_ptr<const Slicing> slicing;
  /// One for each slice, or without slices just one.
  std::vector<std::shared_ptr<const Prepared>> steps;
};

/// A translated program with its builds, whole and in slices, for all devices. Safe to share between threads.
class Executable {
 public:
  Executable(std::shared_ptr<const Program> program, const BinaryCache& cache)
      : cache_(cache), whole_(std::move(program), cache), slicer_(whole_.program()) {
    if (!whole_.program().size_elements().empty()) {
      sized_ = std::make_unique<Executable>(whole_.program().WithSizesAsScalars(), cache);
    }
  }

  const Program& program() const { return whole_.program(); }
  Variants& whole() { return whole_; }
  /// That of `Program::WithSizesAsScalars`; null if the program has no size elements.
  Executable* sized() { return sized_.get(); }

  /// As `Slicer::Plan`, unless that has been done.
  std::shared_ptr<const Slicing> Slice(const driver::Device& device, const LaunchFacts& facts,
                                       const Room& room, Outcome& outcome);

  /// As `Variants::Prepare`, for each slice. Slices that would only be faster give way to the whole launch if
  /// they cannot be prepared.
  Result<PreparedLaunch> Prepare(const driver::Device& device, const LaunchFacts& facts,
                                 std::shared_ptr<const Slicing> slicing, const Options& options,
                                 Outcome& outcome);

  /// For a device that shares the host's memory, whether a launch of any size has ended well on it.
  bool HasRunOn(const driver::Device& device) const { return ran_on_ == &device; }
  void NoteRunOn(const driver::Device& device) {
    if (device.has_unified_memory && !HasRunOn(device)) ran_on_ = &device;
  }

  /// The program's warnings for the first launch that they concern, and none after that.
  Diagnostics TakeWarnings(const LaunchFacts& launch);

  /// Keeps later launches from the tuned variants of a launch that failed to run.
  void Reject(const PreparedLaunch& launch, const Diagnostics& reasons);

 private:
  struct KnownSlicing {
    const driver::Device* device;
    LaunchFacts facts;
    Room room;
    std::shared_ptr<const Slicing> slicing;
  };
  struct KnownLaunch {
    const driver::Device* device;
    Options options;
    PreparedLaunch launch;
  };
  /// Enough for the few sizes that a loop alternates between.
  static constexpr size_t kKnownLaunches = 8;

  Result<PreparedLaunch> PrepareSlices(const driver::Device& device, const LaunchFacts& facts,
                                       std::shared_ptr<const Slicing> slicing, const Options& options,
                                       Outcome& outcome);
  Variants& VariantsOf(const PreparedLaunch& launch);

  std::unique_ptr<Executable> sized_;
  BinaryCache cache_;
  Variants whole_;
  Slicer slicer_;
  std::atomic<const driver::Device*> ran_on_{nullptr};  ///< The latest; few machines have two.
  std::atomic<bool> has_warned_{false};
  RecentCache<KnownSlicing> slicings_{kKnownLaunches};
  RecentCache<KnownLaunch> sliced_launches_{kKnownLaunches};
  std::mutex mutex_;
  std::map<const Program*, Variants> slice_variants_;  ///< Of the programs that slices run.
};

}  // namespace kernlift::runtime
