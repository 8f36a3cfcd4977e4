#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// All that a choice depends on, but for the choices before it.
struct Request {
  LaunchFacts facts;
  Target device;
  Options options;

  bool operator==(const Request&) const = default;
};

/// The variants that one kernel has been given. A launch takes one of them, or waits for a general one,
/// rather than wait for one that fits only its own sizes. It is safe to share between threads, and points to
/// the subject.
class Catalogue {
 public:
  explicit Catalogue(const Subject& subject) : subject_(subject) {}

  /// What the launch is to run now. If that is not its best variant, the plan has a `shortfall`.
  Result<Choice> Choose(const Request& request) const;
  /// Notes that the plan's variant is built, or is about to be.
  void Admit(const LaunchPlan& plan);

 private:
  struct Contents {
    std::set<std::string> keys;
    std::set<std::string> names;  ///< Of their schedules.
    std::set<std::string> fixed_sizes;
    std::set<std::vector<bool>> partial_proofs;
  };

  Result<Choice> ChooseInstead(const Request& request, const Choice& best, const Contents& known) const;
  Result<Choice> Generalise(const Request& request, const Choice& best, const Contents& known) const;
  std::optional<Choice> CheapestKnown(const Request& request, const Contents& known) const;
  bool IsLarge() const { return subject_.survey.call_order.size() > 1; }

  const Subject& subject_;
  mutable std::mutex mutex_;
  Contents contents_;
};

}  // namespace kernlift::schedule
