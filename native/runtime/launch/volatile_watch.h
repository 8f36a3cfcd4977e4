#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "native/runtime/launch/request.h"
#include "native/runtime/memory/fingerprint.h"
#include "translator/types/binding.h"

namespace kernlift::runtime {

/// Another thread has changed what a launch took from Java. The launch has left no trace, and is to read its
/// kernel again.
struct ReadingOutdated {};

/// Keeps Java's order between one launch and the threads that change the volatile fields and atomics which it
/// reads. The passes that one `Execute` runs are as good as one step, at a moment when all of those had the
/// values that it took.
class VolatileWatch {
 public:
  /// The arguments must outlive it. `slicing` is null for a launch without slices.
  VolatileWatch(const Binding& binding, const Request& request, std::span<const BufferUse> uses,
                const Slicing* slicing);

  /// Call it before anything is uploaded. `will_poll` says whether `Poll` may follow.
  void Start(bool will_poll);
  /// Call it once the flags are uploaded. A flag may announce a field that was read before it, so this reads
  /// the kernel's objects again. Throws `ReadingOutdated`.
  void ConfirmStart() const;

  /// Call it once all is uploaded.
  void NoteUpload();
  /// Call it between passes. It says whether the next should start as a new launch, since another thread has
  /// changed a value. The longer the upload and the looks take, the more rarely it looks.
  bool ShouldPause();

  /// Whether `Poll` may throw.
  bool Polls() const;
  /// Call it while the launch runs. If much is still to do, and a thread may have signalled that it need not
  /// be done, throws `ReadingOutdated`.
  void Poll(double share_done);

  /// Whether `ConfirmEnd` may throw.
  bool ChecksEnd() const { return reads_late_; }
  /// Call it once the work items have ended, before their updates reach Java. What they read late must still
  /// hold then, or a thread that has changed it and found no update would have been missed too. Throws
  /// `AtomicConflict`, or `ReadingOutdated` if it `can_start_again`.
  void ConfirmEnd(bool can_start_again) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Buffer {
    size_t index = 0;
    Window read;
    bool is_read_late = false;
    Fingerprint contents;  ///< Of what is read and no more, since other threads may use the rest.
  };

  bool IsWatching() const;
  bool FollowsPasses() const { return (IsWatching() || !updated_.empty()) && request_.facts.passes > 1; }
  /// Whether the launch would take other values if it started now.
  bool IsOutdated() const;
  /// Puts the next look off in proportion to the time since `start`.
  void RestAfter(Clock::time_point start);
  bool NeedsOneMoment() const;
  bool HasAnyChanged() const;
  bool HasSameReferences() const;
  bool HasChanged(const Buffer& buffer) const;

  const Binding& binding_;
  const Request& request_;
  std::vector<Buffer> buffers_;
  /// Those that the launch updates atomically. `Transfer` checks the elements that it changes, so they matter
  /// only between passes, or if they are read late.
  std::vector<Buffer> updated_;
  bool reads_flags_ = false;
  bool reads_late_ = false;
  Clock::time_point start_;
  Clock::time_point last_poll_;
  Clock::time_point next_look_;
};

}  // namespace kernlift::runtime
