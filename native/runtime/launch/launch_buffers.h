#pragma once

#include <functional>
#include <list>
#include <span>
#include <vector>

#include "native/runtime/launch/request.h"
#include "translator/api/program.h"

namespace kernlift::runtime {

/// The device's side of one launch's buffers. It carries out their placements, and after a failure knows what
/// that has cost. Whatever takes a queue throws what the queue does.
class LaunchBuffers {
 public:
  /// A window of a buffer, on the device for one slice.
  struct SliceBuffer {
    SliceBuffer(size_t buffer, HostBuffer& whole, const Window& window)
        : buffer(buffer), view(whole, window) {}

    size_t buffer;
    WindowView view;
    Transfer transfer;
  };

  /// `uses` says what the whole launch does to each buffer, and must outlive this. `has_run` says whether the
  /// kernel has ever ended well on the device, and `may_be_outdated` whether a `ReadingOutdated` may end it.
  LaunchBuffers(const Binding& binding, const Request& request, DeviceContext& context,
                std::span<const BufferUse> uses, bool has_run, bool may_be_outdated);

  /// One for each buffer; empty for those that slices bring.
  std::span<const Transfer> transfers() const { return transfers_; }

  /// Puts a buffer on the device for the whole launch. `host` is the request's buffer, or a window of one
  /// that is not resident.
  void CopyIn(size_t buffer, HostBuffer& host, std::function<bool()> has_faulted, Queue& queue);
  /// The same for one slice, which does `use` to the window.
  void CopyIn(SliceBuffer& part, const BufferUse& use, std::function<bool()> has_faulted, Queue& queue);
  /// Downloads the log of what the items have printed, and waits for it. `CopyOut` leaves it out.
  void FetchLog(Queue& queue);
  /// Downloads the results of these parts, and if `is_last` of all else that is not resident.
  void CopyOut(std::list<SliceBuffer>& parts, bool is_last, Queue& queue);
  /// Call it before parts are dropped.
  void NoteDeliveries(const std::list<SliceBuffer>& parts);

  /// Whether any result may have reached Java.
  bool HasDelivered() const;

  /// After the kernel has run: notes which resident copies are now newer than Java's arrays.
  void KeepResults();
  /// The same where only some of the work items have run.
  void KeepPartialResults();
  /// Instead of that: makes the resident copies what they were. Needs: `Binding::may_restart`,
  /// `may_be_outdated` or an `AtomicConflict`.
  void DiscardResults(Queue& queue);
  /// After the kernel has started and the launch has failed: gives up the resident copies that the kernel may
  /// have changed, and names the arrays that are lost or spoiled. With `would_differ`, running the launch
  /// again need not store to the same elements.
  void AssessDamage(bool would_differ, Execution& failed);

 private:
  bool IsLog(size_t buffer) const {
    return binding_.buffers[buffer].source.kind == BufferSource::Kind::kPrintLog;
  }
  void Provide(Transfer& transfer, Placement::Lifetime lifetime, Queue& queue);
  void BindResident(size_t buffer, Residency& keeper, Queue& queue);

  struct State {
    Residency::Copy* copy = nullptr;  ///< Null unless the buffer is resident.
    PooledBuffer backup;              ///< Of the part of the copy that the launch may write.
    bool is_touched = false;          ///< Visits may have left results in Java's array.
  };

  const Binding& binding_;
  const Request& request_;
  DeviceContext& context_;
  std::span<const BufferUse> uses_;
  bool may_discard_;  ///< The launch may have to leave no trace.
  PlacementRules rules_;
  std::vector<Transfer> transfers_;
  std::vector<State> states_;
};

}  // namespace kernlift::runtime
