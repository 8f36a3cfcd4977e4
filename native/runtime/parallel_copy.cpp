#include "native/runtime/parallel_copy.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "native/os/lasting.h"
#include "native/os/os.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kernlift::runtime {
namespace {

/// Below this, waking a thread takes longer than copying.
constexpr size_t kMinSharedBytes = size_t{1} << 20;
constexpr size_t kPieceBytes = size_t{64} << 10;
/// Enough to fill a PCIe 5 link in both directions.
constexpr int kMaxThreads = 15;
/// A large transfer is a run of copies with short gaps. A thread that slept through each would miss half of
/// the next copy.
constexpr std::chrono::microseconds kAlertTime{400};

/// All the cores of a small machine, and all but one of a larger one's.
int CopyThreads() {
  const int cores = os::UsableCores();
  return std::min(kMaxThreads, std::max(std::min(cores, 4), cores - 1));
}

/// Writes past the caches, which spares reading the target first.
void CopyUncached(Move move) {
#ifdef __SSE2__
  constexpr size_t kLine = 64;
  // A core prefetches by itself only within a page.
  constexpr size_t kPage = 4096;
  size_t done = std::min(move.bytes, -reinterpret_cast<uintptr_t>(move.to) % kLine);
  std::memcpy(move.to, move.from, done);
  for (; done + kLine <= move.bytes; done += kLine) {
    __builtin_prefetch(move.from + std::min(done + kPage, move.bytes), 0, 2);
    for (size_t i = done; i < done + kLine; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(move.to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(move.from + i)));
    }
  }
  _mm_sfence();
  move = {move.to + done, move.from + done, move.bytes - done};
#endif
  std::memcpy(move.to, move.from, move.bytes);
}

/// Threads that take pieces of one copy at a time. The caller works too, so none of them need ever wake.
class Copiers {
 public:
  Copiers() {
    try {
      for (int i = 1; i < CopyThreads(); ++i) threads_.emplace_back([this] { Serve(); });
    } catch (const std::system_error&) {
      return;  // The threads that did start will do.
    }
  }

  ~Copiers() {
    {
      const std::lock_guard lock(sleep_);
      is_over_ = true;
      has_work_.notify_all();
    }
    for (std::thread& thread : threads_) thread.join();
  }

  /// False if another copy is under way.
  bool TryCopy(std::span<const Move> moves, Destination destination) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn) return false;
    destination_ = destination;
    pieces_.clear();
    for (const Move& move : moves) {
      for (size_t done = 0; done < move.bytes; done += kPieceBytes) {
        pieces_.push_back({move.to + done, move.from + done, std::min(kPieceBytes, move.bytes - done)});
      }
    }
    unfinished_ = pieces_.size();
    unclaimed_ = pieces_.size();
    if (sleepers_ > 0) {
      const std::lock_guard lock(sleep_);
      has_work_.notify_all();
    }
    CopyPieces();
    while (unfinished_ > 0) std::this_thread::yield();
    return true;
  }

 private:
  void Serve() {
    while (true) {
      CopyPieces();
      const auto until = std::chrono::steady_clock::now() + kAlertTime;
      while (unclaimed_ == 0 && std::chrono::steady_clock::now() < until) std::this_thread::yield();
      if (unclaimed_ > 0) continue;
      std::unique_lock lock(sleep_);
      if (is_over_) return;
      ++sleepers_;
      // Even one that wakes too late for this copy stays alert for the next.
      if (unclaimed_ == 0) has_work_.wait(lock);
      --sleepers_;
    }
  }

  void CopyPieces() {
    for (size_t left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      const Move piece = pieces_[pieces_.size() - left];
      if (destination_ == Destination::kHost) {
        CopyUncached(piece);
      } else {
        std::memcpy(piece.to, piece.from, piece.bytes);
      }
      --unfinished_;
      left = unclaimed_;
    }
  }

  std::mutex turn_;
  // These two change only while no piece is unfinished.
  Destination destination_ = Destination::kDevice;
  std::vector<Move> pieces_;
  std::atomic<size_t> unclaimed_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  std::mutex sleep_;
  std::condition_variable has_work_;
  std::atomic<int> sleepers_ = 0;
  bool is_over_ = false;  ///< Guarded by `sleep_`.
  std::vector<std::thread> threads_;
};

}  // namespace

void ParallelCopy(std::span<const Move> moves, Destination destination) {
  size_t bytes = 0;
  for (const Move& move : moves) bytes += move.bytes;
  // On few cores the caches hold a good part of a small copy, for the kernel or the caller to find there.
  static const size_t kFewestBytes = CopyThreads() > 4 ? kMinSharedBytes : 4 * kMinSharedBytes;
  if (bytes >= kFewestBytes) {
    static Copiers& copiers = os::Lasting(new Copiers);
    if (copiers.TryCopy(moves, destination)) return;
  }
  for (const Move& move : moves) std::memcpy(move.to, move.from, move.bytes);
}

}  // namespace kernlift::runtime
