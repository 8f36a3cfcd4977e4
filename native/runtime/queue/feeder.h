#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "native/runtime/base/lookout.h"

namespace kernlift::runtime {

/// A thread that makes one queue's calls of the driver, in order, so that the queue's owner can prepare the
/// next launch meanwhile. A thread that waits for calls makes them itself if none is made, so a feeder that
/// gets no core holds nobody up. Once a call has thrown, all others are skipped.
class Feeder {
 public:
  using Call = std::function<void()>;

  Feeder() = default;
  ~Feeder();
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  /// For the owner, whose thread also destroys the call. The first starts the thread.
  void Post(Call call);
  bool IsIdle() const { return made_ == posted_; }
  /// Waits until the calls that have been posted so far are made, and throws what one has. For any thread.
  void Drain();
  /// For the owner. Waits, destroys the calls, and says whether none has thrown.
  bool Settle() noexcept;

 private:
  void Start();
  void AwaitMade(size_t count);
  /// Also destroys those calls.
  void Forget(size_t count);
  /// Makes all that have been posted, unless another thread is making calls. Says whether it made any.
  bool TryToMakeCalls();

  /// What the two threads write at each call lies so far apart, since passing a cache line takes long.
  static constexpr size_t kApart = 128;

  std::array<Call, 256> calls_;  ///< A ring.
  size_t forgotten_ = 0;         ///< The calls before this one have been destroyed.
  alignas(kApart) std::atomic<size_t> posted_ = 0;
  alignas(kApart) std::atomic<size_t> made_ = 0;
  alignas(kApart) std::mutex turn_;  ///< To make calls.
  std::exception_ptr error_;         ///< It is set before `has_thrown_`.
  std::atomic<bool> has_thrown_ = false;
  alignas(kApart) Lookout lookout_;
  bool has_tried_to_start_ = false;
  std::thread thread_;
};

}  // namespace kernlift::runtime
