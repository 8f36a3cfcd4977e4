#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "translator/analysis/uniformity.h"
#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {

/// What one work item of a group does from the kernel's start, or from a barrier, up to the next or to its
/// end.
struct BarrierRegion {
  /// The local ids along the three dimensions, then the work item's number within the group.
  static constexpr size_t kOwnParameters = 4;

  bool MayFault() const;
  /// The function as one of the user's items. It gives true, or after a fault false.
  ir::Function AsItem() const;

  /// It takes its own parameters, then `shared`. It has no results.
  ir::Function function;
  Values shared;  ///< Values of the kernel that are the same for all work items.
  /// Work items that are neighbours along dimension 0 may run it in step: they do not update one element.
  bool suits_lanes = false;
  bool ends_at_barrier = false;  ///< It may end at a barrier.
};

size_t CountBarriers(const analysis::Structure& kernel);

/// Why the kernel cannot be cut into regions; empty if it can.
std::string ObstacleToRegions(const LaunchAnalysis& launch);

/// A kernel cut at its barriers.
class BarrierRegions {
 public:
  /// Adds an array of `work items` elements to the module for each value of a work item's own that outlasts a
  /// barrier. Needs: a kernel function that takes its global ids, and has no `ObstacleToRegions`.
  BarrierRegions(ir::Module& module, uint32_t group_size);

  /// The kernel function with only what all work items share: their way from barrier to barrier, and the
  /// values that they have in common. It has no effects, and may only go past a start once its region has run
  /// without a fault.
  ir::Function Skeleton() const;
  /// The blocks at which regions start. They have no parameters.
  const std::vector<ir::BlockId>& starts() const { return starts_; }
  /// Those of all barriers together.
  int64_t fences() const { return fences_; }

  BarrierRegion From(ir::BlockId start) const;

 private:
  using Copies = std::map<ir::ValueId, ir::ValueId>;

  void FindLive();
  void ChooseKept(uint32_t group_size);
  void FindApart();
  std::vector<ir::BlockId> BlocksFrom(ir::BlockId start) const;
  bool SuitsLanes(const std::vector<ir::BlockId>& blocks) const;
  ir::ValueId Restore(ir::ValueId value, Writer& code, Copies& copies, Values& shared) const;
  void Save(ir::BlockId next, const std::vector<ir::BlockId>& blocks, Writer& code) const;

  ir::Module& module_;
  std::vector<ir::BlockId> starts_;
  int64_t fences_ = 0;
  const ir::Function kernel_;
  const analysis::Structure structure_;
  const analysis::Uniformity uniformity_;
  IdVector<ir::BlockId, std::set<ir::ValueId>> live_;  ///< On entering each block.
  std::map<ir::ValueId, ir::MemoryId> kept_;
  /// The ints that differ between any two neighbours along dimension 0.
  IdVector<ir::ValueId, bool> is_apart_;
};

}  // namespace kernlift::schedule
