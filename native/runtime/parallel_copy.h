#pragma once

#include <cstddef>

namespace kernlift::runtime {

/// `memcpy`, shared among several threads when the block is large: one core cannot fill a link to a GPU.
void ParallelCopy(void* to, const void* from, size_t bytes);

}  // namespace kernlift::runtime
