#pragma once

#include <cstddef>
#include <span>

namespace kernlift::runtime {

struct Move {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  size_t bytes = 0;
};

/// `memcpy` for each move, shared among several threads when they are large together: one core cannot fill a
/// link to a GPU.
void ParallelCopy(std::span<const Move> moves);

}  // namespace kernlift::runtime
