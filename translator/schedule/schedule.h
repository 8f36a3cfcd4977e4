#pragma once

#include <memory>
#include <optional>

#include "translator/schedule/cost/estimate.h"
#include "translator/schedule/transforms/tile/find.h"

namespace kernlift::schedule {

/// The specialised code, and the items that run it: those of the interior if there is one, else all.
struct Refinement {
  std::optional<analysis::Interior> interior;
  Specialisation special;
};

/// One way to run a launch, and what it would cost.
struct Schedule {
  enum class Kind : uint8_t { kPlain, kPermuted, kUnrolled, kStrips, kLanes, kTiled };

  Kind kind = Kind::kPlain;
  Layout layout;
  /// The layout was chosen for speed. Otherwise it is the user's dimensions, one work item for each item.
  bool is_rearranged = false;
  Sizes range{1, 1, 1};  ///< The device's, before it is padded to whole groups.
  Sizes group{1, 1, 1};

  std::shared_ptr<const Refinement> refinement;
  Coarsening coarsening;
  double kept_words = 0;  ///< What each item of a coarsening holds in registers over a loop.

  /// Of a tiled schedule.
  std::shared_ptr<const Tiling> loop;
  Tile tile;
  std::array<uint32_t, 2> cover{1, 1};  ///< In this launch; at most the tile's.

  Load load;
  Estimate estimate;
};

}  // namespace kernlift::schedule
