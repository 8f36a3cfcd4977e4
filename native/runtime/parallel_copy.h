#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kernlift::runtime {

struct Move {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  size_t bytes = 0;
};

/// Staging memory for a device is used over and over, and is best left in the caches. The host's is not.
enum class Destination : uint8_t { kDevice, kHost };

/// `memcpy` for each move, shared among several threads when they are large together: one core cannot fill a
/// link to a GPU.
void ParallelCopy(std::span<const Move> moves, Destination destination);

}  // namespace kernlift::runtime
