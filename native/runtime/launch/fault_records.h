#pragma once

#include "native/runtime/queue/device_context.h"
#include "translator/types/fault.h"

namespace kernlift::runtime {

/// A fault record on the device, with room for its contents on the host.
class DeviceFaultRecord {
 public:
  /// A record that no work item has claimed. Throws `cl::Error`.
  DeviceFaultRecord(DeviceContext& context, Queue& queue);
  DeviceFaultRecord(const DeviceFaultRecord&) = delete;
  DeviceFaultRecord& operator=(const DeviceFaultRecord&) = delete;

  const PooledBuffer& buffer() const { return transfer_.device; }
  /// As far as the queue has delivered them.
  const FaultRecord& contents() const { return contents_; }

  void Download(Queue& queue) { queue.Download(transfer_, {0, view_.length()}); }
  /// Leaves the buffer to a later launch. Needs: it is known to be unclaimed.
  void Recycle(Queue& queue) { queue.clear_fault_records.push_back(std::move(transfer_.device)); }

 private:
  FaultRecord contents_{};
  MemoryView view_{&contents_, 1, sizeof contents_};
  Transfer transfer_{.host = &view_, .name = "fault record"};
};

/// A new buffer with the view's contents. Throws `cl::Error`.
PooledBuffer UploadWhole(HostBuffer& view, std::string_view name, DeviceContext& context, Queue& queue);

}  // namespace kernlift::runtime
