#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <variant>

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/base/layout.h"
#include "translator/schedule/cost/estimate.h"
#include "translator/schedule/transforms/tile/terms.h"

namespace kernlift::schedule {

/// What a block's tile must make room for. Sizes are in 32-bit words.
struct Demand {
  /// An operand.
  struct Stream {
    /// How many different elements a block of items reads in one iteration.
    uint32_t WidthIn(const std::array<uint32_t, 2>& items) const { return axis ? items.at(*axis) : 1; }

    std::optional<size_t> axis;  ///< The one that it varies along.
    uint32_t words = 1;
    bool runs_along_loop = false;
    uint32_t piece = 1;  ///< The elements that one load can bring.
  };

  int64_t Blocks(const std::array<uint32_t, 2>& cover) const {
    return (extents[0] + cover[0] - 1) / cover[0] * ((extents[1] + cover[1] - 1) / cover[1]) * layers;
  }
  /// Those of them that run the loop. The edge of a triangle passes through some whose other items do not.
  double BusyBlocks(const std::array<uint32_t, 2>& cover) const {
    const auto all = static_cast<double>(Blocks(cover));
    return std::min(all, all * entering_share + std::sqrt(all) / 2);
  }
  /// The iterations that a block runs: all that any of its items has.
  double TripsOfBlock(const std::array<uint32_t, 2>& cover) const {
    return trips + (slopes[0] * (cover[0] - 1) + slopes[1] * (cover[1] - 1)) / 2;
  }

  std::array<int64_t, 2> extents{1, 1};
  int64_t layers = 1;         ///< The product of the other axes' extents.
  double entering_share = 1;  ///< Of the items, those that come to the loop.
  double trips = 0;           ///< Of an average item.
  double most_trips = 0;      ///< Of the longest, if they differ.
  /// How far the two ends of an item's iterations move from one item to the next along each axis.
  std::array<double, 2> slopes{};
  std::vector<Stream> streams;
  uint32_t item_words = 0;  ///< Its state and invariants.
  uint32_t widest_words = 1;
  uint32_t step_operations = 1;
  uint32_t kernel_operations = 1;
  double direct_loads = 0;  ///< In each iteration, of what is not staged.
  Price step;
  Price rest;                    ///< Of the code around the loop.
  bool has_own_rows = false;     ///< In one dimension, each item reads along a row that no other does.
  double rest_waits = 0;         ///< Such an item's round trips to memory in its other loops.
  bool shares_operands = false;  ///< Staging them may gain.
  bool suits_tensor_cores = false;
  std::optional<Terms> terms;  ///< If staging those may gain.
  Runs runs;                   ///< For those.
};

/// A loop that can be tiled, still without a tile.
struct Tiling {
  TiledLoop tiled;
  Layout layout;
  Demand demand;
  std::vector<int32_t> words;  ///< The launch's, with those that the tiled reads.
};

/// The kernel's busiest loop in which neighbouring work items read the same elements, or whose terms a GPU's
/// idle work items could compute; or why there is none. Needs: independent work items, in a reducible kernel
/// without calls.
std::variant<Tiling, std::string> FindTiledLoop(const LaunchAnalysis& launch);

}  // namespace kernlift::schedule
