#include "translator/schedule/catalogue.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// Beyond this many, launches that would need another get the plain one.
constexpr size_t kMaxVariants = 48;
// A variant that exists serves a launch for which it is estimated to be this much slower than a new one.
constexpr double kToleratedShare = 1.15;
constexpr double kToleratedMicroseconds = 3;
// The estimates say little of what checks cost, and nothing of schedules that are not weighed.
constexpr double kLeastLostShare = 0.05;

double SecondsOf(const Choice& choice) {
  return choice.offers.empty() ? 0 : 1e-6 * choice.offers.at(choice.taken).schedule.estimate.microseconds;
}

// About what a driver takes.
double BuildSeconds(const analysis::Survey& survey) {
  constexpr double kLeast = 0.3;
  constexpr double kEachValue = 1e-3;
  double values = 0;
  for (const ir::FunctionId id : survey.call_order)
    values += static_cast<double>(survey.module.functions[id].values.size());
  return kLeast + kEachValue * values;
}

// The sizes that the variant holds for; empty if it holds for any.
std::string FixedSizesOf(const Variant& variant) {
  std::string sizes;
  for (const FixedScalar& fixed : variant.special.constants) sizes += Format("K{}", fixed.value);
  for (const Unrolled& loop : variant.special.unrolled) sizes += Format("U{}", loop.trips);
  for (const RowVectors& vectors : variant.special.strips) {
    if (!vectors.aligns) sizes += Format("S{}", vectors.iterations);
  }
  return sizes;
}

bool HasPartialProofs(const Variant& variant) {
  return std::ranges::count(variant.proven, true) > 0 && std::ranges::count(variant.proven, false) > 0;
}

Options WithoutProofs(Options options) {
  options.prove_checks = false;
  return options;
}

}  // namespace

Result<Choice> Catalogue::Choose(const Request& request) const {
  Result<Choice> best = schedule::Choose(subject_, request.facts, request.device, request.options, true);
  std::unique_lock lock(mutex_);
  if (!best || contents_.keys.contains(best->plan.key)) return best;
  const Contents known = contents_;
  lock.unlock();
  if ((known.keys.empty() && !IsLarge()) || request.options == request.options.Plain()) return best;
  Result<Choice> taken = ChooseInstead(request, *best, known);
  if (!taken || taken->plan.key == best->plan.key) return best;
  if (known.keys.size() >= kMaxVariants) return taken;

  const double seconds = SecondsOf(*taken) * request.facts.passes;
  const double share = std::max(kLeastLostShare, seconds > 0 ? 1 - SecondsOf(*best) / SecondsOf(*taken) : 0);
  const double build_seconds = BuildSeconds(subject_.survey);
  if (seconds * share > build_seconds) return best;
  for (Note& note : taken->notes) {
    if (note.name == Notes::kProof && !note.is_applied && request.options.prove_checks)
      note.reason = "this variant keeps every check, so that other sizes need no build of their own";
  }
  taken->notes.push_back(
      {"reuse", true, "a more general variant spares this launch the wait for a build of its own"});
  // A large kernel gains little from proofs, and a CPU's driver would compile it again at its first launch.
  if (!IsLarge())
    taken->plan.shortfall = std::make_shared<Shortfall>(Shortfall{best->plan, seconds, share, build_seconds});
  return taken;
}

Result<Choice> Catalogue::ChooseInstead(const Request& request, const Choice& best,
                                        const Contents& known) const {
  Result<Choice> general = Generalise(request, best, known);
  if (!general || known.keys.contains(general->plan.key)) return general;
  const bool is_full = known.keys.size() >= kMaxVariants;
  std::optional<Choice> built = CheapestKnown(request, known);
  if (built && (is_full || IsLarge() ||
                SecondsOf(*built) <= kToleratedShare * SecondsOf(*general) + 1e-6 * kToleratedMicroseconds)) {
    return std::move(*built);
  }
  if (!is_full) return general;
  Result<Choice> plain =
      schedule::Choose(subject_, request.facts, request.device, request.options.Plain(), false);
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
  const std::string sizes = FixedSizesOf(*best.plan.variant);
  const bool sizes_vary = !sizes.empty() && is_another(known.fixed_sizes, sizes);
  const bool proofs_vary = HasPartialProofs(*best.plan.variant) &&
                           (IsLarge() || is_another(known.partial_proofs, best.plan.variant->proven));
  if (!sizes_vary && !proofs_vary) return best;
  return schedule::Choose(subject_, request.facts, request.device,
                          proofs_vary ? WithoutProofs(request.options) : request.options, !sizes_vary);
}

std::optional<Choice> Catalogue::CheapestKnown(const Request& request, const Contents& known) const {
  std::optional<Choice> cheapest;
  for (const Options& options : {request.options, WithoutProofs(request.options)}) {
    const auto choose = [&](std::optional<size_t> offer) {
      return schedule::Choose(subject_, request.facts, request.device, options, false, offer);
    };
    const auto consider = [&](const Result<Choice>& choice) {
      if (!choice || !known.keys.contains(choice->plan.key)) return false;
      if (!cheapest || SecondsOf(*choice) < SecondsOf(*cheapest)) cheapest = *choice;
      return true;
    };
    const Result<Choice> first = choose(std::nullopt);
    if (consider(first) || !first) continue;
    std::multimap<double, size_t> likely;
    for (size_t i = 0; i < first->offers.size(); ++i) {
      const Schedule& schedule = first->offers[i].schedule;
      if (i != first->taken && known.names.contains(NameOf(schedule)))
        likely.emplace(schedule.estimate.microseconds, i);
    }
    for (const auto& [time, offer] : likely) {
      if (consider(choose(offer))) break;
    }
  }
  return cheapest;
}

void Catalogue::Admit(const LaunchPlan& plan) {
  const Variant& variant = *plan.variant;
  const std::scoped_lock lock(mutex_);
  if (!contents_.keys.insert(plan.key).second) return;
  contents_.names.insert(variant.schedule_name);
  if (std::string sizes = FixedSizesOf(variant); !sizes.empty())
    contents_.fixed_sizes.insert(std::move(sizes));
  if (HasPartialProofs(variant)) contents_.partial_proofs.insert(variant.proven);
}

}  // namespace kernlift::schedule
