#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/analysis/interior.h"
#include "translator/ir/ir.h"

namespace kernlift::schedule {

/// Where each number lies in `LaunchPlan::words`. Only those that a variant reads become arguments.
namespace word {

inline constexpr size_t kMaxAxes = analysis::Grid::kMaxAxes + 1;

constexpr size_t GlobalSize(size_t dimension) { return dimension; }
constexpr size_t LocalSize(size_t dimension) { return 3 + dimension; }
constexpr size_t GroupCount(size_t dimension) { return 6 + dimension; }
constexpr size_t Extent(size_t axis) { return 9 + axis; }
constexpr size_t Stride(size_t axis) { return Extent(kMaxAxes) + axis; }
/// The user's items that a work item covers, where that is left to the launch.
constexpr size_t Cover(size_t axis) { return Stride(kMaxAxes) + axis; }
/// The interior's first position along an axis, and the one after its last.
constexpr size_t InteriorBegin(size_t axis) { return Cover(2) + axis; }
constexpr size_t InteriorEnd(size_t axis) { return InteriorBegin(kMaxAxes) + axis; }
/// The last of the device's ids in its last dimension.
inline constexpr size_t kLastId = InteriorEnd(kMaxAxes);
inline constexpr size_t kTrips = kLastId + 1;
inline constexpr size_t kZero = kTrips + 1;
/// See `LaunchPlan::first_group_word`.
constexpr size_t FirstGroup(size_t dimension) { return kZero + 1 + dimension; }
/// The words of `Affine`s follow the last buffer's.
constexpr size_t Length(size_t buffer) { return FirstGroup(3) + buffer; }

}  // namespace word

/// A digit of one of the user's ids.
struct MappedAxis {
  int dimension = 0;
  bool is_lowest = true;  ///< Its stride is 1.
};

/// How the device's range covers the user's. Device dimension 0 runs along the first axis, 1 along the
/// second, and 2 along all the others.
struct Mapping {
  std::vector<MappedAxis> axes;
  /// The device's range may be larger than the user's.
  bool is_padded = false;
  /// A group is `word::Cover(0)` wide, and asks first whether it is clear of the padding. A CPU's driver then
  /// makes a loop without a guard for such groups, which it can vectorise.
  bool tests_groups = false;
  /// Odd passes run backwards along the device's last dimension, and so start with what the cache still
  /// holds.
  bool alternates = false;
};

/// An integer as a linear function of the mapping's axes, the pass and a loop's counter.
struct Affine {
  /// A coefficient: 0, 1, or else the word that holds it.
  struct Factor {
    static constexpr uint32_t kZero = 0;
    static constexpr uint32_t kOne = 1;
  };

  uint32_t base = Factor::kZero;
  std::vector<uint32_t> axes;
  uint32_t pass = Factor::kZero;
  uint32_t counter = Factor::kZero;
};

/// A load in a tiled loop that neighbouring work items share.
struct Operand {
  ir::ValueId load{};
  Affine index;
  /// Successive iterations read closer together than neighbouring items do.
  bool runs_along_loop = false;

  bool VariesAlong(size_t axis) const { return index.axes.at(axis) != Affine::Factor::kZero; }
};

/// An integer of a tiled loop that is computed from the counter rather than carried.
struct Induction {
  ir::ValueId value{};
  Affine form;
};

/// An element that a tiled loop updates in place, and that stays in a register meanwhile.
struct Cell {
  ir::MemoryId memory{};
  Affine index;
  ir::ValueId initial = kNo<ir::ValueId>;  ///< What the kernel stores there before the loop, if anything.
};

/// The sizes of a block, along the first two axes. All are powers of two.
struct Tile {
  /// The words that one read of local memory can bring.
  static constexpr uint32_t kRun = 4;

  std::array<size_t, 3> DeviceGroup() const { return {group[0], size_t{group[1]} * teams, 1}; }
  uint32_t Members() const { return group[0] * group[1] * teams; }

