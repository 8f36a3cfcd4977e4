#pragma once

#include <array>
#include <cstdint>

namespace kernlift {

/// What the translator needs to know of a device.
struct Target {
  bool LimitsLoops() const { return max_loop_iterations != UINT32_MAX; }

  bool is_cpu = false;         ///< Also set for an emulator of other hardware.
  int language_version = 120;  ///< OpenCL C 1.2 is 120.
  bool has_doubles = true;
  bool has_broken_doubles = false;  ///< It has them, and its driver gives wrong results for them.
  bool has_longs = true;            ///< Only embedded profiles lack them.
  bool has_long_atomics = true;
  bool has_exact_divide_sqrt = true;
  bool has_denormals = true;
  bool has_dedicated_local_memory = true;
  bool has_ptx_nan_extremes = false;  ///< An NVIDIA GPU whose `min.NaN` and `max.NaN` follow Java's rules.
  bool has_watchdog = false;          ///< The system is likely to reset it when a kernel runs for seconds.
  uint32_t compute_units = 1;
  uint32_t vector_bytes = 16;  ///< The width of the device's own vectors.
  uint32_t max_group_size = 256;
  std::array<uint32_t, 3> max_group_extent{256, 256, 64};
  uint64_t local_memory_bytes = 32 << 10;
  /// What the private memory of one group's work items may take together. A CPU's driver keeps it on the
  /// stack of one thread, and overflowing that kills the process.
  uint64_t group_private_bytes = UINT64_MAX;
  uint64_t cache_bytes = 0;
  uint64_t memory_bytes = uint64_t{4} << 30;
  uint64_t max_buffer_bytes = 128 << 20;
  uint32_t max_parameter_bytes = 1024;
  /// After so many iterations of all its loops together, a work item silently leaves each loop.
  uint32_t max_loop_iterations = UINT32_MAX;

  bool operator==(const Target&) const = default;
};

/// The switches. Turning an optimisation off changes no result but the last bits of a transcendental
/// function.
struct Options {
  bool fast_math = false;
  bool prove_checks = true;
  bool permute = true;
  bool block = true;
  bool vectorize = true;
  /// The user has named the device, so a launch runs there even if it may meet a flaw of its driver.
  bool accepts_flaws = false;

  /// The same arithmetic with every optimisation off.
  Options Plain() const { return {fast_math, false, false, false, false, accepts_flaws}; }
  /// The same without the optimisations that may add loops to a work item.
  Options WithoutAddedLoops() const { return {fast_math, prove_checks, false, false, false, accepts_flaws}; }
  bool operator==(const Options&) const = default;
};

}  // namespace kernlift
