#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translator/schedule/framework/candidate.h"

namespace kernlift::schedule {

class Search;

/// Reasons that many transformations give for not being applied.
inline constexpr const char* kSwitchedOff = "it is switched off";
inline constexpr const char* kOutbid = "a schedule without it is estimated to be as fast or faster";

/// One way of changing how a launch runs, without changing its result. `pipeline.def` lists them all.
///
/// `offer` and `refine` each give the reason that `explain` prints if the chosen schedule lacks the
/// transformation. With an empty one, it is not mentioned. Any of the functions may be null.
struct Transformation {
  /// How its steps are read from a schedule's text.
  struct Syntax {
    std::string_view name;
    std::shared_ptr<const Step> (*parse)(Fields& fields) = nullptr;
  };

  std::string_view title;
  Syntax step;
  /// Finds where it applies, and extends candidates or adds new ones. What it says of their loop nests, or
  /// their loads, is its estimate.
  std::string (*offer)(Search& search) = nullptr;
  /// For one that is not weighed against others: extends the candidate that has been chosen.
  std::string (*refine)(Candidate& chosen) = nullptr;
  /// Says what it does in the chosen candidate; empty if it has no part there.
  std::string (*describe)(const Candidate& chosen) = nullptr;
};

template <typename Data>
inline constexpr Transformation::Syntax kSyntaxOf{Data::kName, StepOf<Data>::Parse};

/// The candidates for one launch, while the transformations extend them in turn.
class Search {
 public:
  using Pipeline = std::span<const Transformation* const>;

  /// Lets each transformation make its offer, and then estimates the candidates.
  Search(std::shared_ptr<const LaunchAnalysis> launch, Pipeline pipeline);

  const LaunchAnalysis& launch() const { return *candidates[0].launch; }
  /// The candidate that no optimisation extends.
  const Candidate& plain() const { return candidates[0]; }
  /// The candidate for single items that is still open: for the interior if `peeled` and there is one.
  const Candidate& Open(bool peeled) const;

  /// Drops all others. It is for a candidate that the cost model cannot weigh.
  void Impose(Candidate candidate);
  /// The candidates that the transformations before the current one find for another form of the kernel.
  std::vector<Candidate> Explore(std::shared_ptr<const LaunchAnalysis> other) const;

  /// The plain one is first. When the search has ended, no two are alike.
  std::vector<Candidate> candidates;
  /// What each transformation's offer has given.
  std::vector<std::string> reasons;
  bool is_imposed = false;

 private:
  void Estimate();

  Pipeline pipeline_;
};

}  // namespace kernlift::schedule
