#include "translator/schedule/catalogue.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// Beyond this many, launches that would need another get the plain one.
constexpr size_t kMaxVariants = 48;
constexpr size_t kMaxPrecedents = 8;
constexpr size_t kMaxShortlists = 1024;
constexpr size_t kManySearches = 16;
// A variant that exists serves a launch for which it is estimated to be this much slower than a new one.
constexpr double kToleratedShare = 1.15;
constexpr double kToleratedLaunches = 0.6;
// The estimates say little of what checks cost, and nothing of schedules that are not weighed.
constexpr double kLeastLostShare = 0.05;
constexpr double kLongBuildSeconds = 1.5;

double SecondsOf(const Choice& choice) { return 1e-6 * choice.chosen().estimate.microseconds; }

// About what a driver takes.
double BuildSeconds(const analysis::Survey& survey) {
  constexpr double kLeast = 0.3;
  constexpr double kEachValue = 1e-3;
  double values = 0;
  for (const ir::FunctionId id : survey.call_order)
    values += static_cast<double>(survey.module.functions[id].values.size());
  return kLeast + kEachValue * values;
}

// With one variant for all sizes of short loops, and optionally for all sets of checks too.
Request Generally(Request request, bool proves) {
  request.may_fix_sizes = false;
  request.options.prove_checks &= proves;
  return request;
}

// A kernel whose sizes keep changing may use each plan just once.
Request ForOneUse(Request request) {
  Tuning::Nest& nest = request.target.tuning.nest;
  nest.fewest_launches_to_cut = nest.launches_per_search;
  return request;
}

bool IsShorterThanSearch(const Choice& choice) {
  return choice.chosen().estimate.microseconds * choice.launch->facts.passes <
         choice.launch->target.SearchMicroseconds();
}

// What a general variant leaves out has not been switched off by the user.
void ExplainReuse(const Choice& best, Choice& taken) {
  for (Note& note : taken.notes) {
    const auto own = std::ranges::find(best.notes, note.name, &Note::name);
    if (note.reason == kSwitchedOff && own != best.notes.end() && own->reason != kSwitchedOff)
      note.reason = "this variant keeps every check, so that other sizes need no build of their own";
  }
  taken.notes.push_back(
      {"reuse", true, "a more general variant spares this launch the wait for a build of its own"});
}

}  // namespace

bool Catalogue::IsLarge() const {
  return kernel_->call_order.size() > 1 && BuildSeconds(*kernel_) > kLongBuildSeconds;
}

// The order of a sum may not rest on earlier launches, and a plain variant is no matter of choice.
bool Catalogue::IsHasty(const Request& request) const {
  return searches_ >= kManySearches && !request.facts.is_repeated && !request.options.reorder &&
         request.options != request.options.Plain();
}

Result<Choice> Catalogue::Choose(Request request) const {
  // The order of a sum may not rest on what earlier launches have built.
  if (request.options.reorder) return schedule::Choose(kernel_, Generally(request, true));
  if (IsHasty(request)) request = ForOneUse(std::move(request));
  Result<Choice> best = schedule::Choose(kernel_, request);
  std::unique_lock lock(mutex_);
  if (!best || contents_.schedules.contains(best->plan.Key())) return best;
  const Contents known = contents_;
  lock.unlock();
  if ((known.schedules.empty() && !IsLarge()) || request.options == request.options.Plain()) return best;
  Result<Choice> taken = ChooseInstead(request, *best, known);
  if (!taken || taken->plan.Key() == best->plan.Key()) return best;
  if (known.schedules.size() >= kMaxVariants) return taken;

  const double seconds = SecondsOf(*taken) * request.facts.passes;
  const double share = std::max(kLeastLostShare, seconds > 0 ? 1 - SecondsOf(*best) / SecondsOf(*taken) : 0);
  const double build_seconds = BuildSeconds(*kernel_);
  if (seconds * share > build_seconds) return best;
  ExplainReuse(*best, *taken);
  // A large kernel gains little from proofs, and a CPU's driver would compile it again at its first launch.
  if (!IsLarge())
    taken->plan.shortfall = std::make_shared<Shortfall>(Shortfall{best->plan, seconds, share, build_seconds});
  return taken;
}

Result<LaunchPlan> Catalogue::Plan(const Request& request) {
  if (std::optional<LaunchPlan> plan = PlanLikeEarlier(request)) return std::move(*plan);
  const bool is_hasty = IsHasty(request);
  Result<Choice> choice = Choose(request);
  if (!choice) return choice.errors();
  ++searches_;
  choice->plan.is_hasty = is_hasty && IsShorterThanSearch(*choice);
  // A plain variant is asked for to try the compiler, or after a failure. Neither tells of launches to come.
  if (request.options != request.options.Plain()) Admit(choice->plan);
  auto precedent = Precedent::Of(*choice);
  const std::scoped_lock lock(mutex_);
  if (precedent) {
    if (precedents_.size() == kMaxPrecedents) precedents_.erase(precedents_.begin());
    precedents_.push_back(std::move(precedent));
  }
  if (choice->plan.is_hasty) {
    if (shortlists_.size() == kMaxShortlists) shortlists_.clear();
    auto& shortlist = shortlists_[Shortlist::SizeClassOf(*kernel_, request.facts)];
    shortlist = std::make_shared<const Shortlist>(*choice, shortlist.get());
  }
  return std::move(choice->plan);
}

