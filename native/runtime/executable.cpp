#include "native/runtime/executable.h"

#include <algorithm>
#include <utility>

#include "native/runtime/large_stack.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kMaxRecentRoutes = 8;

}  // namespace

bool Route::IsTuned() const {
  return std::ranges::any_of(steps, [](const auto& step) { return step->plan.is_tuned; });
}

std::shared_ptr<const Slicing> Executable::Slice(const driver::Device& device, const LaunchFacts& facts,
                                                 const Room& room, Outcome& outcome) {
  std::shared_ptr<const Slicing> slicing = slicer_.Recall(facts, device.limits, room);
  if (slicing) return slicing;
  const Stopwatch stopwatch(outcome.times.generate);
  LargeStack::Run([&](LargeStack&) { slicing = slicer_.Plan(facts, device.limits, room); });
  return slicing;
}

Result<Route> Executable::Prepare(const driver::Device& device, const LaunchFacts& facts,
                                  std::shared_ptr<const Slicing> slicing, const Options& options,
                                  Outcome& outcome) {
  if (slicing && !slicing->slices.empty()) {
    const bool is_needed = slicing->is_oversized;
    Result<Route> route = PrepareSlices(device, facts, std::move(slicing), options, outcome);
    if (route || is_needed) return route;
  }
  auto prepared = whole_.Prepare(device, facts, options, outcome);
  if (!prepared) return prepared.errors();
  return Route{nullptr, {std::move(*prepared)}};
}

Result<Route> Executable::PrepareSlices(const driver::Device& device, const LaunchFacts& facts,
                                        std::shared_ptr<const Slicing> slicing, const Options& options,
                                        Outcome& outcome) {
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(recent_, [](const Recent& recent) { return recent.route.steps.front()->IsRetired(); });
    for (const Recent& recent : recent_) {
      if (recent.route.slicing == slicing && recent.device == &device && recent.options == options) {
        return recent.route;
      }
    }
  }
  Route route{std::move(slicing)};
  Variants& variants = VariantsOf(route);
  for (const RangeSlice& slice : route.slicing->slices) {
    auto step = variants.Prepare(device, route.slicing->FactsOf(slice, facts), options, outcome);
    if (!step) return step.errors();
    route.steps.push_back(std::move(*step));
  }
  const std::lock_guard lock(mutex_);
  if (recent_.size() == kMaxRecentRoutes) recent_.pop_back();
  recent_.push_front({&device, options, route});
  return route;
}

void Executable::Reject(const Route& route, const Diagnostics& reasons) {
  for (const std::shared_ptr<const Prepared>& step : route.steps) {
    if (step->plan.is_tuned) VariantsOf(route).Reject(*step, reasons);
  }
  const std::lock_guard lock(mutex_);
  recent_.clear();
}

Variants& Executable::VariantsOf(const Route& route) {
  if (!route.HasSlices()) return whole_;
  const std::shared_ptr<const Program>& program = route.slicing->program;
  const std::lock_guard lock(mutex_);
  return cut_.try_emplace(program.get(), program, cache_).first->second;
}

}  // namespace kernlift::runtime