  /// The work items that compute.
  std::array<uint32_t, 2> group{1, 1};
  /// The user's items that one work item holds in registers. On a CPU device, those along the first axis are
  /// the lanes of a vector.
  std::array<uint32_t, 2> registers{1, 1};
  /// The most of the user's items that a group covers.
  std::array<uint32_t, 2> cover{1, 1};
  /// The iterations whose operands are staged at once, and in a shared tile how many of them are unrolled.
  uint32_t depth = 1;
  uint16_t unroll = 1;
  /// The operands are staged in local memory for a group, or else in private memory for one work item.
  bool is_shared = false;
  /// The device's group is this many times as large along the second axis. The others only fetch operands.
  uint32_t teams = 1;
  /// Or else all teams compute the loop's terms, and those are staged rather than its operands.
  bool is_cooperative = false;
};

/// The iterations of a tiled loop that an item runs, on a counter that all items share. It may be none.
struct Iterations {
  Affine begin;
  Affine end;
  bool begins_at_zero = true;
};

/// A block of the user's items runs one loop together, reading each operand once.
struct TiledLoop {
  ir::BlockId header{};
  ir::BlockId test{};  ///< The only block that leaves the loop.
  std::vector<Operand> operands;
  std::vector<Induction> inductions;
  std::vector<Cell> cells;
  std::vector<ir::ValueId> conditions;  ///< Of the checks that remain in the loop.
  std::vector<ir::ValueId> terms;       ///< See `terms.h`.
  /// If they differ from item to item. Otherwise they run from 0 up to `word::kTrips`.
  std::optional<Iterations> iterations;
  /// Some items may not reach the loop. A block in which none does leaves it out.
  bool is_guarded = false;
  Tile tile;
};

/// The elements of an array that the kernel only updates with one kind of atomic, and never reads.
struct PrivateCopy {
  ir::MemoryId memory{};
  ir::AtomicOp op{};
  uint32_t capacity = 0;  ///< Of each group's copy.
};

struct Privatisation {
  std::vector<PrivateCopy> copies;
  uint32_t group = 1;   ///< Its work items.
  uint32_t groups = 1;  ///< In this launch; the source does not depend on it.
};

/// One work item runs all the members of one of the user's groups.
struct WorkItemLoops {
  uint32_t lanes = 1;     ///< It divides the group's size along dimension 0.
  uint32_t capacity = 1;  ///< The most members that a group may have.
};

/// A value of the kernel that is known to equal an axis, plus a number that is fixed for the launch.
struct AxisValue {
  ir::ValueId value{};
  size_t axis = 0;
  uint32_t offset = Affine::Factor::kZero;
};

/// A loop that is written out in full.
struct Unrolled {
  ir::BlockId header{};
  ir::BlockId test{};  ///< The only block that leaves the loop.
  uint32_t trips = 0;
};

/// A loop that takes several iterations at once, ahead of their checks.
struct SpeculatedLoop {
  ir::BlockId header{};
  uint32_t iterations = 0;
  bool stores_last = false;  ///< The stores of all those iterations follow the loads of all.
  bool is_whole = false;     ///< They are all that the loop has.
};

/// A loop that moves the elements of several iterations as vectors. See `row vectors.h`.
struct RowVectors {
  struct Load {
    ir::ValueId value{};
    int32_t offset = 0;  ///< From the row's index.
  };
  /// Elements of which each iteration takes the next.
  struct Row {
    ir::MemoryId memory{};
    ir::ValueId index{};
    bool is_stored = false;  ///< At that index, by the loop's only store to the memory.
    std::vector<Load> loads;
  };

  ir::BlockId header{};
  ir::BlockId test{};  ///< The only block that leaves the loop.
  uint32_t iterations = 0;
  bool aligns = false;  ///< Single iterations come first, until the first row is aligned.
  std::vector<Row> rows;
};

struct FixedScalar {
  ir::ScalarId scalar{};
  int32_t value = 0;
};

/// How the code that most items run differs from the kernel as written.
struct Specialisation {
  /// If there are any, all of this is for the interior alone.
  std::vector<analysis::Shortcut> shortcuts;
  std::vector<FixedScalar> constants;
  std::vector<Unrolled> unrolled;  ///< Inner loops first.
  std::vector<SpeculatedLoop> run_ahead;
  std::vector<RowVectors> strips;
  std::vector<SpeculatedLoop> hinted;  ///< Loops without checks, which the driver is asked to unroll so far.

  bool Unrolls(ir::BlockId header) const {
    return std::ranges::count(unrolled, header, &Unrolled::header) > 0;
  }
  /// Whether the code is as written, but for hints.
  bool KeepsCode() const {
    return shortcuts.empty() && constants.empty() && unrolled.empty() && run_ahead.empty() && strips.empty();
  }
  bool empty() const { return KeepsCode() && hinted.empty(); }
};

/// The user's items that one work item runs in step, in the lanes of vectors.
struct Coarsening {
  uint32_t lanes = 1;
  size_t axis = 0;
  /// How far apart they are: 1, or the width of a group.
  uint32_t stride = 1;
  /// Whether those outside the interior run in lanes too.
  bool covers_border = false;
  /// The items at the end of a row fill no coarsening, so one that ends with the row runs some others again.
  bool overlaps = false;
};

/// Everything that decides a variant's source. Ids are those of the kernel function before scheduling.
struct Variant {
  std::string schedule_name;  ///< Empty for one that is not weighed against others.
  /// For each check, in the survey's order, whether it is left out.
  std::vector<bool> proven;
  IdVector<ir::MemoryId, uint32_t> capacities;
  Mapping mapping;
  std::vector<AxisValue> axis_values;
  /// Which of the kernel's unnested forms is meant, if not the kernel as written.
  std::optional<size_t> unnested;
  std::optional<TiledLoop> tiled;
  Specialisation special;
  Coarsening coarsening;
  std::vector<ir::MemoryId> streamed;  ///< See `streaming.h`.
  std::vector<ir::MemoryId> blended;   ///< See `blending.h`.
  std::optional<Privatisation> privatisation;
  std::optional<WorkItemLoops> member_loops;
  bool has_meetings = false;           ///< See `meetings.h`.
  std::vector<ir::ValueId> unwrapped;  ///< Index arithmetic that does not overflow.
};

/// Tells apart the variants of one kernel. It leaves out what follows from the rest, and `Privatisation::groups`.
std::string KeyOf(const Variant& variant);

}  // namespace kernlift::schedule
