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
  /// Its offer makes other kernels of this one, and explores them. It comes after all other offers, even if
  /// one has been imposed, and only if the best of them leaves time to gain.
  bool rewrites_nest = false;
  /// Every `Shortlist` has it, since a schedule may be wrong without it, or need not show that it has helped.
  bool is_always_offered = false;
};

template <typename Data>
inline constexpr Transformation::Syntax kSyntaxOf{Data::kName, StepOf<Data>::Parse};

/// The candidates' positions, from the lowest bid on. Among equals, the one with the fewest steps comes
/// first.
std::vector<size_t> Ranking(const std::vector<Candidate>& candidates);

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
  /// The analysis of a rewritten kernel. Null if the device cannot run it, or too many have been analysed.
  std::shared_ptr<const LaunchAnalysis> Analyse(ir::Module module, Request request);
  /// Allows as many analyses again. It is for a rewrite that has one result, and so cannot multiply the work.
  void RenewAnalyses() { *analyses_ = 0; }
  /// Whether every candidate so far takes long enough to be worth cutting into several kernels.
  bool IsLong() const;
  /// The best few candidates, cheapest first, that the transformations up to the current one find for it.
  std::vector<Candidate> Explore(std::shared_ptr<const LaunchAnalysis> rewritten) const;

  /// The plain one, or the imposed one, is first.
  std::vector<Candidate> candidates;
  /// What each transformation's offer has given.
  std::vector<std::string> reasons;
  bool is_imposed = false;

 private:
  Search(std::shared_ptr<const LaunchAnalysis> launch, Pipeline pipeline, std::shared_ptr<size_t> analyses);
  void Estimate();
  bool MayGainFromRewriting() const;
  bool TakesLongerThan(double launches) const;

  Pipeline pipeline_;
  std::shared_ptr<size_t> analyses_;  ///< Of rewritten kernels, in this search and all that it has started.
  double plain_microseconds_ = 0;     ///< It stands for the estimate of an imposed candidate.
};

}  // namespace kernlift::schedule
