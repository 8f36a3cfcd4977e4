#pragma once

#include <cstddef>

/// Copies whose stores go past the caches. They need not read what they overwrite, and a GPU fetches their
/// results from memory faster than from the caches of many cores.
namespace kernlift::runtime {

/// Whether the copy is too large for its results to be of use in the caches.
bool IsWorthStreaming(size_t bytes);

/// As `ParallelCopy`.
void StreamingCopy(void* to, const void* from, size_t bytes);

}  // namespace kernlift::runtime
