#pragma once

#include <string_view>

#include "translator/analysis/ranges.h"
#include "translator/types/launch.h"

/// The cost model: from what a schedule asks of a device to the time that it takes. `item_load` and `tiles`
/// say what each kind of schedule asks. The figures for GPUs are fitted to an H100 with `schedule_sweep`, and
/// scale with the number of compute units. An estimate only ever chooses between schedules that give the same
/// result.
namespace kernlift::schedule {

/// Of the two barriers of a tile's stage.
inline constexpr double kBarrierCycles = 110;

/// The work items that a GPU runs in step.
inline constexpr double kWarp = 32;

/// What one pass of a schedule asks of a device. A CPU device is asked for `groups`, `slots` and
/// `memory_bytes`.
struct Load {
  double groups = 1;
  double memory_bytes = 0;  ///< All that is read or written, each element once.

  // Of one group.
  double members = 1;
  double local_bytes = 0;
  double slots = 0;        ///< Instructions of a warp, or cycles of a CPU's core.
  double accesses = 0;     ///< Turns of 128 bytes at local memory or the compute unit's own cache.
  double cache_bytes = 0;  ///< What it takes from the cache that all units share.

  // Of one work item.
  double registers = 0;       ///< Beyond those that any needs.
  double waits = 0;           ///< Round trips to memory, one after the other.
  double hidden_cycles = 0;   ///< Its work while those are under way...
  double cycles = 0;          ///< ...and the rest.
  double longest_cycles = 0;  ///< Of one that takes far longer, such as one on a border.
};

struct Estimate {
  double microseconds = 0;
  std::string_view limit;  ///< The resource that takes longest.
};

/// Each resource of the busiest compute unit needs its own time, and they overlap all but perfectly.
Estimate EstimateOf(const Load& load, const Target& device);

/// Whether so many bytes stay in the cache that a GPU's compute units share.
bool FitsCache(double bytes, const Target& device);

/// The 32-bit words of a scalar type.
inline uint32_t WordsOf(ir::Type type) { return type == ir::kI64 || type == ir::kF64 ? 2 : 1; }

/// What one instruction costs each of the user's items.
struct Price {
  double slots = 0;  ///< On a GPU.
  /// A CPU's cycles for an item alone, and for one in a lane of a vector.
  double scalar = 0;
  double lane = 0;
  double stalls = 0;  ///< The cycles for which a GPU's warp waits on top, if no other is there to run.

  Price& operator+=(const Price& other);
  Price operator*(double times) const {
    return {slots * times, scalar * times, lane * times, stalls * times};
  }
};

/// An access is priced as one that neighbours make side by side.
Price PriceOf(const ir::Instruction& instruction, const analysis::Structure& kernel,
              const analysis::Ranges& ranges);

/// A CPU's cycles for each lane of an access that goes anywhere.
inline constexpr double kGatherCycles = 2.5;
/// A load in a tiled loop that is no operand. It is clamped.
inline constexpr Price kDirectLoad{3, 1, kGatherCycles};

}  // namespace kernlift::schedule
