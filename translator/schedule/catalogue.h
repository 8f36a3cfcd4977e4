#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <string>
#include <vector>

#include "translator/schedule/planner.h"
#include "translator/schedule/precedent.h"
#include "translator/schedule/shortlist.h"

namespace kernlift::schedule {

/// The variants that one kernel has been given. A launch takes one of them, or waits for a general one,
/// rather than wait for one that fits only its own sizes. It is safe to share between threads.
class Catalogue {
 public:
  explicit Catalogue(std::shared_ptr<const analysis::Survey> kernel) : kernel_(std::move(kernel)) {}

  /// What the launch is to run now. If that is not its best variant, the plan has a `shortfall`.
  Result<Choice> Choose(Request request) const;
  /// The plan of that choice, which is then admitted; or that of `PlanLikeEarlier`.
  Result<LaunchPlan> Plan(const Request& request);
  /// A plan with an admitted variant, if a `Precedent` or a `Shortlist` gives one.
  std::optional<LaunchPlan> PlanLikeEarlier(const Request& request) const;
  /// It changes whenever that might come to give another plan.
  size_t revision() const { return searches_ + admissions_; }
  /// Notes that the plan's variant is built, or is about to be.
  void Admit(const LaunchPlan& plan);
  /// Whether a launch would wait long for one more build.
  bool IsLarge() const;

 private:
  struct Contents {
    std::set<std::string> schedules;
    std::set<std::string> names;
    std::set<std::string> fixed_sizes;
    std::set<std::vector<bool>> partial_proofs;
  };

  /// Whether the plan may be taken to serve only once.
  bool IsHasty(const Request& request) const;
  Result<Choice> ChooseInstead(const Request& request, const Choice& best, const Contents& known) const;
  Result<Choice> Generalise(const Request& request, const Choice& best, const Contents& known) const;
  std::optional<Choice> CheapestKnown(const Request& request, const Contents& known) const;

  std::shared_ptr<const analysis::Survey> kernel_;
  mutable std::shared_mutex mutex_;
  Contents contents_;
  std::atomic<size_t> searches_ = 0;
  std::atomic<size_t> admissions_ = 0;
  /// The latest last. A new variant may suit their launches better, so it ends them.
  std::vector<std::shared_ptr<const Precedent>> precedents_;
  std::map<Shortlist::SizeClass, std::shared_ptr<const Shortlist>> shortlists_;  ///< It ends these too.
};

}  // namespace kernlift::schedule
