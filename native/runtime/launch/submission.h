#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "native/runtime/compile/variants.h"
#include "native/runtime/launch/fault_records.h"
#include "native/runtime/queue/pacer.h"
#include "native/runtime/queue/queue.h"

namespace kernlift::runtime {

/// Passes of one prepared variant, and of its producers, on one queue: its arguments and its fault. It must
/// stay where it is until that queue has finished or been abandoned. Throws `cl::Error`.
class Submission {
 public:
  /// The device's side of each of the program's buffers.
  using Buffers = std::span<const PooledBuffer* const>;

  /// `scalars` must outlive this.
  Submission(const Binding& binding, const Prepared& prepared, const std::vector<uint64_t>& scalars,
             Contention contention);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  /// Uploads what the variant takes besides the program's buffers.
  void Open(Queue& queue);
  /// The same for one pass whose fault records are the caller's. Either may be null if the variant does not
  /// take it.
  void Open(Queue& queue, PooledBuffer own_record, PooledBuffer earlier_record);
  /// Lets the queue's feeder make the launches for which the driver has no reason to refuse.
  void AllowFeeder();
  /// Has it call `progress` after each part of a pass that is cut, with the share that is done.
  void ReportProgress(const std::function<void(double share)>& progress);
  /// Queues the passes, and the download of their fault. A long pass is cut into parts, which are waited for.
  /// See `Queue::Enqueue` for `order`.
  void Enqueue(Queue& queue, Buffers buffers, Span passes, Queue::Order* order);
  /// Needs: the queue has finished. Notes the variant's speed, and leaves clean fault records to the queue's
  /// next launch.
  std::optional<FaultRecord> Close(Queue& queue);
  /// Keeps the variant from doing again what has just made the device reset.
  void NoteReset() const;

  bool has_started() const;
  std::chrono::steady_clock::time_point start() const { return start_; }
  /// Since the device was last seen to have finished something.
  Seconds RunningTime() const;
  /// False where only the host can keep the pass after a fault from running.
  bool CanQueuePasses() const { return !record_buffers_[0] || record_buffers_[1]; }
  /// Whether a pass is to be cut into parts.
  bool WillCut() const {
    return NewPacer().ShouldCut() || std::ranges::any_of(producers_, &Submission::WillCut);
  }
  /// As far as the queue has delivered it.
  std::optional<FaultRecord> fault() const;

 private:
  using Clock = std::chrono::steady_clock;

  Pacer NewPacer() const {
    return {prepared_.plan, variant_.context->device().target, *variant_.speed, contention_};
  }
  /// Takes the buffers for its producers' outputs, from the queue's `next` on.
  void TakeOutputs(Queue& queue, size_t& next);
  void EnqueuePasses(Queue& queue, Buffers buffers, Span passes, Queue::Order* order, Clock::time_point now);
  void EnqueueOwn(Queue& queue, Buffers buffers, Span passes, Queue::Order* order);
  void NoteSpeed(int64_t passes, Seconds time) const;
  void EnqueueInParts(Queue& queue, Buffers buffers, int32_t pass, Queue::Order* order);
  void EnqueueRange(Queue& queue, Buffers buffers, Span passes, const WorkRange& range, Queue::Order* order);
  Argument ArgumentFor(Parameter parameter, Buffers buffers, int32_t pass, const WorkRange& range,
                       Queue& queue) const;

  const Binding& binding_;
  const Prepared& prepared_;
  Variant& variant_;
  const std::vector<uint64_t>& scalars_;
  Contention contention_;
  std::optional<Pacer> pacer_;
  std::function<void(double)> progress_;
  PooledBuffer spilled_scalars_;
  std::list<Submission> producers_;
  std::vector<PooledBuffer> outputs_;  ///< Of a producer.
  /// With two, passes take turns, and each looks at the other's.
  std::array<std::optional<DeviceFaultRecord>, 2> records_;
  size_t record_count_ = 0;
  /// For a `kFault` and a `kEarlierFault` in the first pass.
  std::array<PooledBuffer, 2> record_buffers_;
  bool may_use_feeder_ = false;
  bool has_started_ = false;
  int64_t passes_ = 0;
  Clock::time_point start_;
  Clock::time_point last_progress_;
};

}  // namespace kernlift::runtime
