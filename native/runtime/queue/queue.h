#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "native/driver/device.h"
#include "native/runtime/base/outcome.h"
#include "native/runtime/memory/transfer.h"
#include "native/runtime/queue/fence.h"
#include "native/runtime/queue/mappings.h"
#include "native/runtime/queue/poller.h"
#include "translator/types/launch.h"

namespace kernlift::runtime {

enum class QueueMode : uint8_t {
  kCopies,    ///< Data passes through pinned memory, by the driver's copies.
  kShared,    ///< The host reads and writes the storage of shared buffers itself.
  kProfiled,  ///< As `kCopies`, and every command is timed.
};

/// The work items of one command: all of a pass, or a box of whole groups in it.
struct WorkRange {
  static WorkRange Of(const LaunchPlan& plan) { return {plan.dimensions, plan.local, plan.global}; }

  int dimensions = 1;
  std::array<size_t, 3> local{1, 1, 1};
  std::array<size_t, 3> global{1, 1, 1};
  std::array<size_t, 3> offset{};
};

/// An in-order command queue with pinned staging memory, for one thread at a time. Commands do not block: a
/// launch whose data fits the staging memory waits once, in `Finish`, and touches the host's data only after
/// every command has succeeded. Larger data goes round the staging memory in chunks, the host working on one
/// while the device works on another. Results reach the host in the order in which they were asked for. A
/// transfer must stay where it is until its queue has finished or been abandoned. Everything but `Abandon`
/// throws `cl::Error`, and what the host's side of a transfer throws.
class Queue {
 public:
  /// The pass that was queued last, among those that take turns.
  using Order = std::optional<cl::Event>;

  Queue(const cl::Context& context, const driver::Device& device, QueueMode mode);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  QueueMode mode() const { return mode_; }
  /// Lets other threads wait for its commands. Needs: `StartFeeder` is not called while the fence is in use.
  std::shared_ptr<Fence> NewFence() const { return std::make_shared<Fence>(queue_, feeder_); }
  /// Gives it a `Feeder`, where the driver takes so long over a launch that this pays.
  void StartFeeder();
  bool HasFeeder() const { return feeder_ != nullptr; }

  /// Reads the host's data before it returns. Needs: no unfinished kernel that uses the buffer.
  void Upload(Transfer& transfer, Span span);
  /// The same for any buffer. Kernels that are already queued still see its old contents.
  void UploadInOrder(Transfer& transfer, Span span);
  /// Has the transfer deliver the results by the end of `Finish`.
  void Download(Transfer& transfer, Span span) { Fetch(transfer, span, false); }
  /// The same, but the transfer only verifies them.
  void Verify(Transfer& transfer, Span span) { Fetch(transfer, span, true); }
  /// Calls `check` once the kernels have ended, before any result is delivered. It may throw.
  void CheckBeforeDelivery(std::function<void()> check) {
    check_ = std::move(check);
    is_busy_ = true;
  }
  /// Copies bytes from one buffer of the device to another.
  void CopyOnDevice(const PooledBuffer& from, size_t from_offset, const PooledBuffer& to, size_t to_offset,
                    size_t bytes);
  /// For a buffer that is laid over the host's data: has the device's stores show there by the end of
  /// `Finish`.
  void Reveal(Transfer& transfer, Span span);
  /// Keeps a buffer from being freed or reused while queued commands may touch it.
  void Use(const PooledBuffer& buffer);
  /// Queues work items of a kernel whose arguments are set. Commands with the same `order` run one after
  /// another, whichever queues they are on, provided that each queue is flushed.
  void Enqueue(const cl::Kernel& kernel, const WorkRange& range, Order* order = nullptr);
  /// Has the feeder do the same, while it holds what `bind` gives. If it fails, so does the next wait.
  template <typename Bind>
  void EnqueueByFeeder(const cl::Kernel& kernel, const WorkRange& range, Bind bind) {
    is_busy_ = has_commands_ = true;
    feeder_->Post([this, &kernel, range, bind = std::move(bind)] {
      const auto bound = bind();
      CallDriver(kernel, range, nullptr, nullptr);
    });
  }
  /// Waits until the feeder has given the driver all its commands.
  void Drain() const {
    if (feeder_) feeder_->Drain();
  }
  /// Has the device start on what is queued.
  void Flush();
  /// Waits for the queue and lets go of its buffers, but does not touch the host's data.
  void Wait();
  void Finish();

  /// Drops the undelivered downloads, and waits for the queue if it can. If not, the queue stays busy, and is
  /// of no use until `Finish` succeeds.
  void Abandon() noexcept;
  bool IsBusy() const { return is_busy_; }

  /// The finished commands since the last call.
  std::vector<Event> TakeEvents();

  /// Zeroed fault records that earlier launches left unclaimed.
  std::vector<PooledBuffer> clear_fault_records;
  /// The buffers through which the kernels of one launch hand values on. Since commands run in order, the
  /// launches that are queued together can all use the same. `Wait` lets go of them.
  std::vector<PooledBuffer> intermediates;

 private:
  struct Slot {
    cl::Buffer buffer;
    std::byte* memory = nullptr;
    /// The command that filled the slot. Events are destroyed, never assigned to: an assignment whose release
    /// fails would leave the old handle to be released again.
    std::optional<cl::Event> last_use;
  };
  struct Delivery {
    Transfer* transfer;
    Span span;
    const std::byte* from;
    const Slot* slot;  ///< Null for shared storage.
    bool only_verifies;
  };
  struct Chunk {
    Span span;
    std::byte* memory;
  };

  void CallDriver(const cl::Kernel& kernel, const WorkRange& range, const cl_event* before,
                  cl_event* event) const;
  std::byte* SharedStorage(const Transfer& transfer, Span span) const;
  std::byte* Map(const Transfer& transfer, Span span, bool for_writing);
  void Fetch(Transfer& transfer, Span span, bool only_verifies);
  /// Staging memory for as much of the start of `span` as suits.
  Chunk Stage(const HostBuffer& host, Span span);
  void MoveToNextSlot();
  /// Calls `enqueue` with the place for the event of a copy of the last chunk, or null if none is needed.
  template <typename Command>
  void Copy(Event::Kind kind, std::string_view label, Command enqueue);
  void CheckPasses();
  void ReadTimes();
  /// Hands over the oldest deliveries.
  void Deliver(size_t count);

  cl::Context context_;
  cl::CommandQueue queue_;
  QueueMode mode_;
  bool needs_events_;
  bool needs_mappings_;
  Mappings mappings_{queue_};
  Poller poller_;
  std::shared_ptr<Feeder> feeder_;
  size_t slot_bytes_;
  std::array<Slot, 4> slots_;
  size_t slot_ = 0;
  size_t used_bytes_ = 0;
  bool is_busy_ = false;
  bool has_commands_ = false;
  std::vector<Delivery> deliveries_;
  std::function<void()> check_;
  std::vector<PooledBuffer> in_use_;
  std::vector<cl::Event> passes_;
  std::optional<cl::Event> last_copy_;  ///< Only if the queue needs events.
  std::vector<std::pair<Event, cl::Event>> timed_;
  std::vector<Event> events_;
};

}  // namespace kernlift::runtime
