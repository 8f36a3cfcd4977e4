#include "translator/api/progression.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "translator/analysis/survey.h"

namespace kernlift {
namespace {

constexpr size_t kGrowth = 4;
constexpr size_t kMostForeseen = 256;
constexpr size_t kRestsAfterMiss = 16;

// Calls `use` with each number of a launch that a plan may rest on.
template <typename Facts, typename Use>
void ForEachNumber(const analysis::Survey& kernel, Facts& facts, const Use& use) {
  for (auto& size : facts.global) use(size);
  for (auto& length : facts.buffer_lengths) use(length);
  for (const ir::ScalarId scalar : kernel.module.scalars.ids()) {
    if (kernel.is_scalar_tracked[scalar]) use(facts.scalars.at(Index(scalar)));
  }
}

bool IsPossible(const LaunchFacts& facts) {
  const auto has_whole_groups = [](int32_t global, int32_t local) {
    return global > 0 && global % local == 0;
  };
  return std::ranges::equal(facts.global, facts.local, has_whole_groups) &&
         std::ranges::all_of(facts.buffer_lengths, [](int64_t length) { return length >= 0; });
}

}  // namespace

std::vector<LaunchFacts> Progression::Foresee(const Program& program, const LaunchFacts& facts) {
  const analysis::Survey& kernel = *program.survey();
  std::vector<uint64_t> numbers;
  ForEachNumber(kernel, facts, [&](auto number) { numbers.push_back(static_cast<uint64_t>(number)); });
  last_.resize(numbers.size());
  std::vector<uint64_t> change(numbers.size());
  std::ranges::transform(numbers, last_, change.begin(), std::minus());
  last_ = std::move(numbers);
  const size_t steps = CountSteps(change);
  // The next jump is likely to come after as many steps again.
  const bool has_jumped =
      !std::ranges::equal(change, step_, [](uint64_t whole, uint64_t one) { return one != 0 || whole == 0; });
  if (steps == 0) step_ = std::move(change);
  // Its guesses have been wrong, or could not be planned.
  if (steps <= 1 && foreseen_ > 0) rests_ = kRestsAfterMiss;
  rests_ -= rests_ > 0 ? 1 : 0;
  foreseen_ = rests_ > 0 ? 0 : std::min(has_jumped ? steps : kGrowth * steps, kMostForeseen);

  std::vector<LaunchFacts> coming;
  while (coming.size() < foreseen_) {
    LaunchFacts next = coming.empty() ? facts : coming.back();
    auto step = step_.begin();
    ForEachNumber(kernel, next, [&]<typename Number>(Number& number) {
      number = static_cast<Number>(static_cast<uint64_t>(number) + *step++);
    });
    if (!IsPossible(next)) break;
    coming.push_back(std::move(next));
  }
  return coming;
}

size_t Progression::CountSteps(const std::vector<uint64_t>& change) const {
  const auto is_zero = [](uint64_t number) { return number == 0; };
  for (size_t steps = 1; steps <= foreseen_ + 1 && !std::ranges::all_of(step_, is_zero); ++steps) {
    // A number that mostly stays, such as a count of blocks, may have jumped.
    const auto follows = [&](uint64_t whole, uint64_t one) { return one == 0 || whole == steps * one; };
    if (std::ranges::equal(change, step_, follows)) return steps;
  }
  return 0;
}

}  // namespace kernlift
