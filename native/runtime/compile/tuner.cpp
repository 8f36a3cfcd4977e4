#include "native/runtime/compile/tuner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "native/runtime/base/background.h"
#include "native/runtime/base/trace.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

bool Tuner::Suits(const Prepared& prepared, const Options& effective) {
  // The time of a shorter one is mostly that of the launch itself.
  constexpr double kFewestLaunches = 3;
  const Target& target = prepared.variant->context->device().target;
  // With fast math, a driver may round differently in each variant.
  return effective.tune_after_milliseconds > 0 && !effective.fast_math && !prepared.plan.shortfall &&
         1e6 * prepared.plan.seconds > kFewestLaunches * target.costs.machine.launch_microseconds;
}

Tuner::Tuner(std::shared_ptr<const Program> program, std::shared_ptr<const Prepared> incumbent,
             Options options, BinaryCache cache)
    : program_(std::move(program)),
      options_(options),
      cache_(std::move(cache)),
      best_(std::move(incumbent)) {}

std::shared_ptr<const Prepared> Tuner::Next(int32_t passes, const FindRivals& find_rivals) {
  std::unique_lock lock(mutex_);
  if (phase_ == Phase::kRacing) return NextInRace();
  if (phase_ != Phase::kCounting) return best_;
  const LaunchPlan& plan = best_->plan;
  spent_ += passes * std::max(Seconds(plan.seconds),
                              best_->variant->speed->StepTime().value_or(Seconds()) * plan.effort.steps);
  // Sizes that come only once are not worth a look at the disk.
  if (++launches_ < 2) return best_;
  const std::optional<std::string> winner = launches_ == 2 ? RecallWinner() : std::nullopt;
  if (!winner && spent_ < std::chrono::milliseconds(options_.tune_after_milliseconds)) return best_;
  phase_ = winner == plan.Key() ? Phase::kSettled : Phase::kBuilding;
  std::shared_ptr<const Prepared> meanwhile = best_;
  if (phase_ == Phase::kSettled) return meanwhile;
  lock.unlock();
  std::vector<Prepared> rivals = find_rivals();
  if (winner) std::erase_if(rivals, [&](const Prepared& rival) { return rival.plan.Key() != winner; });
  Build(std::move(rivals), winner.has_value());
  return meanwhile;
}

bool Tuner::Uses(const Variant& variant) {
  const std::scoped_lock lock(mutex_);
  return best_->variant.get() == &variant ||
         std::ranges::any_of(entrants_, [&](const Prepared& each) { return each.variant.get() == &variant; });
}

// A winner holds for the incumbent's source on this driver, at sizes within a factor of two.
std::string Tuner::SizeClass() const {
  const LaunchPlan& plan = best_->plan;
  return Format("{} {} {} {}\n", std::bit_width(plan.global[0]), std::bit_width(plan.global[1]),
                std::bit_width(plan.global[2]), std::ilogb(plan.seconds));
}

std::string Tuner::CacheKey() const {
  const driver::Device& device = best_->variant->context->device();
  std::string key = Format("winner\n{}\n{}\n{}", device.description, device.driver_version, SizeClass());
  for (const Prepared& producer : best_->producers) key += producer.variant->source.text;
  return key + best_->variant->source.text;
}

// A loop whose sizes change has a tuner for each size, and one look at the disk serves all of a class.
std::optional<std::string> Tuner::RecallWinner() const {
  if (!cache_.IsOn()) return std::nullopt;
  Variant& variant = *best_->variant;
  const std::string name = SizeClass() + best_->plan.Key();
  std::unique_lock lock(variant.history_mutex);
  if (variant.unraced.contains(name)) return std::nullopt;
  lock.unlock();
  std::optional<std::string> winner = cache_.Load(CacheKey());
  lock.lock();
  if (!winner) variant.unraced.insert(name);
  return winner;
}

void Tuner::RememberWinner(const std::string& winner) const {
  cache_.Store(CacheKey(), winner);
  const std::scoped_lock lock(best_->variant->history_mutex);
  best_->variant->unraced.clear();
}

void Tuner::Build(std::vector<Prepared> rivals, bool has_won) {
  const auto build = [self = shared_from_this(), rivals = std::move(rivals), has_won] {
    const Traced building(Activity::kBuild);
    Outcome unheard;
    std::vector<Prepared> built;
    for (const Prepared& rival : rivals) {
      if (rival.Build(*self->program_, self->options_, self->cache_, unheard) &&
          rival.FindOversized() == nullptr)
        built.push_back(rival);
    }
    building.End(static_cast<int64_t>(unheard.builds));
    self->Enter(std::move(built), has_won);
  };
  if (background == nullptr || !background->Start(build)) build();
}

void Tuner::Enter(std::vector<Prepared> rivals, bool has_won) {
  const std::scoped_lock lock(mutex_);
  phase_ = has_won || rivals.empty() ? Phase::kSettled : Phase::kRacing;
  if (has_won && !rivals.empty()) best_ = std::make_shared<const Prepared>(std::move(rivals.front()));
  if (phase_ == Phase::kSettled) return;
  entrants_ = std::move(rivals);
  entrants_.insert(entrants_.begin(), *best_);
  race_ = Race(entrants_.size());
}

std::shared_ptr<const Prepared> Tuner::NextInRace() {
  if (const std::optional<size_t> turn = race_.Next()) {
    const auto timed = std::make_shared<Prepared>(entrants_[*turn]);
    timed->report_time = [self = shared_from_this(), entrant = *turn](Seconds time) {
      const std::scoped_lock lock(self->mutex_);
      self->race_.Note(entrant, time);
    };
    return timed;
  }
  Prepared& winner = entrants_[race_.Winner()];
  RememberWinner(winner.plan.Key());
  best_ = std::make_shared<const Prepared>(std::move(winner));
  entrants_.clear();
  phase_ = Phase::kSettled;
  return best_;
}

}  // namespace kernlift::runtime
