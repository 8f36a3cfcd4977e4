#include "native/runtime/parallel_copy.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>

namespace kernlift::runtime {
namespace {

/// Below this, waking a thread takes longer than copying.
constexpr size_t kMinSharedBytes = size_t{2} << 20;
constexpr size_t kPieceBytes = size_t{256} << 10;
/// Enough to approach the bandwidth of memory, while leaving a large machine its other cores.
constexpr int kMaxThreads = 8;

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Threads that take pieces of one copy at a time. The caller works too, so none of them need ever wake.
class Copiers {
 public:
  Copiers() {
    try {
      for (int i = 1; i < std::min(kMaxThreads, UsableCores()); ++i)
        std::thread([this] { Serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // The threads that did start will do.
    }
  }

  /// False if another copy is under way.
  bool TryCopy(std::byte* to, const std::byte* from, size_t bytes) {
    std::unique_lock lock(mutex_);
    if (taken_) return false;
    taken_ = true;
    to_ = to;
    from_ = from;
    left_ = bytes;
    has_work_.notify_all();
    CopyPieces(lock);
    is_idle_.wait(lock, [this] { return copying_ == 0; });
    taken_ = false;
    return true;
  }

 private:
  [[noreturn]] void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      has_work_.wait(lock, [this] { return left_ > 0; });
      CopyPieces(lock);
      if (copying_ == 0) is_idle_.notify_one();
    }
  }

  void CopyPieces(std::unique_lock<std::mutex>& lock) {
    while (left_ > 0) {
      const size_t bytes = std::min(left_, kPieceBytes);
      std::byte* to = to_;
      const std::byte* from = from_;
      to_ += bytes;
      from_ += bytes;
      left_ -= bytes;
      ++copying_;
      lock.unlock();
      std::memcpy(to, from, bytes);
      lock.lock();
      --copying_;
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_idle_;
  bool taken_ = false;
  int copying_ = 0;
  std::byte* to_ = nullptr;
  const std::byte* from_ = nullptr;
  size_t left_ = 0;
};

}  // namespace

void ParallelCopy(void* to, const void* from, size_t bytes) {
  if (bytes >= kMinSharedBytes) {
    static Copiers& copiers = *new Copiers;  // Never destroyed: its threads outlive `main`.
    if (copiers.TryCopy(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes)) return;
  }
  std::memcpy(to, from, bytes);
}

}  // namespace kernlift::runtime
