#include "native/runtime/queue/pacer.h"

#include <algorithm>

namespace kernlift::runtime {
namespace {

/// A pass is cut if it is likely to take this long. Every part ends with some of the device idle, and a CPU's
/// driver compiles again for parts, so a thread that has the device to itself is more patient.
constexpr Seconds kLongAlone{1.0};
constexpr Seconds kLongInCompany{0.2};
constexpr double kPartsInLong = 4;
/// The next part is at most so many times the last, since its work items may have more to do.
constexpr double kMostGrowth = 8;
/// A shorter launch is mostly overhead, which says nothing of a larger one.
constexpr Seconds kTellingTime{1e-3};

uint64_t Product(const std::array<size_t, 3>& sizes) { return uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

double StepsOfItem(const LaunchPlan& plan) {
  return plan.effort.steps / static_cast<double>(Product(plan.global));
}

size_t GroupsToFill(const LaunchPlan& plan, const Target& device, bool has_watchdog) {
  const auto items =
      static_cast<size_t>(has_watchdog ? device.costs.unit.watched_items : device.costs.unit.items);
  return device.compute_units * std::max<size_t>(1, items / Product(plan.local));
}

}  // namespace

std::optional<Seconds> Speed::StepTime() const {
  const double seconds = step_seconds_.load(std::memory_order_relaxed);
  return seconds > 0 ? std::optional(Seconds(seconds)) : std::nullopt;
}

void Speed::Note(double steps, Seconds time) {
  constexpr Seconds kSlowStep{1e-9};
  const Seconds step = time / std::max(steps, 1.0);
  const Seconds taken = time >= kTellingTime ? step : std::min(step, StepTime().value_or(kSlowStep));
  step_seconds_.store(taken.count(), std::memory_order_relaxed);
}

void Speed::NoteReset(const LaunchPlan& plan, bool was_hopeless) {
  if (has_caused_reset_.exchange(true) || was_hopeless)
    fatal_item_steps_ = std::min(fatal_item_steps_.load(), StepsOfItem(plan));
}

bool Speed::WouldReset(const LaunchPlan& plan) const {
  return has_caused_reset_ && StepsOfItem(plan) >= fatal_item_steps_;
}

Pacer::Pacer(const LaunchPlan& plan, const Target& device, const Speed& speed, Contention contention)
    : plan_(plan),
      aim_((contention.has_watchdog || contention.has_other_threads ? kLongInCompany : kLongAlone) /
           kPartsInLong),
      groups_(Product(plan.global) / Product(plan.local)),
      fill_(GroupsToFill(plan, device, contention.has_watchdog)),
      wanted_(groups_) {
  if (groups_ <= fill_) return;
  const std::optional<Seconds> measured = speed.StepTime();
  // How long such loops ran last time says little of this time. Only a thread that is alone takes that risk.
  const bool is_unknown =
      !plan.effort.is_bounded && (contention.has_watchdog || contention.has_other_threads);
  if (is_unknown || speed.HasCausedReset()) {
    Want(0);
    return;
  }
  const Seconds guessed{1e-9 / device.costs.machine.steps_per_nanosecond / device.compute_units};
  const Seconds expected = plan.effort.steps * measured.value_or(guessed);
  if (expected > kPartsInLong * aim_) Want(static_cast<double>(groups_) * (aim_ / expected));
}

std::optional<WorkRange> Pacer::Next() {
  if (given_ == groups_) return std::nullopt;
  // The largest box that starts at the next group: whole layers, whole rows of one layer, or a part of a row.
  WorkRange part = WorkRange::Of(plan_);
  uint64_t stride = 1;
  bool is_whole_so_far = true;
  last_ = 1;
  for (size_t d = 0; d < 3; ++d) {
    const uint64_t count = plan_.global.at(d) / plan_.local.at(d);
    const uint64_t first = given_ / stride % count;
    const uint64_t taken = is_whole_so_far ? std::min(wanted_ / stride, count - first) : 1;
    is_whole_so_far &= taken == count;
    part.offset.at(d) = first * plan_.local.at(d);
    part.global.at(d) = taken * plan_.local.at(d);
    last_ *= taken;
    stride *= count;
  }
  given_ += last_;
  return part;
}

void Pacer::Note(Seconds time) {
  // What is left of a row may be too little to fill the device, and so to tell anything.
  if (2 * last_ < fill_ && time < aim_) return;
  Want(std::min(static_cast<double>(last_) * (aim_ / time), kMostGrowth * static_cast<double>(wanted_)));
}

void Pacer::Want(double groups) {
  const auto fills = static_cast<uint64_t>(std::min(groups, static_cast<double>(groups_))) / fill_;
  wanted_ = std::max<uint64_t>(fills, 1) * fill_;
}

}  // namespace kernlift::runtime
