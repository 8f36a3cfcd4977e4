#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "native/runtime/base/outcome.h"
#include "native/runtime/launch/request.h"

/// The arrays that `Resident` keeps on devices, for every kernel and thread of the process. An array is known
/// by its identity; a nested one by its rows, in order. Any thread may call anything here.
namespace kernlift::runtime {

class ResidentArray;

/// Starts to keep an array, or counts one more keeper. Nothing is copied yet. A scratch array is Kernlift's
/// own: its first contents do not matter, and the user's Java cannot see it.
std::shared_ptr<ResidentArray> Keep(const HostBuffer& array, bool is_scratch);
/// Fetches any results but a scratch array's, and counts one keeper less. The last frees the copy, and
/// adds a diagnostic if Java has changed the array without sending it. The results of a block that was
/// dropped do not replace Java's changes.
void Release(ResidentArray& kept, bool is_dropped, Outcome& outcome);
/// Opens a block that reaches many arrays. Whatever array or table of them a launch uses is kept from then
/// on, in the form in which the launch has it. `HostBuffer::ReachingBlock` gives the number.
void OpenBlock(int64_t number);
/// Releases what has been kept for it.
void CloseBlock(int64_t number, bool is_dropped, Outcome& outcome);
/// Downloads the results that any part of the array has on a device.
void FetchResident(const HostBuffer& array, Outcome& outcome);
/// Adds a diagnostic for each part of the array that has results on a device.
void FindUnfetched(const HostBuffer& array, Outcome& outcome);
/// Has the next launch take the host's contents, in place of any results on a device.
void SendResident(HostBuffer& array);
/// Says that a batch's serial code may be about to change the array.
void ExpectChange(const HostBuffer& array);

/// Whether any part of the array is kept.
bool IsResident(const HostBuffer& array);

/// For a request that is only explained: gives each buffer that is a kept array this keeper.
void SupposeResident(Request& request, Residency& keeper);
/// As `Residency::ExpectedRangeOf`, outside a launch. Nothing unless the array is kept here, or `stays` on
/// the device in another way.
std::optional<IntRange> ExpectedRangeOfResident(HostBuffer& array, bool stays);

/// While it exists, the arrays that were kept at its start are at home, and launches copy them like any
/// other.
class HostAccess {
 public:
  /// Brings them home, which may end `outcome` in a loss. Each later use of such an array then reports it
  /// too. It also reports the losses of dropped blocks. Those for which `is_wanted` is false stay where they
  /// are.
  HostAccess(Outcome& outcome, const std::function<bool(const HostBuffer& kept)>& is_wanted);
  ~HostAccess();
  HostAccess(const HostAccess&) = delete;
  HostAccess& operator=(const HostAccess&) = delete;

 private:
  std::vector<std::shared_ptr<ResidentArray>> arrays_;
};

/// Gives one launch the sole use of the kept arrays among its buffers, for as long as it exists.
class ResidentLock {
 public:
  /// Fills `request.kept`. Copies that cannot serve this launch on this device go home, which may end
  /// `outcome` in a loss.
  ResidentLock(Request& request, const driver::Device& device, Outcome& outcome);
  bool empty() const { return shares_.empty(); }
  /// Looks at a little of each array, and notes if the launch is missing a change of Java's. It is meant for
  /// the time while the device works.
  void Sample(const Request& request, std::span<const BufferUse> uses);
  /// A missed change is for `close` to throw, but nobody will close a block that was dropped. After the first
  /// such change, this runs the collector to find those blocks, and ends `outcome` in a loss for them.
  void ReportIfDropped(const Request& request, const std::function<void()>& collect, Outcome& outcome) const;
  /// Call it after the launch.
  void NoteUse(const Request& request) const;
  /// Whether each buffer that has any part of a kept array stays on the device.
  bool ServesAll(const Request& request) const;
  /// The kept array that a buffer is, or null.
  std::shared_ptr<ResidentArray> ArrayOf(size_t buffer) const;

 private:
  struct Share {
    std::shared_ptr<ResidentArray> array;
    std::optional<size_t> user;  ///< The buffer that is exactly this array.
    std::unique_lock<std::mutex> lock;
  };

  void FindShares(Request& request);

  std::vector<Share> shares_;
  std::vector<size_t> missed_;  ///< The buffers in which `Sample` has found the first missed change.
};

}  // namespace kernlift::runtime
