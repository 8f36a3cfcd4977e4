#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <queue>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "native/runtime/compile/forecast.h"
#include "native/runtime/compile/known_plan.h"

namespace kernlift::runtime {

/// The remark for a launch that went on with the plain variant after the tuned one failed for this reason.
Diagnostic DescribeDemotion(Diagnostic reason);

/// The builds and recent plans of one program, for all devices. Safe to share between threads.
class Variants {
 public:
  Variants(std::shared_ptr<const Program> program, BinaryCache cache);

  const Program& program() const { return *program_; }
  const std::shared_ptr<const Program>& shared_program() const { return program_; }

  /// Plans the launch and builds its variant, each unless that has been done. A tuned variant that does not
  /// build gives way to the plain one. Adds times, and for a new build its source and remarks, to `outcome`.
  /// Once launches have lost enough time to a general variant, their best one is built in the background.
  /// Those that take long are tuned. Where their sizes change regularly, they are planned ahead.
  Result<std::shared_ptr<const Prepared>> Prepare(const driver::Device& device, const LaunchFacts& facts,
                                                  const Options& options, Outcome& outcome);

  /// Keeps later launches from a tuned variant that failed to run.
  void Reject(const Prepared& prepared, const Diagnostics& reasons);

 private:
  /// With whether math is fast, and the plan's schedule.
  using VariantKey = std::tuple<const driver::Device*, bool, std::string>;

  /// Enough for a loop whose sizes change at each turn, as an elimination's do, to be planned only once. A
  /// plan takes about 2 KB.
  static constexpr size_t kKnownPlans = 4096;

  size_t HashOf(const driver::Device& device, const LaunchFacts& facts, const Options& options) const;
  /// Null if the launch needs `Plan`.
  std::shared_ptr<const KnownPlan> PlanQuickly(const driver::Device& device, const LaunchFacts& facts,
                                               const Options& options);
  Result<std::shared_ptr<const KnownPlan>> Plan(const driver::Device& device, const LaunchFacts& facts,
                                                const Options& options, bool is_repeated, Outcome& outcome);
  std::shared_ptr<const KnownPlan> Complete(Prepared prepared, LaunchFacts facts, const Options& options);
  /// Null unless the plan takes no full search, and its variants are built. It is the forecast's planner too.
  std::shared_ptr<const KnownPlan> PlanLikeEarlier(const driver::Device& device, LaunchFacts facts,
                                                   const Options& options);
  std::shared_ptr<const KnownPlan> FindPlan(size_t hash);
  void KeepPlan(size_t hash, std::shared_ptr<const KnownPlan> plan);
  /// Null unless the plan has a shortfall that may yet be made good.
  std::shared_ptr<Wish> WishFor(const driver::Device& device, const LaunchPlan& plan, const Options& options);
  Result<Prepared> PlanAndBuild(const driver::Device& device, LaunchFacts facts, const Options& options,
                                Outcome& outcome);
  Result<Prepared> BuildOnce(const driver::Device& device, const LaunchPlan& plan, const Options& options,
                             Outcome& outcome);
  /// The device's context if a variant has it, which spares the move to a large stack. Otherwise null.
  std::shared_ptr<DeviceContext> KnownContext(const driver::Device& device);
  /// The plan with the places of its variants, which may not be built yet.
  Prepared SlotsFor(const std::shared_ptr<DeviceContext>& context, const Options& options,
                    const LaunchPlan& plan);
  std::vector<Prepared> RivalsOf(const KnownPlan& known);
  std::shared_ptr<Variant> SlotFor(const std::shared_ptr<DeviceContext>& context, const Options& options,
                                   const std::string& key);
  void CountLoss(const std::shared_ptr<Wish>& wish, const Prepared& instead, int32_t passes,
                 const Options& options);

  std::shared_ptr<const Program> program_;
  BinaryCache cache_;
  std::mutex mutex_;
  std::unordered_map<size_t, std::shared_ptr<const KnownPlan>> plans_;  ///< By a hash of what they are for.
  std::queue<size_t> arrivals_;  ///< Those hashes, the oldest first. Some may have gone already.
  std::map<VariantKey, std::shared_ptr<Variant>> variants_;
  std::map<VariantKey, std::shared_ptr<Wish>> wishes_;
  Forecast forecast_;  ///< Its threads use all the above, so it is destroyed first.
};

}  // namespace kernlift::runtime
