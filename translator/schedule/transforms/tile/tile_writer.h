#pragma once

#include <vector>

#include "translator/schedule/transforms/tile/outline.h"

namespace kernlift::schedule {

/// What the kernel functions of tiled variants have in common: they call the parts of an outline for items
/// at positions along the first two axes.
class TileWriter {
 protected:
  /// An operand, and where it comes from.
  struct Source {
    const Operand& operand;
    ir::MemoryId memory;
    ir::Type type;
    ir::LocationId location;
    /// The axis that it varies along. One that varies along neither is one item wide along the second.
    size_t axis;
    bool is_uniform;
  };

  TileWriter(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled, Outline outline);

  Values AxesAt(ir::ValueId x, ir::ValueId y) const { return Values{x, y} + outer_; }
  /// The first value of the counter that the block of items from `origin` on needs, and how many. All
  /// of them must have started.
  std::array<ir::ValueId, 2> IterationsOfBlock(const std::array<ir::ValueId, 2>& origin,
                                               const std::array<ir::ValueId, 2>& cover);
  /// The item's state and invariants; arbitrary outside the range.
  Values Start(ir::ValueId x, ir::ValueId y);
  /// After the last `Start`. Every team has read the items' arrays, and only one will write them.
  void FinishStarting();
  /// Updates the state at the front of `item`.
  void Step(ir::ValueId x, ir::ValueId y, ir::ValueId counter, const Values& operands, Values& item);
  void Finish(ir::ValueId x, ir::ValueId y, Values item);
  /// The index of an operand's element for the items at `position` along its axis. It may be outside the
  /// buffer.
  ir::ValueId IndexOf(const Source& source, ir::ValueId position, ir::ValueId counter);
  ir::ValueId LoadClamped(const Source& source, ir::ValueId index);
  ir::MemoryId AddMemory(const std::string& name, ir::Space space, ir::Type type, uint32_t capacity);
  /// Lets an item that failed in the loop raise its fault, ends the new kernel function and puts it in the
  /// old one's place.
  void Install();

  ir::Module& module_;
  const Mapping& mapping_;
  const Tile& tile_;
  std::vector<Source> sources_;
  std::vector<ir::Type> item_types_;  ///< Of the state, then the invariants.
  size_t state_size_;
  ir::Function kernel_;
  Writer code_;

 private:
  /// From each work item's 0 or 1, whether any of its group has 1.
  ir::ValueId AnyInGroup(ir::ValueId flag);
  std::array<ir::ValueId, 2> IterationsAtCorners(const std::array<ir::ValueId, 2>& origin,
                                                 const std::array<ir::ValueId, 2>& cover);

  const TiledLoop& tiled_;
  bool starts_anywhere_;
  ir::FunctionId start_;
  ir::FunctionId step_;
  ir::FunctionId finish_;
  Values outer_;
  /// If checks remain in the loop: the position of an item that failed one, or else -1 along the first axis.
  std::optional<ir::MemoryId> failed_;
  /// If the loop is guarded: 1 once one of this work item's items has reached it.
  std::optional<ir::MemoryId> reached_;
};

/// For GPUs: a group stages the operands in local memory, and each work item keeps a tile of items in
/// registers. Needs: what `OutlineLoop` needs, and a shared tile.
void TileInLocalMemory(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled);

/// For GPUs with few items: a group's workers compute the terms of a stage's iterations, while its first warp
/// combines those of the stage before in their order. Needs: what `OutlineLoop` needs, one of `TermTiles`,
/// terms and runs.
void ReduceCooperatively(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled);

/// For NVIDIA's GPUs: a group stages both operands as pairs of halves, and each warp multiplies its part of
/// the block on tensor cores. Needs: what `OutlineLoop` needs, `IsProductOfHalves`, and one of `TensorTiles`.
void TileOnTensorCores(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled);

/// For CPU devices: a work item packs the operands into private panels, and sweeps its block with vectors.
/// Needs: what `OutlineLoop` needs, and a private tile.
void TileWithPacking(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled);

}  // namespace kernlift::schedule
