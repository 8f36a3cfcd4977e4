#include "native/runtime/base/workers.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "native/os/lasting.h"
#include "native/os/os.h"
#include "native/runtime/base/lookout.h"

namespace kernlift::runtime {
namespace {

/// Below this, waking a thread takes longer than copying.
constexpr size_t kMinSharedBytes = size_t{1} << 20;
/// Enough to fill a PCIe 5 link in both directions.
constexpr int kMaxThreads = 15;

WorkerHooks worker_hooks;

/// All the cores of a small machine, and all but one of a larger one's.
int CopyThreads() {
  const int cores = os::UsableCores();
  return std::min(kMaxThreads, std::max(std::min(cores, 4), cores - 1));
}

/// Threads that take the pieces of one job at a time. The caller works too, so none of them need ever wake.
class Workers {
 public:
  Workers() {
    try {
      for (int i = 1; i < CopyThreads(); ++i) {
        threads_.emplace_back([this] {
          if (!worker_hooks.start()) return;
          while (lookout_.Await([this] { return unclaimed_ > 0; })) TakePieces();
          worker_hooks.stop();
        });
      }
    } catch (const std::system_error&) {
      return;  // The threads that did start will do.
    }
  }

  ~Workers() {
    lookout_.Dismiss();
    for (std::thread& thread : threads_) thread.join();
  }

  /// Calls `work` with each number below `count`. False, with nothing done, if another job is under way.
  bool TryToRun(size_t count, const std::function<void(size_t)>& work) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn) return false;
    work_ = &work;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    lookout_.Alert();
    TakePieces();
    while (unfinished_ > 0) std::this_thread::yield();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return true;
  }

 private:
  void TakePieces() {
    for (size_t left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      try {
        (*work_)(count_ - left);
      } catch (...) {
        const std::lock_guard lock(failing_);
        if (!error_) error_ = std::current_exception();
      }
      --unfinished_;
      left = unclaimed_;
    }
  }

  std::mutex turn_;
  // These two change only while no piece is unfinished.
  const std::function<void(size_t)>* work_ = nullptr;
  size_t count_ = 0;
  std::atomic<size_t> unclaimed_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  Lookout lookout_;
  std::mutex failing_;
  std::exception_ptr error_;  ///< Workers set it under `failing_`.
  std::vector<std::thread> threads_;
};

/// Calls `work` with each number below `count`. Workers take some, unless they have another job.
void Share(size_t count, const std::function<void(size_t)>& work) {
  static Workers& workers = os::Lasting(new Workers);
  if (workers.TryToRun(count, work)) return;
  for (size_t number = 0; number < count; ++number) work(number);
}

}  // namespace

void SetWorkerHooks(WorkerHooks hooks) { worker_hooks = hooks; }

bool IsWorthSharing(size_t bytes) {
  // On few cores the caches hold a good part of a small copy, for the kernel or the caller to find there.
  static const size_t kFewestBytes = CopyThreads() > 4 ? kMinSharedBytes : 4 * kMinSharedBytes;
  return bytes >= kFewestBytes;
}

void ForEachPiece(Span span, size_t element_bytes, const std::function<void(Span)>& work) {
  if (span.empty()) return;
  const auto length = static_cast<int64_t>(kPieceBytes / element_bytes);
  const int64_t first = span.begin / length;
  const auto count = static_cast<size_t>((span.end - 1) / length - first + 1);
  const auto take = [&](size_t piece) {
    const int64_t begin = (first + static_cast<int64_t>(piece)) * length;
    work(Meet(span, {begin, begin + length}));
  };
  if (IsWorthSharing(static_cast<size_t>(LengthOf(span)) * element_bytes)) return Share(count, take);
  for (size_t piece = 0; piece < count; ++piece) take(piece);
}

void ParallelCopy(void* to, const void* from, size_t bytes) {
  ForEachPiece({0, static_cast<int64_t>(bytes)}, 1, [=](Span piece) {
    std::memcpy(static_cast<std::byte*>(to) + piece.begin, static_cast<const std::byte*>(from) + piece.begin,
                static_cast<size_t>(LengthOf(piece)));
  });
}

}  // namespace kernlift::runtime
