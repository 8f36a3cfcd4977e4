#include "native/runtime/compile/race.h"

#include <algorithm>

namespace kernlift::runtime {
namespace {

constexpr int kTurns = 5;
/// A CPU's driver compiles during the first, so it takes two to tell that an entrant is hopeless.
constexpr int kTellingTimes = 2;
constexpr double kHopeless = 1.5;
constexpr double kClearlyFaster = 0.93;

}  // namespace

std::optional<size_t> Race::Next() {
  const Seconds fastest = std::ranges::min(entrants_, {}, &Entrant::best).best;
  for (Entrant& entrant : entrants_) {
    if (entrant.times >= kTellingTimes && entrant.best / kHopeless > fastest) entrant.turns = kTurns;
  }
  const auto next = std::ranges::min_element(entrants_, {}, &Entrant::turns);
  if (next->turns == kTurns) return std::nullopt;
  ++next->turns;
  return next - entrants_.begin();
}

void Race::Note(size_t entrant, Seconds time) {
  Entrant& own = entrants_.at(entrant);
  ++own.times;
  own.best = std::min(own.best, time);
}

size_t Race::Winner() const {
  const auto fastest = std::ranges::min_element(entrants_, {}, &Entrant::best);
  const bool is_clear =
      entrants_.front().times >= kTellingTimes && fastest->best < kClearlyFaster * entrants_.front().best;
  return is_clear ? fastest - entrants_.begin() : 0;
}

}  // namespace kernlift::runtime
