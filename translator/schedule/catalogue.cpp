#include "translator/schedule/catalogue.h"

#include <map>
#include <utility>

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// Each variant costs a build. Beyond this many, launches that would need another get the plain one.
constexpr size_t kMaxVariants = 48;
// Beyond this many, no new variant is tied to the length of a loop.
constexpr size_t kMaxFixedVariants = 12;
// From then on, a variant that exists also serves a launch for which it is estimated to be this much slower.
constexpr double kToleratedShare = 1.15;
constexpr double kToleratedMicroseconds = 3;

double TimeOf(const Choice& choice) { return choice.offers.at(choice.taken).schedule.estimate.microseconds; }

}  // namespace

Result<Choice> Catalogue::Choose(const Request& request) {
  const auto choose = [&](const Options& options, bool may_fix_sizes) {
    return schedule::Choose(subject_, request.facts, request.device, options, may_fix_sizes);
  };
  auto choice = choose(request.options, true);
  if (!choice || Admit(*choice, kMaxFixedVariants)) return choice;
  choice = choose(request.options, false);
  if (!choice || Admit(*choice, 0)) return choice;
  std::optional<Choice> known = CheapestKnown(request, choice->offers);
  if (known && TimeOf(*known) <= kToleratedShare * TimeOf(*choice) + kToleratedMicroseconds)
    return std::move(*known);
  if (Admit(*choice, kMaxVariants)) return choice;
  if (known) return std::move(*known);
  choice = choose(request.options.Plain(), false);
  if (choice) {
    for (Note& note : choice->notes) {
      note.reason = Format("the kernel already has {} variants", kMaxVariants);
    }
  }
  return choice;
}

// The cheapest of the offers whose variant has been admitted.
std::optional<Choice> Catalogue::CheapestKnown(const Request& request, const std::vector<Offer>& offers) {
  std::multimap<double, size_t> likely;
  for (size_t i = 0; i < offers.size(); ++i) {
    const std::scoped_lock lock(mutex_);
    if (names_.contains(NameOf(offers[i].schedule)))
      likely.emplace(offers[i].schedule.estimate.microseconds, i);
  }
  for (const auto& [time, offer] : likely) {
    auto choice = schedule::Choose(subject_, request.facts, request.device, request.options, false, offer);
    if (!choice || !Admit(*choice, 0)) continue;
    choice->notes.push_back(
        {"reuse", true, "the kernel has many variants, so this launch takes one of them"});
    return std::move(*choice);
  }
  return std::nullopt;
}

// Whether the choice's variant is among the admitted ones, which it joins if there are fewer than `limit`.
bool Catalogue::Admit(const Choice& choice, size_t limit) {
  const std::scoped_lock lock(mutex_);
  if (keys_.size() < limit) {
    keys_.insert(choice.plan.key);
    if (!choice.offers.empty()) names_.insert(NameOf(choice.offers[choice.taken].schedule));
  }
  return keys_.contains(choice.plan.key);
}

}  // namespace kernlift::schedule
