#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// All that a choice depends on, but for the choices before it.
struct Request {
  LaunchFacts facts;
  DeviceLimits device;
  Options options;

  bool operator==(const Request&) const = default;
};

/// The variants that one kernel has been given. It keeps their number bounded, and is safe to share between
/// threads. It points to the subject.
class Catalogue {
 public:
  explicit Catalogue(const Subject& subject) : subject_(subject) {}

  /// The cheapest schedule at first. With many variants, one of those if it is nearly as good; at last the
  /// plain one.
  Result<Choice> Choose(const Request& request);

 private:
  std::optional<Choice> CheapestKnown(const Request& request, const std::vector<Offer>& offers);
  bool Admit(const Choice& choice, size_t limit);

  const Subject& subject_;
  std::mutex mutex_;
  std::set<std::string> keys_;
  std::set<std::string> names_;  ///< Of their schedules.
};

}  // namespace kernlift::schedule
