#pragma once

#include <string>
#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/types/launch.h"
#include "translator/schedule/base/groups.h"

namespace kernlift::schedule {

/// One launch on one device, analysed: what every candidate schedule starts from. It points to its arguments.
struct LaunchAnalysis {
  LaunchAnalysis(const analysis::Survey& of, const LaunchFacts& launch, const Target& limits,
            const Options& switches);

  double Items() const { return ItemsOf(facts); }
  bool MayFault() const;

  /// Why the kernel's code cannot be copied to any gain; empty if it can.
  std::string ObstacleToCopying() const;
  /// Why each item's code must stay as it is; empty if it may be rewritten.
  std::string ObstacleToRewriting() const { return survey.observes_groups ? obstacle : ObstacleToCopying(); }
  /// Why one work item cannot do the work of several; empty if it can.
  std::string ObstacleToMerging() const { return obstacle.empty() ? ObstacleToRewriting() : obstacle; }
  /// As " at K.run(K.java:7)"; empty if the place is not known.
  std::string Where(ir::LocationId location) const;
  /// The same for the end of one of the kernel function's blocks.
  std::string Where(ir::BlockId block) const;

  const analysis::Survey& survey;
  const LaunchFacts& facts;
  const Target& device;
  const Options& options;
  const analysis::Ranges ranges;
  /// For each check, whether it is left out.
  const std::vector<bool> proven;

  /// The words that every variant has.
  const std::vector<int32_t> words;
  /// Why the user's items must stay as they are; empty if they may be rearranged.
  const std::string obstacle;
  /// About the bytes that one pass reads, and those that it writes.
  const double memory_bytes;

 private:
  std::string FindObstacle() const;
  double CountBytes() const;
};

}  // namespace kernlift::schedule
