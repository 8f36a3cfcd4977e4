#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "native/runtime/variants.h"
#include "translator/partition/slicing.h"

namespace kernlift::runtime {

/// Everything that one launch runs, built.
struct Route {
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
  Result<Route> Prepare(const driver::Device& device, const LaunchFacts& facts,
                        std::shared_ptr<const Slicing> slicing, const Options& options, Outcome& outcome);

  /// For a device that shares the host's memory, whether a launch of any size has ended well on it.
  bool HasRunOn(const driver::Device& device) const { return ran_on_ == &device; }
  void NoteRunOn(const driver::Device& device) {
    if (device.has_unified_memory && !HasRunOn(device)) ran_on_ = &device;
  }

  /// The program's warnings the first time that they are asked for, and none after that.
  Diagnostics TakeWarnings() {
    const Diagnostics& warnings = program().binding().warnings;
    return warnings.empty() || has_warned_.exchange(true) ? Diagnostics() : warnings;
  }

  /// Keeps later launches from the tuned variants of a route that failed to run.
  void Reject(const Route& route, const Diagnostics& reasons);

 private:
  struct Recent {
    const driver::Device* device;
    Options options;
    Route route;
  };

  Result<Route> PrepareSlices(const driver::Device& device, const LaunchFacts& facts,
                              std::shared_ptr<const Slicing> slicing, const Options& options,
                              Outcome& outcome);
  Variants& VariantsOf(const Route& route);

  std::unique_ptr<Executable> sized_;
  BinaryCache cache_;
  Variants whole_;
  Slicer slicer_;
  std::atomic<const driver::Device*> ran_on_{nullptr};  ///< The latest; few machines have two.
  std::atomic<bool> has_warned_{false};
  std::mutex mutex_;
  std::map<const Program*, Variants> cut_;  ///< Of the programs that slices run.
  std::deque<Recent> recent_;               ///< Of those with slices, the newest first.
};

}  // namespace kernlift::runtime
