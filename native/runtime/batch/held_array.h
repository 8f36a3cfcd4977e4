#pragma once

#include <list>
#include <memory>
#include <string>

#include "native/runtime/queue/device_context.h"
#include "translator/types/span_set.h"

namespace kernlift::runtime {

/// An array, or a table of rows, that a batch keeps on the device. It knows for each element which side has
/// the newest value. Java's array does not change until the results are downloaded, so it is what another
/// device starts from if this one fails. Whatever takes a queue throws what the queue does.
class HeldArray {
 public:
  HeldArray(const HostBuffer& array, std::string name, DeviceContext& context, const Queue& queue);

  const HostBuffer& host() const { return *host_; }
  const std::string& name() const { return name_; }
  const PooledBuffer& device() const { return device_; }
  bool HasResults() const { return !stored_.empty() || !twinned_.empty(); }
  bool HasResultsIn(Span span) const { return stored_.Meets(span) || twinned_.Meets(span); }
  bool HasAtomics() const { return !whole_.atomics.empty(); }

  /// Whether a launch's atomic updates can wait for the download, and then be merged with those of other
  /// threads. `held` is null for an array that is not held yet.
  static bool CanMerge(const HeldArray* held, const BufferUse& use);

  /// Uploads what a launch needs and the device lacks. The transfer comes with the launch's view of this
  /// array, and gets the device's buffer. With `is_filled`, the launch is sure to store all of `use.written`.
  void Provide(Transfer& transfer, const BufferUse& use, bool is_filled, Queue& queue);
  /// Notes that such a launch has been queued.
  void NoteLaunch(const BufferUse& use, bool is_filled);
  /// Notes that Java has the newest value of these elements.
  void Forget(Span span);

  /// Queues the download of the results. The transfers must stay until the queue has finished.
  void Download(std::list<Transfer>& transfers, Queue& queue);
  /// Notes that they have arrived.
  void NoteDownload();

 private:
  void Upload(Transfer& transfer, Span span, Queue& queue);

  std::unique_ptr<HostBuffer> host_;
  std::string name_;
  DeviceContext& context_;
  PooledBuffer device_;
  PooledBuffer twin_;     ///< As long as the array. Only `twinned_` is in use.
  BufferUse whole_;       ///< Tells a transfer that, and how atomic updates are merged.
  SpanSet valid_;         ///< Where the device has the newest values.
  SpanSet stored_;        ///< Where launches have certainly stored.
  SpanSet twinned_;       ///< Where they may have.
  bool is_used_ = false;  ///< By a launch.
};

}  // namespace kernlift::runtime
