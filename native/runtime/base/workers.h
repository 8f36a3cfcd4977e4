#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "translator/types/span.h"

/// Threads that share the host's copies, since one core cannot fill the link to a GPU.
namespace kernlift::runtime {

/// What a worker does at the start and at the end of its life. One whose `start` gives false does no work.
struct WorkerHooks {
  bool (*start)() = [] { return true; };
  void (*stop)() = [] {};
};

/// Needs: no work has been shared yet.
void SetWorkerHooks(WorkerHooks hooks);

/// The most that `ForEachPiece` gives one call.
inline constexpr size_t kPieceBytes = size_t{64} << 10;

/// Whether `ForEachPiece` may use other threads for so many bytes.
bool IsWorthSharing(size_t bytes);

/// Cuts a span of elements into pieces at the multiples of `kPieceBytes`, calls `work` with each, and returns
/// when all are done. If there are many, workers take some. The first exception is passed on.
void ForEachPiece(Span span, size_t element_bytes, const std::function<void(Span)>& work);

/// `memcpy`, shared among the workers if it is large.
void ParallelCopy(void* to, const void* from, size_t bytes);

}  // namespace kernlift::runtime
