#pragma once

#include <atomic>
#include <memory>

#include "native/runtime/compile/tuner.h"
#include "native/runtime/compile/variant.h"

namespace kernlift::runtime {

/// A variant that launches have done without.
struct Wish {
  std::atomic<double> lost_seconds = 0;
  std::atomic<bool> is_granted = false;
  std::atomic<bool> is_settled = false;  ///< Its build has ended.
};

/// A prepared launch, with what it was planned for.
struct KnownPlan {
  bool Serves(const Program& program, const driver::Device& launch_device, const LaunchFacts& launch_facts,
              const Options& launch_options) const {
    return device == &launch_device && options == launch_options &&
           program.ArePlannedAlike(facts, launch_facts);
  }
  bool IsOutdated() const { return prepared->IsRetired() || (wish && wish->is_settled); }

  /// Counts a launch, and says whether it has served for longer than a full search would take. Threads may
  /// lose each other's counts, which does no harm.
  bool DeservesSearch() const {
    if (!prepared->plan.is_hasty) return false;
    const double seconds = seconds_served + prepared->plan.seconds * facts.passes;
    seconds_served.store(seconds, std::memory_order_relaxed);
    return 1e6 * seconds > 2 * device->target.SearchMicroseconds();
  }

  const driver::Device* device = nullptr;
  LaunchFacts facts;
  Options options;
  std::shared_ptr<const Prepared> prepared;
  std::shared_ptr<Wish> wish;
  std::shared_ptr<Tuner> tuner;
  /// For a hasty plan, the estimated time of its launches so far.
  mutable std::atomic<double> seconds_served = 0;
};

}  // namespace kernlift::runtime
