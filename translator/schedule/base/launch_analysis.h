#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/schedule/base/groups.h"
#include "translator/types/launch.h"

namespace kernlift::schedule {

/// One launch on one device, as the scheduler is asked to plan it.
struct Request {
  LaunchFacts facts;
  Target target;
  Options options;
  /// A schedule may hold for one length of a short loop only.
  bool may_fix_sizes = true;
  /// So many of the last scalars are sizes that rewrites of the loop nest have added. They become words.
  size_t added_sizes = 0;
  /// If set, the labels of the candidates that have won for similar launches. Others need not be offered.
  std::shared_ptr<const std::set<std::string>> shortlisted;
};

/// What the analyses say of one request. Every transformation starts from it, and none changes it.
struct LaunchAnalysis : Request {
  /// Fails with what the device lacks. The survey must outlive the result.
  static Result<std::shared_ptr<const LaunchAnalysis>> Of(std::shared_ptr<const analysis::Survey> kernel,
                                                          Request request);

  LaunchAnalysis(std::shared_ptr<const analysis::Survey> kernel, Request request);

  double Items() const { return ItemsOf(facts); }
  bool MayFault() const;

  /// Why the kernel's code cannot be copied to any gain; empty if it can.
  std::string ObstacleToCopying() const;
  /// Why one work item cannot do the work of several; empty if it can.
  std::string ObstacleToMerging() const { return obstacle.empty() ? ObstacleToCopying() : obstacle; }
  /// Why an item's code cannot be specialised for this launch; empty if it can.
  std::string ObstacleToSpecialising() const;
  /// As " at K.run(K.java:7)"; empty if the place is not known.
  std::string Where(ir::LocationId location) const;
  /// The same for the end of one of the kernel function's blocks.
  std::string Where(ir::BlockId block) const;

  const std::shared_ptr<const analysis::Survey> survey_owner;
  const analysis::Survey& survey;
  const analysis::Ranges ranges;
  /// For each check, whether it is left out.
  const std::vector<bool> proven;
  /// The words that every schedule has.
  const std::vector<int32_t> words;
  /// Why the user's items must stay as they are; empty if they may be rearranged.
  const std::string obstacle;
  /// About the bytes that one pass reads, and those that it writes.
  const double memory_bytes;
  const std::vector<BufferUse> buffers;
  /// Of each local and private memory.
  IdVector<ir::MemoryId, uint32_t> capacities;
  /// The flaws of the device that the launch may meet, where the user has accepted them.
  Diagnostics flaws;

 private:
  std::string FindObstacle() const;
  double CountBytes() const;
};

}  // namespace kernlift::schedule
