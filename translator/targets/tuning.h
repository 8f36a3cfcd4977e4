#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kernlift {

/// The thresholds and sizes by which the scheduler narrows its search. None bears on a result.
struct Tuning {
  /// Fewer instructions than this are over before a larger kernel would have paid for its build.
  double worth_tuning = 1 << 16;
  /// Lanes and tiles take longer to build, so they must promise this share of a simpler schedule's time.
  double worth_building = 0.97;

  struct Groups {
    struct Size {
      double items_per_unit;
      size_t group;
    };
    /// The first that the launch has the work items for. Each leaves several groups for every compute unit.
    std::array<Size, 3> sizes{{{256, 256}, {0, 64}}};
    uint32_t row = 32;  ///< A group is this wide before it gets more rows, which share a cache.
    /// If a power of two this large divides the range, a group is no wider, so that it needs no guard.
    uint32_t unguarded_row = UINT32_MAX;
    uint64_t stack_bytes = 1 << 20;  ///< Of private memory, where a group runs on one thread's stack.
  } groups;

  /// Which axis neighbouring work items run along.
  struct Locality {
    int64_t short_row = 16;  ///< Fewer items leave too much of a warp idle.
    /// A cache serves the rest of a sector to later loads, whereas each store goes all the way.
    double store_weight = 2;
    double clearly_better = 0.75;  ///< The user's order stands unless another touches this share of sectors.
    int64_t long_stride = 32;
  } locality;

  struct Unroll {
    size_t trips = 32;
    size_t inner_trips = 128;  ///< An inner loop gains more: the outer can keep what it reads in registers.
    size_t growth = 2560;      ///< The operations that it may add, before any are folded.
  } unroll;

  struct Speculate {
    size_t iterations = 16;
    size_t short_iterations = 8;  ///< Where the average row has fewer.
    size_t operations = 384;
    double hinted_iterations = 32;  ///< The most that a driver is asked to unroll.
    double loads_per_unit = 16384;  ///< So many in flight keep a compute unit's share of the memory busy.
  } speculate;

  struct RowVectors {
    size_t bytes = 64;  ///< Of each row at once.
    size_t iterations = 32;
    size_t operations = 1024;
    size_t words = 64;  ///< What a work item can hold in registers for all rows together.
  } row_vectors;

  struct Vectorise {
    double worthwhile = 0.75;  ///< Lanes must promise this share of the scalar code's cycles.
    uint32_t fewest_group_lanes = 4;
    size_t transposed_row = 4;  ///< The vectors across a group, where another access runs down the columns.
    size_t transposed_column = 16;
    /// Rows that lie a multiple of this many elements apart share a few sets of a cache, which hold only so
    /// many.
    int64_t colliding_stride = 256;
    size_t colliding_rows = 16;
  } vectorise;

  struct Coarsen {
    double operations_per_access = 24;  ///< With more, memory is not what a kernel waits for.
    double kept_words = 96;             ///< What a work item can keep in registers over a loop.
    /// Each lane is a copy of the kernel's code, so only a kernel with this few accesses gets the most lanes.
    double few_accesses = 9;
    double few_bytes = 8;  ///< The same along one dimension, where lanes only put more bytes in flight.
    uint32_t group = 256;
  } coarsen;

  /// Stores that go past the caches.
  struct Stream {
    uint64_t least_cache_bytes = 32 << 20;  ///< Some drivers report only a core's own cache.
    /// A line that leaves half filled costs more than reading it would have. That befalls the ends of a
    /// run...
    size_t shortest_run_bytes = 2048;
    size_t arrays = 4;  ///< ...and all lines, if more are open at once than a core has buffers for.
  } stream;

  struct Privatise {
    uint32_t group = 256;
    uint64_t bytes = 16 << 10;  ///< Of one group's copies.
    uint32_t groups_per_unit = 8;
    /// Merging costs an atomic for each element in each group, so each must get several items for it.
    int64_t items_per_element = 8;
  } privatise;

