#include "translator/api/progression.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/survey.h"

namespace kernlift {
namespace {

bool IsPossible(const LaunchFacts& facts) {
  const auto has_whole_groups = [](int32_t global, int32_t local) {
    return global > 0 && global % local == 0;
  };
  return std::ranges::equal(facts.global, facts.local, has_whole_groups) &&
         std::ranges::all_of(facts.buffer_lengths, [](int64_t length) { return length >= 0; });
}

}  // namespace

void Progression::Series::Append(uint64_t value) {
  const uint64_t change = value - std::exchange(value_, value);
  if (change == step_) {
    ++run_;
  } else if (run_ > 0) {
    jump_ = change;
    period_ = std::exchange(run_, 0);
  } else {
    step_ = change;
    run_ = 1;
    period_ = kNever;
  }
}

bool Progression::Observe(const Program& program, const LaunchFacts& facts) {
  bool is_expected = true;
  size_t position = 0;
  analysis::ForEachPlannedNumber(*program.survey(), facts, [&](auto number) {
    if (position == observed_.size()) observed_.emplace_back();
    Series& series = observed_[position++];
    is_expected &= series.Guess() == static_cast<uint64_t>(number);
    series.Append(static_cast<uint64_t>(number));
  });
  ahead_ = is_expected && ahead_ > 0 ? ahead_ - 1 : 0;
  return is_expected;
}

std::vector<LaunchFacts> Progression::Foresee(const Program& program, const LaunchFacts& latest,
                                              size_t count) {
  if (ahead_ == 0) foreseen_ = observed_;
  std::vector<LaunchFacts> coming;
  while (coming.size() < count) {
    LaunchFacts next = latest;
    auto series = foreseen_.begin();
    analysis::ForEachPlannedNumber(*program.survey(), next, [&]<typename Number>(Number& number) {
      number = static_cast<Number>((series++)->Guess());
    });
    if (!IsPossible(next)) break;
    for (Series& each : foreseen_) each.Append(each.Guess());
    coming.push_back(std::move(next));
  }
  ahead_ += coming.size();
  return coming;
}

}  // namespace kernlift
