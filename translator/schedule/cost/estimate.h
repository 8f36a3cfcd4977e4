#pragma once

#include <string_view>

#include "translator/analysis/ranges.h"
#include "translator/types/launch.h"

/// The cost model: from what a schedule asks of a device to the time that it takes. Its figures are the
/// target's `Costs`.
namespace kernlift::schedule {

/// What one pass of a schedule asks of a device. A CPU device is asked for `groups`, `slots` and
/// `memory_bytes`.
struct Load {
  double groups = 1;
  double idle_groups = 0;   ///< Further ones, which end at once.
  double memory_bytes = 0;  ///< All that is read or written, each element once.

  // Of one group.
  double group_size = 1;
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
Estimate EstimateOf(const Load& load, const Target& target);

/// Whether so many bytes stay in the cache that a GPU's compute units share.
bool FitsCache(double bytes, const Target& target);

/// The 32-bit words of a scalar type.
inline uint32_t WordsOf(ir::Type type) { return type == ir::kI64 || type == ir::kF64 ? 2 : 1; }

/// An access is priced as one that neighbours make side by side.
Price PriceOf(const ir::Instruction& instruction, const analysis::Structure& kernel,
              const analysis::Ranges& ranges, const Costs& costs);

}  // namespace kernlift::schedule
