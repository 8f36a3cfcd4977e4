#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "translator/schedule/base/mapping.h"
#include "translator/schedule/framework/fields.h"

namespace kernlift::schedule {

/// A load in a tiled loop that neighbouring work items share.
struct Operand {
  void Visit(Fields& fields) {
    fields("load", load)("index", index)("along-loop", runs_along_loop)("aligned", is_aligned);
  }

  ir::ValueId load{};
  Affine index;
  /// Successive iterations read closer together than neighbouring items do.
  bool runs_along_loop = false;
  /// In the closer of those two directions its elements lie side by side, and every block's part of them is
  /// made of whole, aligned pieces of `ir::Memory::kPieceBytes`.
  bool is_aligned = false;

  bool VariesAlong(size_t axis) const { return index.axes.at(axis) != Affine::Factor::kZero; }
};

/// An integer of a tiled loop that is computed from the counter rather than carried.
struct Induction {
  void Visit(Fields& fields) { fields("value", value)("form", form); }

  ir::ValueId value{};
  Affine form;
};

/// An element that a tiled loop updates in place, and that stays in a register meanwhile.
struct Cell {
  void Visit(Fields& fields) { fields("memory", memory)("index", index)("initial", initial); }

  ir::MemoryId memory{};
  Affine index;
  ir::ValueId initial = kNo<ir::ValueId>;  ///< What the kernel stores there before the loop, if anything.
};

/// The sizes of a block, along the first two axes. All are powers of two.
struct Tile {
  /// The words that one read of local memory can bring.
  static constexpr uint32_t kRun = 4;

  std::array<size_t, 3> DeviceGroup() const { return {group[0], size_t{group[1]} * teams, 1}; }
  uint32_t GroupSize() const { return group[0] * group[1] * teams; }
  /// One wide read of local memory serves a run of a work item's items, or if it has too few, of iterations.
  bool HasRunsAlong(size_t axis) const { return registers.at(axis) >= kRun; }
  /// The elements that one load brings of an operand that varies along `axis`, and has pieces of `piece`.
  /// Every work item must get some.
  uint32_t LanesOfCopy(size_t axis, bool is_along_loop, uint32_t piece) const {
    // Elsewhere they are slower: in the long stages of single items, and where few work items must turn them
    // into runs of iterations.
    const bool pieces_pay = teams > 1 ? registers.at(axis) > 1 : is_along_loop || HasRunsAlong(axis);
    if (!pieces_pay || cover.at(axis) == 1) return 1;
    return std::min(
        {piece, is_along_loop ? depth : cover.at(axis), std::max(cover.at(axis) * depth / GroupSize(), 1U)});
  }
  void Visit(Fields& fields) {
    fields("group", group)("registers", registers)("cover", cover)("depth", depth)("unroll", unroll)(
        "shared", is_shared)("teams", teams)("cooperative", is_cooperative)("tensor", is_tensor)(
        "limit", register_limit);
  }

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
  /// Or else the loop's terms are staged rather than its operands. The group's first warp combines them,
  /// while the others compute those of the next stage, `unroll` iterations each at a time.
  bool is_cooperative = false;
  /// Tensor cores run the loop. Each row of the group is a warp.
  bool is_tensor = false;
  uint32_t register_limit = 0;  ///< See `ir::Module::registers`.
};

/// The iterations of a tiled loop that an item runs, on a counter that all items share. It may be none.
struct Iterations {
  void Visit(Fields& fields) { fields("begin", begin)("end", end)("from-zero", begins_at_zero); }

  Affine begin;
  Affine end;
  bool begins_at_zero = true;
};

/// Operands that lie side by side, and whose next iteration goes on where they end.
struct Strip {
  void Visit(Fields& fields) { fields("operands", operands)("lanes", lanes); }

  std::vector<uint32_t> operands;  ///< Their positions among the loop's, in the order of their addresses.
  uint32_t lanes = 1;              ///< The elements in each of the pieces in which they are loaded.
};

/// How a cooperative reduction deals out an item's iterations among its *workers*, and how it takes them
/// back.
struct Runs {
  void Visit(Fields& fields) {
    fields("length", length)("abreast", abreast)("strips", strips)("batch", batch);
  }

  uint32_t length = 1;        ///< A worker takes so many successive iterations.
  uint32_t abreast = 1;       ///< So many neighbouring workers take successive runs of one item.
  std::vector<Strip> strips;  ///< Those that are loaded in pieces.
  uint32_t batch = 1;         ///< The terms that are combined without a branch between them.
};

/// A block of the user's items runs one loop together, reading each operand once.
struct TiledLoop {
  void Visit(Fields& fields) {
    fields("loop", header)("test", test)("size", tile)("guarded", is_guarded)("iterations", iterations)(
        "operands", operands)("inductions", inductions)("cells", cells)("conditions", conditions)(
        "terms", terms)("runs", runs);
  }

  ir::BlockId header{};
  ir::BlockId test{};  ///< The only block that leaves the loop.
  std::vector<Operand> operands;
  std::vector<Induction> inductions;
  std::vector<Cell> cells;
  std::vector<ir::ValueId> conditions;  ///< Of the checks that remain in the loop.
  std::vector<ir::ValueId> terms;       ///< See `terms.h`.
  std::optional<Runs> runs;             ///< Of a cooperative reduction.
  /// If they differ from item to item. Otherwise they run from 0 up to `word::kTrips`.
  std::optional<Iterations> iterations;
  /// Some items may not reach the loop. A block in which none does leaves it out.
  bool is_guarded = false;
  Tile tile;
};

}  // namespace kernlift::schedule
