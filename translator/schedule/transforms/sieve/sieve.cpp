// Sieving. Where a guard such as `(x + y + pass) % 2 == 0` leaves only every nth item of a row anything to
// do, only those items get a work item. They run as written, guard included, so they need not be independent.

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/sieve/congruence.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::Wide;

struct SieveStep : Sieve {
  static constexpr std::string_view kName = "sieve";
  static constexpr Level kLevel = Level::kKernel;

  void Apply(Rewrite& rewrite) const { rewrite.mapping.sieve = *this; }
};

Wide Modulo(Wide value, Wide period) { return value - (analysis::FloorDivide(value, period) * period); }

// What a step along a whole dimension adds to the form, if that is the same everywhere.
std::optional<Wide> StepAlong(int dimension, const Congruence& guard, const analysis::Grid& grid) {
  const analysis::Linear id = grid.IdOf(dimension);
  const auto lowest = std::ranges::find(id.terms, 1, &analysis::Term::coefficient);
  const Wide step = lowest == id.terms.end() ? 0 : guard.form.CoefficientOf(lowest->variable);
  const bool is_even = std::ranges::all_of(id.terms, [&](const analysis::Term& digit) {
    return (guard.form.CoefficientOf(digit.variable) - (step * digit.coefficient)) % guard.period == 0;
  });
  return is_even ? std::optional(step) : std::nullopt;
}

// The same for each of the layout's axes and then for the pass; empty unless they alone decide the guard.
std::vector<Wide> StepsAlong(const Layout& layout, const Congruence& guard, const analysis::Grid& grid) {
  for (const analysis::Term& term : guard.form.terms) {
    if (!grid.IsAxis(term.variable) && term.coefficient % guard.period != 0) return {};
  }
  std::vector<Layout::Entry> entries = layout.entries;
  entries.push_back({{.dimension = analysis::Axis::kPass}});
  std::vector<Wide> steps;
  for (const Layout::Entry& entry : entries) {
    const std::optional<Wide> step = entry.variable == kNo<analysis::VariableId>
                                         ? StepAlong(entry.axis.dimension, guard, grid)
                                         : guard.form.CoefficientOf(entry.variable);
    if (!step) return {};
    steps.push_back(Modulo(*step, guard.period));
  }
  return steps;
}

// Solves the guard for the first axis.
std::optional<Candidate> Sieved(Candidate candidate, const Layout& layout, const Congruence& guard) {
  const LaunchAnalysis& launch = *candidate.launch;
  const std::vector<Wide> steps = StepsAlong(layout, guard, launch.ranges.grid);
  if (steps.size() < 2 || (steps[0] != 1 && steps[0] != guard.period - 1)) return std::nullopt;
  // Items that may race stay together in the groups that the user has named.
  if (!launch.facts.local_is_derived && !launch.obstacle.empty() &&
      (layout.HasGridAxes() || launch.facts.local[0] % guard.period != 0))
    return std::nullopt;
  Wide largest = guard.period;
  const auto word_for = [&](Wide step) {
    candidate.words.push_back(static_cast<int32_t>(Modulo(steps[0] == 1 ? -step : step, guard.period)));
    return static_cast<uint32_t>(candidate.words.size() - 1);
  };
  const auto factor_for = [&](Wide step, int64_t extent) {
    largest += step == 0 ? 0 : Wide{guard.period} * extent;
    return step == 0 ? Affine::Factor::kZero : guard.period == 2 ? Affine::Factor::kOne : word_for(step);
  };
  Affine phase{.base = word_for(guard.form.constant), .axes = {Affine::Factor::kZero}};
  for (size_t axis = 1; axis < layout.entries.size(); ++axis)
    phase.axes.push_back(factor_for(steps[axis], layout.entries[axis].axis.extent));
  phase.pass = factor_for(steps.back(), launch.facts.passes);
  candidate.Rearrange(layout);
  candidate.Thin(guard.period);
  if (largest > INT32_MAX || Wide{guard.period} * candidate.Global()[0] > INT32_MAX) return std::nullopt;
  candidate.words[word::Cover(0)] = guard.period;
  candidate.Add(SieveStep{{guard.is_literal ? guard.period : 0, std::move(phase)}});
  candidate.Label("sieved");
  candidate.Close();
  return candidate;
}

std::string OfferSieve(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (launch.survey.observes_groups || launch.survey.uses_atomics || !launch.ObstacleToCopying().empty())
    return "";
  for (const Congruence& guard : FindCongruences(launch)) {
    for (const Layout& layout :
         {Layout::OfDimensions(launch.facts), Layout::OfAxes({}, launch.ranges.grid)}) {
      std::optional<Candidate> candidate = Sieved(search.Open(false), layout, guard);
      if (!candidate) continue;
      if (!launch.options.permute) return kSwitchedOff;
      search.candidates.push_back(std::move(*candidate));
      return kOutbid;
    }
  }
  return "";
}

std::string DescribeSieve(const Candidate& chosen) {
  if (chosen.schedule.All<SieveStep>().empty()) return "";
  return Format("one item in {} along {} can pass the kernel's guard, and only those run", chosen.period,
                chosen.layout.NameOfAxis(0, chosen.launch->ranges.grid));
}

}  // namespace

extern const Transformation kSieve{
    .title = "sieving", .step = kSyntaxOf<SieveStep>, .offer = OfferSieve, .describe = DescribeSieve};

}  // namespace kernlift::schedule
