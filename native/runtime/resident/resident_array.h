#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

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
  /// Looks at a little of what that launch is sure to read, for a change that Java has not sent.
  bool SampleHasChanged(HostBuffer& array, const BufferUse& use);
  /// Whether a batch is to do so in this stretch between two commits. A batch's time is the host's, so it
  /// looks at most once, and seldom at an array that Java seems to leave alone.
  bool IsSampleDue(uint64_t stretch);
  /// Says that Java uses the array.
  void ExpectChange() {
    sampled_in_ = 0;
    is_used_by_java_ = true;
  }
  /// Says that a launch has run in spite of such a change. Gives whether that is the first harm done.
  bool NoteMissedChange();
  /// Call it after that launch.
  void NoteUse(HostBuffer& array);
  bool IsElsewhere(const driver::Device& device) const { return residency_.IsElsewhere(device); }
  std::optional<IntRange> ExpectedRangeOf(HostBuffer& array) { return residency_.ExpectedRangeOf(array); }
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
  /// As `BringHome`, at a moment that Java's code did not choose. So Java's changes stay.
  void Rescue(Outcome& outcome);
  /// As `Rescue` and `Close`. Nobody is there to be told of certain harm, so that becomes an unclaimed loss.
  void Abandon(Outcome& outcome);

  const std::unique_ptr<HostBuffer> host;
  const Span keys;  ///< As `HostBuffer::Keys`.
  const bool is_scratch;
  std::atomic<int> keepers{1};  ///< Raised under the register's lock, and lowered under `mutex`.
  std::atomic<int> host_accesses{0};
  std::mutex mutex;  ///< Several are locked in the register's order.
  /// A loss that was met on behalf of code that may know nothing of this array. It stands until a send.
  Outcome loss;
  /// The loss is of a block that was dropped. It also stands only until a launch or a block has thrown it.
  std::atomic<bool> is_loss_unclaimed{false};

 private:
  /// What a change of Java's has done that no send can mend.
  enum class Harm : uint8_t { kNone, kMissedByLaunch, kOverwritten, kResultsDropped };

  bool CanInspect() const { return !is_scratch && !host->IsGone() && host->BarredNow() == Barred::kNo; }
  const char* DescribeChange() const;
  /// Looks for Java's changes to what launches have used or written.
  void Inspect(Residency::Copy& copy);

  Residency residency_;
  uint64_t sampled_in_ = 0;  ///< The last stretch that asked; 0 if Java may have changed it since.
  uint32_t stretches_ = 0;
  bool is_used_by_java_ = false;
  /// Of what Java's array held when it was uploaded or fetched, or when a launch filled that part of it. Java
  /// was free to change such a part beforehand, but a later change would be lost.
  Fingerprint fingerprint_;
  std::string name_;        ///< Under which a launch last used it.
  bool is_unsent_ = false;  ///< Java has changed it, and may yet send it.
  Harm harm_ = Harm::kNone;
};

}  // namespace kernlift::runtime
