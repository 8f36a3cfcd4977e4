#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "native/runtime/base/outcome.h"
#include "native/runtime/compile/binary_cache.h"
#include "native/runtime/compile/build.h"
#include "native/runtime/queue/pacer.h"
#include "translator/api/program.h"
#include "translator/support/small_vector.h"

namespace kernlift::runtime {

/// The value of one of a kernel's parameters.
struct Argument {
  uint64_t bits = 0;  ///< A number's, or a buffer's own number.
  size_t bytes = 0;   ///< Of a number.
  const DeviceBuffer* buffer = nullptr;
};
using Arguments = SmallVector<Argument, 20>;

/// One variant of a program, built for one device.
struct Variant {
  /// Sets the kernel's arguments, and gives the lock that keeps other threads from changing them. Throws
  /// `cl::Error`.
  std::unique_lock<std::mutex> Bind(const Arguments& values);
  /// Builds it, unless that has been done or has failed for good. Adds times, and for a new build its source
  /// and remarks, to `outcome`. Needs: the thread's own stack.
  Result<> Build(const Program& program, const LaunchPlan& plan, const Options& options,
                 const BinaryCache& cache, Outcome& outcome);
  /// While the result exists, a wait of some seconds is logged as this variant's build.
  std::shared_ptr<void> WatchBuild() const;
  /// Why it allows no larger groups, where that is not the driver's own limit. It continues a sentence.
  std::string LimitOfStack() const;

  std::shared_ptr<DeviceContext> context;
  /// It passes to the build that replaces this one after a reset.
  std::shared_ptr<Speed> speed = std::make_shared<Speed>();
  /// Whether it is built, and has no `failure`.
  std::atomic<bool> is_ready = false;
  Source source;
  std::string build_notice;
  std::optional<BuiltKernel> kernel;
  /// Guards the build, and afterwards the kernel's arguments. A feeder takes it for each launch, so it lies
  /// apart from what the thread that prepares launches reads.
  alignas(128) std::mutex mutex;
  /// What each of its arguments is set to: a scalar's bits, or a buffer's number.
  std::vector<std::optional<uint64_t>> arguments;
  Diagnostics failure;  ///< Why it will never be used.
  /// Guards what follows.
  std::mutex history_mutex;
  /// The sizes of group that it has run with, each with the bits that the range's largest size takes.
  std::set<std::pair<std::array<size_t, 3>, size_t>> launched;
  /// The plans and classes of size for which the cache has no winner of a race.
  std::set<std::string> unraced;
};

/// A plan with its variant, and those of its producers. A launch gets one only once they are all built and
/// allow their groups.
struct Prepared {
  /// As `Variant::Build`, for all of them.
  Result<> Build(const Program& program, const Options& options, const BinaryCache& cache,
                 Outcome& outcome) const;
  /// Whether all its variants are built.
  bool IsReady() const;
  /// Itself or a producer, if that needs larger groups than its built variant allows. Otherwise null.
  const Prepared* FindOversized() const;
  /// Whether the variant has run at the plan's sizes, so that the driver has nothing left to compile.
  bool HasRun() const;
  void NoteRun() const;
  bool IsRetired() const { return variant->context->IsRetired(); }

  LaunchPlan plan;
  std::shared_ptr<Variant> variant;
  std::vector<Prepared> producers;
  /// If set, the launch has the device to itself, and reports how long each pass took.
  std::function<void(Seconds)> report_time;
  /// Spares most launches the look into the variant's sizes.
  std::shared_ptr<std::atomic<bool>> is_known_to_have_run = std::make_shared<std::atomic<bool>>();
};

Diagnostics OnDevice(Diagnostics diagnostics, const driver::Device& device);

}  // namespace kernlift::runtime
