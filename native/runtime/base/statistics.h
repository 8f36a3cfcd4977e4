#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "translator/support/ids.h"

/// The process's totals of what its devices have done.
namespace kernlift::runtime {

/// In the order in which Java's `Counters` reads them.
enum class Statistic : uint8_t { kLaunches, kBuilds, kWaits, kBytesToDevice, kBytesFromDevice };

inline std::array<std::atomic<int64_t>, Index(Statistic::kBytesFromDevice) + 1> statistics{};

inline void Count(Statistic statistic, uint64_t amount = 1) {
  statistics.at(Index(statistic)).fetch_add(static_cast<int64_t>(amount), std::memory_order_relaxed);
}

}  // namespace kernlift::runtime