std::optional<LaunchPlan> Catalogue::PlanLikeEarlier(const Request& request) const {
  if (request.facts.is_repeated) return std::nullopt;
  const Shortlist::SizeClass size_class = Shortlist::SizeClassOf(*kernel_, request.facts);
  std::shared_lock lock(mutex_);
  const std::vector precedents = precedents_;
  const auto found = shortlists_.find(size_class);
  const auto shortlist = found != shortlists_.end() ? found->second : nullptr;
  lock.unlock();
  for (const auto& precedent : precedents) {
    if (std::optional<LaunchPlan> plan = precedent->Follow(request)) return plan;
  }
  if (!shortlist || !IsHasty(request)) return std::nullopt;
  return shortlist->Plan(kernel_, ForOneUse(request), [this](const LaunchPlan& plan) {
    const std::string key = plan.Key();
    const std::shared_lock own(mutex_);
    return contents_.schedules.contains(key);
  });
}

Result<Choice> Catalogue::ChooseInstead(const Request& request, const Choice& best,
                                        const Contents& known) const {
  Result<Choice> general = Generalise(request, best, known);
  if (!general || known.schedules.contains(general->plan.Key())) return general;
  const bool is_full = known.schedules.size() >= kMaxVariants;
  std::optional<Choice> built = CheapestKnown(request, known);
  const double tolerated = kToleratedShare * SecondsOf(*general) +
                           1e-6 * kToleratedLaunches * request.target.costs.machine.launch_microseconds;
  if (built && (is_full || BuildSeconds(*kernel_) > kLongBuildSeconds || SecondsOf(*built) <= tolerated))
    return std::move(*built);
  if (!is_full) return general;
  Result<Choice> plain = schedule::Choose(kernel_, {request.facts, request.target, request.options.Plain()});
  if (plain) {
    for (Note& note : plain->notes) note.reason = Format("the kernel already has {} variants", kMaxVariants);
  }
  return plain;
}

// A kernel's first fixed sizes and first partial proofs are likely to last. Once they have changed, they are
// likely to change again. A large kernel cannot afford even one change.
Result<Choice> Catalogue::Generalise(const Request& request, const Choice& best,
                                     const Contents& known) const {
  const auto is_another = [](const auto& earlier, const auto& value) {
    return !earlier.empty() && !earlier.contains(value);
  };
  const auto& [name, sizes, proofs] = best.plan.traits;
  const bool sizes_vary = !sizes.empty() && is_another(known.fixed_sizes, sizes);
  const bool proofs_vary = !proofs.empty() && (IsLarge() || is_another(known.partial_proofs, proofs));
  if (!sizes_vary && !proofs_vary) return best;
  Request general = Generally(request, !proofs_vary);
  general.may_fix_sizes = !sizes_vary;
  return schedule::Choose(kernel_, std::move(general));
}

std::optional<Choice> Catalogue::CheapestKnown(const Request& request, const Contents& known) const {
  std::optional<Choice> cheapest;
  const auto consider = [&](const Result<Choice>& choice) {
    if (!choice || !known.schedules.contains(choice->plan.Key())) return false;
    if (!cheapest || SecondsOf(*choice) < SecondsOf(*cheapest)) cheapest = *choice;
    return true;
  };
  for (const bool proves : {true, false}) {
    const Result<Choice> first = schedule::Choose(kernel_, Generally(request, proves));
    if (consider(first) || !first) continue;
    std::multimap<double, size_t> likely;
    for (size_t i = 0; i < first->candidates.size(); ++i) {
      const Candidate& candidate = first->candidates[i];
      if (i != first->taken && known.names.contains(candidate.Name()))
        likely.emplace(candidate.estimate.microseconds, i);
    }
    for (const auto& [time, position] : likely) {
      if (consider(schedule::Choose(kernel_, Generally(request, proves), position))) break;
    }
  }
  return cheapest;
}

void Catalogue::Admit(const LaunchPlan& plan) {
  const auto& [name, sizes, proofs] = plan.traits;
  const std::scoped_lock lock(mutex_);
  if (!contents_.schedules.insert(plan.Key()).second) return;
  ++admissions_;
  precedents_.clear();
  shortlists_.clear();
  contents_.names.insert(name);
  if (!sizes.empty()) contents_.fixed_sizes.insert(sizes);
  if (!proofs.empty()) contents_.partial_proofs.insert(proofs);
}

}  // namespace kernlift::schedule
