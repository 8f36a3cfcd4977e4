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

  /// Whether `ShouldPause` may say yes.
  bool FollowsPasses() const { return request_.facts.passes > 1 && (IsWatching() || reads_late_); }
  /// Call it once all is uploaded, if it `FollowsPasses`.
  void NoteUpload(std::span<const BufferUse> uses);
  /// Call it between passes. It says whether the next should start as a new launch: because another thread
  /// has changed a value, or to end a *stretch*, so that `ConfirmEnd` puts little work at stake. The longer
  /// the copies and the looks take, the more rarely it does.
  bool ShouldPause();

  /// Whether `Poll` may throw.
  bool Polls() const;
  /// Call it while the launch runs. If much is still to do, and a thread may have signalled that it need not
  /// be done, throws `ReadingOutdated`.
  void Poll(double share_done);

  /// Whether `ConfirmEnd` is needed.
  bool ChecksEnd() const { return reads_late_; }
  /// Call it once the work items have ended, before their updates reach Java. What they read late must still
  /// hold then, or they and a thread that has changed it could both miss each other. Throws `AtomicConflict`
  /// or `ReadingOutdated`.
  void ConfirmEnd() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Buffer {
    size_t index = 0;
    Window read;
    /// The launch updates it atomically. `Transfer` checks the elements that it changes, so the rest matter
    /// only if it `needs_confirming`.
    bool is_updated = false;
    bool needs_confirming = false;
    Fingerprint contents;  ///< Of what is read and no more, since other threads may use the rest.
  };

  bool IsWatching() const;
  /// Whether the launch would take other values if it started now.
  bool IsOutdated() const;
  bool NeedsOneMoment() const;
  bool HasAnyChanged() const;
  bool HasChanged(const Buffer& buffer) const;
  bool HasSameReferences() const;

  const Binding& binding_;
  const Request& request_;
  std::vector<Buffer> buffers_;
  bool reads_late_ = false;
  Clock::time_point start_;
  Clock::time_point last_poll_;
  Clock::time_point next_look_;
};

}  // namespace kernlift::runtime
