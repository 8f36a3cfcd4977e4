#include "native/runtime/compile/forecast.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace kernlift::runtime {
namespace {

constexpr size_t kLongestStretch = 128;
/// Where launches come faster than one thread plans them, this lets eight work at once.
constexpr size_t kLongestLead = 8 * kLongestStretch;

}  // namespace

Forecast::Stretch::Stretch(const Planner& planner, const driver::Device& device,
                           std::vector<LaunchFacts> launches, const Options& options, Plans discarded)
    : plans_(launches.size()) {
  auto plan_all = [this, &planner, &device, options, launches = std::move(launches),
                   discarded = std::move(discarded)]() mutable {
    for (size_t i = 0; i < launches.size(); planned_ = ++i) {
      if (i >= taken_) plans_[i] = planner(device, std::move(launches[i]), options);
    }
    launches.clear();
    discarded.clear();
  };
  thread_ = std::async(std::launch::async, std::move(plan_all));
}

Forecast::Stretch::~Stretch() {
  taken_ = plans_.size();
  thread_.wait();
}

std::shared_ptr<const KnownPlan> Forecast::Stretch::TakeNext() {
  const size_t position = taken_++;
  return position < planned_ ? std::move(plans_[position]) : nullptr;
}

std::shared_ptr<const KnownPlan> Forecast::Next(const driver::Device& device, const LaunchFacts& facts,
                                                const Options& options) {
  const std::lock_guard lock(mutex_);
  const bool is_on_course = progression_.Observe(program_, facts) && revision_ == program_.revision();
  std::shared_ptr<const KnownPlan> plan = is_on_course ? TakeNext() : nullptr;
  const bool is_useless = plan && (!plan->Serves(program_, device, facts, options) || plan->IsOutdated() ||
                                   !plan->prepared->IsReady());
  if (!is_on_course || is_useless) {
    Restart();
    return nullptr;
  }
  ++streak_;
  if (streak_ >= patience_ && progression_.ahead() < std::min(2 * streak_, kLongestLead))
    Extend(device, facts, options);
  return plan;
}

void Forecast::Discard(std::shared_ptr<const KnownPlan> plan) {
  const std::lock_guard lock(mutex_);
  if (!stretches_.empty()) discarded_.push_back(std::move(plan));
}

std::shared_ptr<const KnownPlan> Forecast::TakeNext() {
  if (stretches_.empty()) return nullptr;
  std::shared_ptr<const KnownPlan> plan = stretches_.front().TakeNext();
  if (stretches_.front().IsUsedUp()) stretches_.pop_front();
  return plan;
}

void Forecast::Extend(const driver::Device& device, const LaunchFacts& latest, const Options& options) {
  std::vector<LaunchFacts> coming =
      progression_.Foresee(program_, latest, std::min(4 * streak_, kLongestStretch));
  try {
    if (!coming.empty())
      stretches_.emplace_back(planner_, device, std::move(coming), options, std::exchange(discarded_, {}));
  } catch (const std::system_error&) {
    Restart();  // There is no thread to be had, so launches plan themselves.
  }
}

void Forecast::Restart() {
  if (streak_ >= patience_)
    patience_ = streak_ >= 2 * patience_ ? kLeastPatience : std::min(2 * patience_, kLongestLead);
  stretches_.clear();
  discarded_.clear();
  progression_.DropGuesses();
  streak_ = 0;
  revision_ = program_.revision();
}

}  // namespace kernlift::runtime
