#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "native/runtime/request.h"
#include "translator/api/program.h"

namespace kernlift::runtime {

/// A device buffer for the host's, with what a launch of this use needs of it on its way there.
Transfer Provide(HostBuffer& host, std::string_view name, const BufferUse& use, DeviceContext& context,
                 Lane& lane);

/// The buffers that are on the device from the start of a launch to its end, or beyond it.
class Holdings {
 public:
  /// `uses` has one for each buffer, and must outlive this. See `LendForLaunch` for `has_run`.
  Holdings(const Binding& binding, const Request& request, DeviceContext& context,
           std::span<const BufferUse> uses, bool has_run);

  /// One for each buffer; empty for those that were not copied in.
  std::span<const Transfer> transfers() const { return transfers_; }

  /// `host` is the request's buffer, or a window of one that has no keeper.
  void CopyIn(size_t buffer, HostBuffer& host, Lane& lane);
  /// Downloads the results that nothing keeps on the device.
  void CopyOut(Lane& lane);
  void NoteResidentResults();
  /// Notes that results may have reached the host's side of a buffer by another way than `CopyOut`.
  void NoteTouched(size_t buffer) { touched_.insert(buffer); }
  /// After a kernel has started and the device has failed: gives up the resident copies that the kernel may
  /// have changed, and names the arrays that are lost or spoiled.
  void AssessDamage(Execution& failed);

 private:
  bool TryToLend(size_t buffer, HostBuffer& host, const Lane& lane);

  const Binding& binding_;
  const Request& request_;
  DeviceContext& context_;
  std::span<const BufferUse> uses_;
  bool has_run_;
  std::map<size_t, std::shared_ptr<std::byte>> loans_;  ///< By buffer.
  std::set<size_t> touched_;
  std::vector<Transfer> transfers_;
  std::vector<Residency::Copy*> copies_;  ///< Null for a buffer that lasts for this launch only.
};

}  // namespace kernlift::runtime
