#include "translator/lower/host/budget.h"

#include <algorithm>

namespace kernlift::lower {
namespace {

// A round may take the first, and the second for each operation of the program, up to the third. Code that
// needs more is being copied over and over, to a size that no driver would build. Ordinary
// code takes about three steps for each operation.
constexpr size_t kLeastSteps = 2'000'000;
constexpr size_t kStepsPerOperation = 16;
constexpr size_t kMostSteps = 20'000'000;
/// All rounds together may take as long as this many at their limit.
constexpr size_t kFullRounds = 4;

constexpr size_t kStepsAfterRefusal = 500'000;
constexpr size_t kSearchingRounds = 2;

}  // namespace

void Budget::StartRound() {
  round_start_ = spent_;
  refusal_in_round_.reset();
}

std::optional<size_t> Budget::PassedLimit() const {
  const size_t limit = std::min(kLeastSteps + kStepsPerOperation * operations_, kMostSteps);
  if (SpentInRound() > limit) return limit;
  return spent_ > kFullRounds * limit ? std::optional(kFullRounds * limit) : std::nullopt;
}

void Budget::NoteRefusal() {
  if (!first_refusal_) first_refusal_ = Total();
  if (!refusal_in_round_) refusal_in_round_ = Total();
}

bool Budget::HasSearchedRound() const {
  return refusal_in_round_ && Total() - *refusal_in_round_ > kStepsAfterRefusal;
}

bool Budget::HasSearchedEnough() const {
  return first_refusal_ && Total() - *first_refusal_ > kSearchingRounds * kStepsAfterRefusal;
}

}  // namespace kernlift::lower
