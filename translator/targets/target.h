#pragma once

#include <array>
#include <cstdint>

#include "translator/targets/costs.h"
#include "translator/targets/tuning.h"

namespace kernlift {

/// How a device runs work items, which decides the transformations that can help it.
struct Architecture {
  bool HasWarps() const { return warp_size > 1; }

  /// The work items that run in step, and whose accesses to neighbouring elements become one.
  uint32_t warp_size = 32;
  /// No load starts beyond a branch that is undecided, so a loop with a check waits for memory every time.
  bool stalls_at_branches = true;
  /// One work item can fill the lanes of a vector unit.
  bool has_vector_units = false;
  /// The driver runs a group as a loop on one thread, and keeps its private memory on that thread's stack.
  bool runs_group_as_loop = false;
  /// The device is the processor that runs Java, with the same caches. An emulator of other hardware is too.
  bool is_host = false;
};

/// Where the plainest OpenCL C is slow or wrong on a kind of driver, and the emitter writes something else.
struct Dialect {
  /// Of `?:` on floats, NVIDIA makes a branch around an operand's arithmetic, and iterations no longer
  /// overlap.
  bool selects_floats_by_call = true;
  /// The hardware divides magnitudes anyway, and those need no guard against -1.
  bool divides_magnitudes = true;
  /// Vectors of doubles are fast enough to divide ints in, and to compute a sine in.
  bool widens_to_doubles = false;
  /// `a < b ? a : b` is one instruction, and two of them make Java's minimum.
  bool picks_extremes = false;
  /// A saturating conversion is a call of the library, and slower than two tests.
  bool converts_by_tests = false;
  /// PoCL's `rint` has no defined result where the compiler can see that its operand is a NaN.
  bool rounds_by_addition = false;
  /// The compiler sees that `a[i + 1]` lies beside `a[i]` only if the sum has the width of an address.
  bool widens_offsets = false;
  /// The compiler may widen an int as if the sum that made it had not wrapped around, unless PTX does it.
  bool widens_in_ptx = false;
  /// The compiler may crash on a division of longs that it finds to be unused.
  bool keeps_long_quotients = false;
  /// PoCL's `vloadn` and `vstoren` take a vector apart, which for bytes is five times as slow.
  bool moves_vectors_as_structs = false;
  /// The library rounds differently for narrow operands, so all transcendental functions take wide ones.
  bool computes_math_in_lanes = false;
  /// The driver miscompiles a barrier that a branch or a return can skip.
  bool needs_straight_barriers = false;
};

/// All that the translator knows of a device. The defaults describe a small GPU.
struct Target {
  /// The defaults for a CPU's driver. Its capabilities are still to be filled in.
  static Target Cpu();

  /// Whether every buffer starts at a multiple of `ir::Memory::kPieceBytes`. Such a device is never given the
  /// program's own memory, which may start anywhere.
  bool AlignsBuffers() const { return has_ampere_ptx; }
  bool LimitsLoops() const { return max_loop_iterations != UINT32_MAX; }
  /// About how long a full search for a schedule takes.
  double SearchMicroseconds() const {
    return tuning.nest.launches_per_search * costs.machine.launch_microseconds;
  }

  // What the driver reports.
  int language_version = 120;  ///< OpenCL C 1.2 is 120.
  bool has_doubles = true;
  bool has_longs = true;  ///< Only embedded profiles lack them.
  bool has_long_atomics = true;
  bool has_exact_divide_sqrt = true;
  bool has_denormals = true;
  bool has_dedicated_local_memory = true;
  /// NVIDIA's driver takes PTX in the source, and the GPU has `mma`, and Java's extremes as `min.NaN` and
  /// `max.NaN`.
  bool has_ampere_ptx = false;
  bool has_watchdog = false;  ///< The system is likely to reset it when a kernel runs for seconds.
  uint32_t compute_units = 1;
  uint32_t vector_bytes = 16;  ///< The width of the device's own vectors.
  uint32_t max_group_size = 256;
  std::array<uint32_t, 3> max_group_extent{256, 256, 64};
  uint64_t local_memory_bytes = 32 << 10;
  uint64_t cache_bytes = 0;
  uint64_t memory_bytes = uint64_t{4} << 30;
  uint64_t max_buffer_bytes = 128 << 20;
  uint32_t max_parameter_bytes = 1024;

  // What no query tells.
  bool has_broken_doubles = false;  ///< It has them, and its driver gives wrong results for them.
  /// After so many iterations of all its loops together, a work item silently leaves each loop.
  uint32_t max_loop_iterations = UINT32_MAX;
  /// Of one work item. NVIDIA allows twice this, and CPU drivers take it from a thread's stack.
  uint64_t max_private_bytes = 256 << 10;
  /// What the private memory of one group's work items may take together. Overflowing the stack on which a
  /// CPU's driver keeps it kills the process.
  uint64_t group_private_bytes = UINT64_MAX;

  Architecture architecture;
  Dialect dialect;
  Costs costs;
  Tuning tuning;
};

}  // namespace kernlift