  struct Tile {
    /// The work items that compute, the items that each holds, and the teams of that size that fetch for
    /// them.
    struct Shape {
      std::array<uint32_t, 2> group;
      std::array<uint32_t, 2> registers;
      uint32_t teams = 1;
    };
    /// The few that stay near the best of 111 on the problems of `schedule_sweep`. Each one more is another
    /// build for a kernel that is launched with many sizes.
    std::array<Shape, 24> shapes{{
        // Large problems.
        {{16, 8}, {8, 16}},
        {{16, 8}, {8, 8}},
        {{16, 16}, {8, 4}},
        {{8, 8}, {8, 4}},
        {{16, 16}, {4, 4}},
        {{16, 8}, {4, 4}},
        {{8, 8}, {4, 4}},
        {{16, 4}, {4, 4}},
        {{16, 8}, {4, 2}},
        {{16, 16}, {2, 2}},
        {{8, 8}, {2, 2}},
        {{8, 8}, {1, 1}},
        // Few items with long loops.
        {{16, 8}, {2, 2}, 2},
        {{8, 8}, {2, 2}, 4},
        {{16, 8}, {1, 1}, 2},
        {{16, 4}, {1, 1}, 4},
        {{4, 4}, {1, 1}, 16},
        // One row, or a few.
        {{128, 1}, {1, 4}},
        {{256, 1}, {2, 1}},
        {{256, 1}, {1, 1}},
        {{128, 1}, {1, 1}},
        {{32, 1}, {1, 1}},
        {{32, 1}, {1, 1}, 8},
        {{8, 1}, {1, 1}, 16},
    }};
    /// The blocks for tensor cores, and the registers that a work item may fill with their next stage.
    std::array<std::array<uint32_t, 2>, 3> tensor_covers{{{128, 128}, {128, 64}, {64, 64}}};
    uint32_t tensor_fetched_words = 64;
    double fewest_trips = 8;
    int64_t long_axis = 8;  ///< A shorter one would leave most of a vector, or of a group's row, idle.
    int64_t scattered = 8;  ///< Neighbours this many elements apart no longer share what one access brings.
    /// A work item can have so many registers before too few groups fit on a compute unit.
    uint32_t usual_registers = 128;
    /// Where a driver can be told to, a large tile's may have these, and hold twice the `item_words`.
    uint32_t most_registers = 255;
    uint32_t large_items = 64;    ///< Of a work item in a large tile.
    uint32_t large_depth = 8;     ///< The least of its stages.
    uint32_t limited_words = 32;  ///< With fewer, the number of registers is left to the driver.
    uint32_t item_words = 64;
    uint32_t held_words = 80;
    uint32_t fetched_words = 36;
    uint32_t ragged_items = 16;  ///< Where each item has iterations of its own, their bounds take registers.
    uint64_t local_bytes = 24 << 10;
    uint64_t lone_local_bytes = 44 << 10;  ///< A tile with several teams has a compute unit to itself.
    uint32_t code = 8192;                  ///< The instructions that its copies of the kernel may come to.
    uint32_t unrolled = 1024;              ///< The same for its unrolled loop.
    uint64_t packed_bytes = 256 << 10;     ///< What fits a core's second-level cache beside the data passing.
    uint32_t vector_registers = 8;         ///< Half of the sixteen that most vector units have.
    // Cooperative reductions.
    std::array<uint32_t, 5> reduction_items{32, 16, 8, 4, 2};  ///< Of a group, from the most down.
    uint32_t reduction_workers = 128;
    uint32_t reduction_share = 32;        ///< The most terms of one worker in a stage.
    double reduction_words = 64;          ///< Of the operands that a worker has in flight.
    uint64_t reduction_bytes = 36 << 10;  ///< Several groups must fit a compute unit.
    double reduction_unrolled_slots = 400;
    /// Reading long rows in pieces, it takes this share of the time of another tile with its estimate.
    double whole_pieces = 0.87;
    double long_row = 512;
  } tile;

  /// Rewrites of the loop nest, each of which has the whole search run again.
  struct Nest {
    double worth_rewriting = 0.75;  ///< One must promise this share of the time without it.
    double fewest_launches = 3;     ///< A schedule that takes no longer than so many launches is good enough.
    double fewest_launches_to_cut = 8;  ///< The same, for one whose folds could be kernels of their own.
    double launches_per_search = 400;   ///< About what it takes to plan those kernels.
    size_t analyses = 24;               ///< Of rewritten kernels, for one plan.
    /// What a producer must do for each value that it stores, in operations, and of the item's work.
    double operations_per_value = 48;
    double share_of_work = 0.1;
    double share_of_cut = 0.002;       ///< Of the work, for a nest that is cut off from its inputs.
    double share_of_fold = 0.02;       ///< The same for a fold, and for the nest after it.
    double unrolled_trips = 32;        ///< A loop with no more iterations is better unrolled where it is.
    uint64_t block_operations = 1024;  ///< Of a loop over a block, once it is written out.
    uint64_t output_bytes = 1 << 30;  ///< Of one producer. A sixteenth of the device's memory is a limit too.
  } nest;

  /// Reductions that are cut into parts.
  struct Split {
    double few_items_per_unit = 512;
    double parts_per_unit = 1024;
    int32_t lanes = 32;        ///< The parts that take neighbouring iterations in turn.
    int64_t fewest_trips = 8;  ///< Of a part.
  } split;

  /// Rows of different lengths that a group shares out.
  struct Balance {
    uint32_t group = 256;
    int32_t long_row = 64;           ///< A shorter sum stays with its item.
    uint32_t run = 8;                ///< The terms that a work item has in flight.
    size_t batch = 128;              ///< The terms that are folded without a branch between them...
    size_t batch_operations = 1536;  ///< ...unless their iterations have more than these.
    double even_rows =
        0.9;  ///< No plan knows how uneven they are. It takes sharing to leave this of the time.
    uint32_t groups_per_unit = 32;  ///< With fewer, several groups share the same items' rows.
  } balance;

  /// The schedules that are timed against the chosen one, for a kernel that runs long.
  struct Rivals {
    size_t count = 6;
    size_t of_one_family = 4;
    double slowest = 8;  ///< By its estimate, over the chosen one's. Each runs twice before it is given up.
  } rivals;

  /// Slices whose copies overlap the work on others.
  struct Overlap {
    uint64_t fewest_bytes = 32 << 20;
    /// One slice's copies should fit a queue's staging memory, so that queueing them never waits.
    uint64_t slice_bytes = 24 << 20;
    uint64_t slices = 8;           ///< It aims for this many, since the first and last overlap little.
    double items_per_unit = 2048;  ///< A slice with fewer leaves a GPU partly idle.
  } overlap;
};

}  // namespace kernlift
