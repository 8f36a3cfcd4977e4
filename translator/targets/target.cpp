#include "translator/targets/target.h"

namespace kernlift {

Target Target::Cpu() {
  Target cpu{.has_dedicated_local_memory = false,
             .architecture = {.warp_size = 1,
                              .stalls_at_branches = false,
                              .has_vector_units = true,
                              .runs_group_as_loop = true,
                              .is_host = true},
             .dialect = {.selects_floats_by_call = false,
                         .divides_magnitudes = false,
                         .widens_to_doubles = true,
                         .picks_extremes = true,
                         .converts_by_tests = true,
                         .rounds_by_addition = true,
                         .widens_offsets = true,
                         .moves_vectors_as_structs = true,
                         .computes_math_in_lanes = true,
                         .needs_straight_barriers = true}};
  // These are rough, since they only have to rank scalar code, vectors and tiles.
  cpu.costs.machine = {.cycles_per_microsecond = 3000,
                       .launch_microseconds = 20,
                       .memory_bytes_per_cycle = 4,
                       .steps_per_nanosecond = 4,
                       .group_steps_per_nanosecond = 12};
  cpu.costs.unit.items = 1;
  cpu.costs.unit.watched_items = 1;
  // Its driver compiles anew for each size of group, and can only vectorise a long row without a guard.
  cpu.tuning.groups = {.sizes = {{{2048, 256}, {16, 16}, {0, 1}}}, .row = UINT32_MAX, .unguarded_row = 64};
  // Its driver takes longer over each operation.
  cpu.tuning.unroll.growth = 768;
  // One work item has the copies to itself, in its core's second-level cache.
  cpu.tuning.privatise.group = 1;
  cpu.tuning.privatise.bytes = 256 << 10;
  cpu.tuning.nest.output_bytes = 256 << 20;
  // A few vectors keep a core busy, but a chain of float additions fills none.
  cpu.tuning.split = {.few_items_per_unit = 8192, .parts_per_unit = 128, .lanes = 16};
  return cpu;
}

}  // namespace kernlift
