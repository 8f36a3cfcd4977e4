#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "native/runtime/base/outcome.h"
#include "native/runtime/memory/fingerprint.h"
#include "native/runtime/resident/residency.h"

namespace kernlift::runtime {

/// One array that `Resident` keeps on a device. It notices changes that Java makes without sending them.
/// Where two of these share a row, at most one has a copy. The methods need `mutex`.
class ResidentArray {
 public:
  /// A scratch array is Kernlift's own: its first contents do not matter, and the user's Java cannot see it.
  ResidentArray(const HostBuffer& array, bool scratch);

  /// Gives what a launch is to bind the array with.
  Residency& Provide(HostBuffer& array);
  /// Call it after that launch.
  void NoteUse(HostBuffer& array);
  bool IsElsewhere(const driver::Device& device) const { return residency_.IsElsewhere(device); }
  /// The device's copy, if there is one.
  Residency::Copy* copy() { return residency_.only_copy(); }
  /// The name of the array if it has results that were not fetched.
  const std::string* Unfetched();

  void Fetch(Outcome& outcome);
  /// Fetches, and frees the device's copy.
  void BringHome(Outcome& outcome);
  /// Has the next launch take Java's contents, in place of any results.
  void Send(const HostBuffer& array);
  /// As `BringHome`, because Java has changed some of the rows and is sending those. A loss goes to `loss`.
  void MakeWayForPart();
  /// As `BringHome`, for the last time. Adds a diagnostic if a change that Java made has not counted.
  void Close(Outcome& outcome);

  const std::unique_ptr<HostBuffer> host;
  const Span keys;  ///< As `HostBuffer::Keys`.
  const bool is_scratch;
  std::atomic<int> keepers{1};  ///< Raised under the register's lock, and lowered under `mutex`.
  std::atomic<int> host_accesses{0};
  std::mutex mutex;  ///< Several are locked in the register's order.
  /// A loss that was met on behalf of code that may know nothing of this array. It stands until a send.
  Outcome loss;

 private:
  /// Looks for Java's changes to what launches have used.
  void Inspect(Residency::Copy& copy);

  Residency residency_;
  Fingerprint fingerprint_;  ///< Of what Java's array held when the device's copy was last in step with it.
  /// What Java's array held where launches have filled it since. Java was free to change that beforehand, but
  /// a later change would be lost. The spans do not overlap, and the key is the end of each.
  std::map<int64_t, std::pair<Span, size_t>> filled_;
  std::string name_;             ///< Under which a launch last used it.
  bool is_unsent_ = false;       ///< Java has changed it, and may yet send it.
  bool is_overwritten_ = false;  ///< Results have replaced a change of Java's, which no send can bring back.
};

}  // namespace kernlift::runtime
