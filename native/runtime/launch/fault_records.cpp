#include "native/runtime/launch/fault_records.h"

namespace kernlift::runtime {

DeviceFaultRecord::DeviceFaultRecord(DeviceContext& context, Queue& queue) {
  if (queue.clear_fault_records.empty()) {
    transfer_.device = UploadWhole(view_, transfer_.name, context, queue);
    return;
  }
  transfer_.device = std::move(queue.clear_fault_records.back());
  queue.clear_fault_records.pop_back();
}

PooledBuffer UploadWhole(HostBuffer& view, std::string_view name, DeviceContext& context, Queue& queue) {
  Transfer transfer{&view, context.pool().Acquire(view.BytesOf(view.length()), context.StorageFor(queue)),
                    name};
  queue.Upload(transfer, {0, view.length()});
  return transfer.device;
}

}  // namespace kernlift::runtime
