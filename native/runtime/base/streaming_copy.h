#pragma once

#include <cstddef>

/// Copies whose stores go past the caches. They need not read what they overwrite, and a GPU fetches their
/// results from memory faster than from the caches of many cores.
namespace kernlift::runtime {

/// Whether the copy is large, and the process has copied enough to repay finding out where arrays lie.
bool IsWorthStreaming(size_t bytes);

/// As `ParallelCopy`. No other thread sees half of an aligned element.
void StreamingCopy(void* to, const void* from, size_t bytes);

}  // namespace kernlift::runtime
