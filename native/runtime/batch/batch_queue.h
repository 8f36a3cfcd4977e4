#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "native/driver/signal_guard.h"
#include "native/runtime/batch/fault_chain.h"
#include "native/runtime/batch/held_arrays.h"
#include "native/runtime/batch/resident_changes.h"
#include "native/runtime/compile/executable.h"
#include "native/runtime/launch/resident_arrays.h"
#include "translator/support/small_vector.h"

namespace kernlift::runtime {

/// The device's side of a batch: launches that are queued without a wait, and the arrays that stay between
/// them. It works as a transaction. Java's arrays change only in `Commit`, so after a failure the batch can
/// start again from the first launch that followed the last one. For one thread at a time.
///
/// Whatever may wait throws `QueuedFault`, after which the queue can `Resume`, or `cl::Error`, after
/// which only `Fail` may follow.
class BatchQueue {
 public:
  /// Where the newest value of an element is. Java's `BatchQueue.Whereabouts` describes each.
  enum class Whereabouts : uint8_t { kAbsent, kCopy, kResult, kRowOfCopy, kRowOfResults };

  /// What a fused launch must be proved to do. Java's `BatchQueue.Proof` describes each.
  enum class Proof : uint8_t { kNone, kNoFault, kIndependence };

  explicit BatchQueue(const driver::Device& device) : device_(device) {}

  /// What the batch knows of a launch.
  struct Role {
    bool IsScratch(size_t buffer) const { return std::ranges::count(scratch, buffer) > 0; }

    Proof proof = Proof::kNone;
    /// The buffers that only take results for the batch itself, so that their old contents do not matter.
    SmallVector<size_t, 2> scratch;
  };

  /// Queues one pass, or leaves the device's arrays as they were and has `outcome` refuse it.
  void Enqueue(Executable& executable, Request& request, const Ticket& ticket, const Role& role,
               Outcome& outcome);
  /// Waits for all that is queued.
  void Wait();
  /// Call it after catching a `QueuedFault`.
  void Resume(const QueuedFault& fault) { residents_.ForgetLaunchesAfter(fault.ticket.number); }
  /// Whether a queued launch may have faulted.
  bool MayHaveFault() const { return !faults_.empty(); }

  uint64_t bytes() const { return arrays_.bytes(); }

  Whereabouts Locate(const HostBuffer& array, int64_t index);
  /// Waits, and copies an element that is a `kResult` into an array of one element.
  void Fetch(const HostBuffer& array, int64_t index, HostBuffer& one);
  /// Says that Java is about to store an element that is a `kCopy` or `kResult`.
  void Forget(const HostBuffer& array, int64_t index);
  /// Frees the device's copy of an array, with any results. Needs: no queued launch may have faulted.
  void Drop(const HostBuffer& array) { arrays_.Drop(array); }

  /// Waits, and brings the results home. The copies stay.
  void Commit();
  /// Frees the copies. Needs: no launch since the last commit.
  void Release() { arrays_ = {}; }
  /// Gives up all since the last commit, and says why and what was lost. The queue is of no more use.
  void Fail(const cl::Error& error, Outcome& outcome);
  /// The same where the caller has the reason.
  void Abandon(Outcome& outcome);

 private:
  class Launch;

  void PlanAndEnqueue(Executable& sized, const Request& request, const Ticket& ticket, const Role& role,
                      const ResidentLock& lock, Outcome& outcome);
  void Open(const std::shared_ptr<DeviceContext>& context, QueueMode mode);
  bool IsBacklogFull() const;

  const driver::Device& device_;
  std::shared_ptr<DeviceContext> context_;
  HeldArrays arrays_;
  ResidentChanges residents_;
  FaultChain faults_;
  std::list<Transfer> downloads_;
  bool has_failed_ = false;  ///< A wait has.

  // Since the last wait.
  std::chrono::steady_clock::time_point first_queued_;
  size_t launches_ = 0;
  double seconds_ = 0;  ///< Estimated.
  /// Held while a driver may be compiling for one of `first_runs_`.
  std::optional<driver::SignalGuard> guard_;
  std::vector<std::shared_ptr<const Prepared>> first_runs_;

  /// Last, so that the device is waited for before the rest goes.
  DeviceContext::QueueLease queue_;
};

}  // namespace kernlift::runtime
