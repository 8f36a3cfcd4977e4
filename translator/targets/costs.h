#pragma once

#include <array>
#include <cstddef>

namespace kernlift {

/// What one instruction costs each of the user's items, on both kinds of device.
struct Price {
  Price& operator+=(const Price& other) {
    slots += other.slots;
    scalar += other.scalar;
    lane += other.lane;
    stalls += other.stalls;
    return *this;
  }
  Price operator*(double times) const {
    return {slots * times, scalar * times, lane * times, stalls * times};
  }

  double slots = 0;   ///< The instructions that a warp issues.
  double scalar = 0;  ///< A core's cycles for an item alone.
  double lane = 0;    ///< A core's cycles for an item in a lane of a vector.
  double stalls = 0;  ///< The cycles for which a warp waits on top, if no other is there to run.
};

/// The figures of the cost model, none of which OpenCL tells. Those for warps are fitted to an H100 with
/// `schedule_sweep`. They only ever choose between schedules that give the same result.
struct Costs {
  struct Machine {
    double cycles_per_microsecond = 1750;
    double launch_microseconds = 5.3;
    double memory_bytes_per_cycle = 13.1;  ///< For each compute unit.
    double steps_per_nanosecond = 16;      ///< Of `Effort`, for each compute unit, until one is measured.
    /// The same for one work group whose data is in the cache. It decides what a batch runs as one launch.
    double group_steps_per_nanosecond = 64;
    /// Resources' times are added as a norm of this order: 1 would mean no overlap, infinity a perfect one.
    double overlap = 5;
  } machine;

  /// One compute unit.
  struct Unit {
    double items = 2048;         ///< The work items that it holds at once.
    double watched_items = 256;  ///< The same for a small GPU, such as one that drives a display.
    double groups = 32;
    double registers = 64 << 10;
    double groups_of_all_local_memory = 4;
    /// Of the idle groups that a unit holds at once, the share in whose place the busiest unit gets working
    /// ones.
    double unevenness = 0.6;
    double slots_per_cycle = 3.3;
    double accesses_per_cycle = 0.9;
    double cache_bytes_per_cycle = 53;
    double cache_share_bytes = 192 << 10;  ///< Of the cache that all units share.
    double cache_wait_cycles = 290;
    double memory_wait_cycles = 670;
    double idle_memory_cycles = 130;  ///< Between one round of groups and the next, no load is under way.
    double start_cycles = 440;        ///< Of any work item.
    double base_registers = 28;       ///< Of any work item.
    double barrier_cycles = 110;      ///< Of the two barriers of a tile's stage.
    double sector_bytes = 32;
    double line_bytes = 128;
  } unit;

  /// For operands of 32 bits. Wider ones take twice the slots, unless they have a price of their own.
  struct Prices {
    Price arithmetic{1, 0.5, 0.06};
    Price access{1, 1, 0.125};  ///< One that neighbours make side by side.
    Price gather{3, 1, 2.5};    ///< One that may go anywhere, and is clamped.
    double scatter_lane = 5;    ///< A lane's store to a place of its own, which may need a branch.
    Price integer_function{2, 1, 0.5};
    Price native_function{4, 16, 3};
    // These two branch to a slow path for rare operands, so a warp cannot overlap one with the next.
    Price function{16, 16, 3, 26};
    Price float_division{10, 4, 0.6, 26};
    // Of ints and of longs. A driver shifts or multiplies for a constant divisor.
    std::array<Price, 2> division{{{20, 6, 1.5}, {40, 6, 7}}};
    std::array<Price, 2> division_by_shift{{{3, 1, 0.2}, {6, 1, 0.4}}};
    std::array<Price, 2> division_by_constant{{{5, 2, 0.5}, {20, 2, 3}}};
    /// A core's cycles for each lane of an access with a stride of up to 4, which takes shuffles.
    std::array<double, 5> shuffle_cycles{0, 0.3, 0.5, 0.8, 1.5};
    double float_latency = 4;
  } prices;

  /// Code that runs the user's items one by one, or in lanes.
  struct Items {
    double usual_ahead = 4;  ///< The iterations whose loads a driver has in flight by itself.
    // What a driver leaves of the arithmetic on ids and counters.
    double left_in_loop = 0.3;
    double left_unrolled = 0.05;
    double left_in_lane = 0.25;
    double check_slots = 3;
    double start_slots = 16;
    double cycles_per_slot = 3.3;  ///< Of a warp that runs alone.
    double line_cycles = 8;        ///< A core's, for a cache line that no prefetcher brings.
    /// Of an item's cycles, what is left in the narrow lanes of a driver's own vectors.
    double narrow_lane_share = 0.04;
    size_t narrow_lane_groups = 16;  ///< In fewer, the last group of a padded row, which stays scalar, tells.
    double row_lane_trips = 32;      ///< A driver vectorises no shorter loop to any gain.
    double lost_trips = 16;          ///< Those that fill no vector, and the folding of its lanes.
    double overlapped_trips = 64;    ///< A shorter loop overlaps with the next item's.
  } items;

  /// Tiles whose operands are staged in local memory.
  struct SharedTiles {
    double fetch_slots = 1.7;  ///< To fetch and stash a word.
    double piece_slots = 1;    ///< The same for a word of an aligned piece.
    double stage_slots = 10;
    double loop_slots = 6.4;
    double item_slots = 6;
    double read_accesses = 0.64;  ///< Of a warp, for a staged word.
    double stash_accesses = 0.9;
    double turn_accesses = 1;        ///< On top, where a block with several rows transposes what it stashes.
    double item_accesses = 3.4;      ///< To store an item's result.
    double other_slot_cycles = 1.5;  ///< Of a warp that runs alone outside the loop.
    double drain_cycles = 0.5;       ///< A group holds its registers until its stores have left, one by one.
    /// So few warps on a unit overlap the terms of several iterations, unless those have a slow path.
    double few_warps = 8;
    double overlapped_slot_cycles = 1.3;
    double slot_cycles = 2.5;
    double few_items = 8;            ///< A work item with more overlaps their steps.
    double fragment_slots = 5.6;     ///< Of a product of fragments on tensor cores.
    double tensor_fetch_slots = 10;  ///< Of each load of such a tile, with the stashing of what it brings.
  } shared_tiles;

  /// Tiles whose operands are packed in private memory.
  struct PackedTiles {
    double copy_cycles = 0.25;  ///< To pack an element in a vector.
    double turn_cycles = 1.5;   ///< To pack one alone.
    double item_cycles = 10;    ///< To start and finish an item.
  } packed_tiles;

  /// Cooperative reductions.
  struct Reductions {
    double stage_slots = 8;
    double item_slots = 20;
    double slot_cycles = 3;    ///< Of a worker's warp that runs alone.
    double wait_cycles = 480;  ///< For the loads of a round.
    double tail_groups = 2.6;  ///< A unit's last groups leave it partly idle, which costs as much as these.
    double late_slot_cycles = 1;  ///< Of the warp that combines.
    double chain_cycles = 4.6;    ///< Of an addition that waits for the one before, and for its term...
    double crowd_cycles = 0.12;   ///< ...and on top for each group on its unit...
    double crowd = 8;             ///< ...up to these.
    double loads_ahead = 32;      ///< Those that are in flight together in an item's other loops.
  } reductions;
};

}  // namespace kernlift
