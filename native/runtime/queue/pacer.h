#pragma once

#include <atomic>
#include <chrono>
#include <limits>
#include <optional>

#include "native/runtime/queue/queue.h"
#include "translator/types/launch.h"

/// A device runs one command to its end. So a long pass is cut into parts of whole groups, which OpenCL may
/// run in any order anyway. Between two parts another thread's launch gets its turn, and a watchdog sees
/// progress.
namespace kernlift::runtime {

using Seconds = std::chrono::duration<double>;

/// What launches have taught about the speed of one variant on one device. Safe to share between threads.
class Speed {
 public:
  /// For one of `Effort`'s steps; nothing before the first measurement.
  std::optional<Seconds> StepTime() const;
  void Note(double steps, Seconds time);

  /// Notes that the device was reset while it ran this plan. `was_hopeless` says that no smaller part exists.
  void NoteReset(const LaunchPlan& plan, bool was_hopeless);
  bool HasCausedReset() const { return has_caused_reset_; }
  /// Whether running the plan must be expected to reset the device again.
  bool WouldReset(const LaunchPlan& plan) const;

 private:
  std::atomic<double> step_seconds_ = 0;
  std::atomic<bool> has_caused_reset_ = false;
  std::atomic<double> fatal_item_steps_ = std::numeric_limits<double>::infinity();
};

/// Who minds if a command runs long.
struct Contention {
  bool has_watchdog = false;
  bool has_other_threads = false;
};

/// Gives the parts of one pass, each sized by how long the one before took.
class Pacer {
 public:
  /// `plan` must outlive this.
  Pacer(const LaunchPlan& plan, const Target& device, const Speed& speed, Contention contention);

  /// Whether the pass is to run in parts at all.
  bool ShouldCut() const { return wanted_ < groups_; }
  bool IsCut() const { return given_ > 0; }
  /// Whether the last part, or else the whole pass, could not have been smaller.
  bool IsSmallest() const { return (IsCut() ? last_ : groups_) <= fill_; }

  double ShareGiven() const { return static_cast<double>(given_) / static_cast<double>(groups_); }

  /// Nothing once all groups have been given.
  std::optional<WorkRange> Next();
  /// Says how long the last part took.
  void Note(Seconds time);

 private:
  void Want(double groups);

  const LaunchPlan& plan_;
  Seconds aim_;
  uint64_t groups_;
  uint64_t fill_;  ///< The groups that it takes to keep the device busy.
  uint64_t wanted_;
  uint64_t given_ = 0;
  uint64_t last_ = 0;
};

}  // namespace kernlift::runtime
