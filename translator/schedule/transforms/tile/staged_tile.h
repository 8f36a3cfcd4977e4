#pragma once

#include <array>
#include <optional>
#include <vector>

#include "translator/schedule/transforms/tile/tile_writer.h"

namespace kernlift::schedule {

/// What the tiles have in common whose groups copy operands into local memory, a stage at a time. A stage of
/// an operand holds its elements for the block's positions along its axis, in `Tile::depth` iterations.
class StagedTile : protected TileWriter {
 public:
  StagedTile(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled);
  StagedTile(const StagedTile&) = delete;
  StagedTile& operator=(const StagedTile&) = delete;
  virtual ~StagedTile() = default;

 protected:
  /// So many positions and iterations from another element.
  using Offset = std::array<uint32_t, 2>;

  /// A work item's part in copying a stage, as pieces of `lanes` neighbouring elements.
  struct Copy {
    /// Each lane of each piece.
    std::vector<Offset> Elements() const;

    const Source& source;
    uint32_t lanes = 1;
    bool is_along_loop =
        false;  ///< Neighbouring elements differ in their iteration, or else in their position.
    // The first element, within the stage.
    ir::ValueId position{};
    ir::ValueId iteration{};
    std::vector<Offset> pieces;
  };

  uint32_t WidthOf(const Source& source) const { return source.is_uniform ? 1 : tile_.cover.at(source.axis); }
  /// Runs all of the block's iterations on a work item's `state`, and gives what becomes of it. Each stage is
  /// fetched from global memory while the one before is swept. Needs: all of the items have started.
  Values RunStages(const Values& state);
  /// Loads the work item's part of the stage that starts at iteration `first`.
  virtual Values Fetch(ir::ValueId first) = 0;
  /// Stores that in local memory. The last stage has `left_over` iterations, which is less than its depth.
  virtual void Stash(const Values& fetched, std::optional<ir::ValueId> left_over) = 0;
  /// Runs the iterations of the stage in local memory.
  virtual Values Sweep(ir::ValueId first, std::optional<ir::ValueId> left_over, const Values& state) = 0;

  /// Up to `longest_run` neighbouring work items copy neighbouring pieces, or more if the stage is too narrow
  /// for that. If it has fewer elements than the group has work items, the last ones' lie beyond it.
  Copy CopyOf(const Source& source, uint32_t lanes, uint32_t longest_run = UINT32_MAX);
  /// The copy's elements in the stage that starts at iteration `first`. Those outside the buffer are
  /// arbitrary.
  Values FetchElements(const Copy& copy, ir::ValueId first);
  /// The same bits as scalars of `type`, with one load for each piece. Needs: an aligned operand.
  Values FetchPieces(const Copy& copy, ir::ValueId first, ir::Type type);

  // Along each axis: the work item's id in its group, and the group's first item.
  std::array<ir::ValueId, 2> local_{};
  std::array<ir::ValueId, 2> origin_{};
  ir::ValueId member_{};  ///< The work item's number within the group.

 private:
  Values IndicesOf(const Copy& copy, ir::ValueId first, const std::vector<Offset>& offsets);
};

}  // namespace kernlift::schedule
