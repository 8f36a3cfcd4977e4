#include "native/runtime/compile/executable.h"

#include <algorithm>
#include <utility>

#include "native/runtime/base/large_stack.h"
#include "translator/types/codes.h"

namespace kernlift::runtime {

bool PreparedLaunch::IsTuned() const {
  return std::ranges::any_of(steps, [](const auto& step) { return step->plan.is_tuned; });
}

std::shared_ptr<const Slicing> Executable::Slice(const driver::Device& device, const LaunchFacts& facts,
                                                 const Room& room, Outcome& outcome) {
  const auto known = slicings_.Find([&](const auto& each) {
    return each->device == &device && each->room == room && program().ArePlannedAlike(each->facts, facts);
  });
  if (known) return known->slicing;
  const Stopwatch stopwatch(outcome.times.generate);
  std::shared_ptr<const Slicing> slicing;
  LargeStack::Run([&](LargeStack&) { slicing = slicer_.Plan(facts, device.target, room); });
  slicings_.Put(std::make_shared<const KnownSlicing>(KnownSlicing{&device, facts, room, slicing}));
  return slicing;
}

Result<PreparedLaunch> Executable::Prepare(const driver::Device& device, const LaunchFacts& facts,
                                           std::shared_ptr<const Slicing> slicing, const Options& options,
                                           Outcome& outcome) {
  if (slicing && !slicing->slices.empty()) {
    const bool is_needed = slicing->is_oversized;
    Result<PreparedLaunch> launch = PrepareSlices(device, facts, std::move(slicing), options, outcome);
    if (launch || is_needed) return launch;
  }
  auto prepared = whole_.Prepare(device, facts, options, outcome);
  if (!prepared) return prepared.errors();
  return PreparedLaunch{nullptr, {std::move(*prepared)}};
}

Result<PreparedLaunch> Executable::PrepareSlices(const driver::Device& device, const LaunchFacts& facts,
                                                 std::shared_ptr<const Slicing> slicing,
                                                 const Options& options, Outcome& outcome) {
  const auto known = sliced_launches_.Find([&](const auto& each) {
    return each->launch.slicing == slicing && each->device == &device && each->options == options &&
           !each->launch.steps.front()->IsRetired();
  });
  if (known) return known->launch;
  PreparedLaunch launch{std::move(slicing)};
  Variants& variants = VariantsOf(launch);
  // Slices overlap, so none can be timed alone.
  Options untuned = options;
  untuned.tune_after_milliseconds = 0;
  for (const RangeSlice& slice : launch.slicing->slices) {
    auto step = variants.Prepare(device, launch.slicing->FactsOf(slice, facts), untuned, outcome);
    if (!step) return step.errors();
    launch.steps.push_back(std::move(*step));
  }
  sliced_launches_.Put(std::make_shared<const KnownLaunch>(KnownLaunch{&device, options, launch}));
  return launch;
}

Diagnostics Executable::TakeWarnings(const LaunchFacts& launch) {
  const Diagnostics& warnings = program().binding().warnings;
  // One work item has no other to race with.
  const auto concerns = [&](const Diagnostic& warning) {
    return warning.code == codes::kLostTotal || launch.global != std::array{1, 1, 1};
  };
  return std::ranges::any_of(warnings, concerns) && !has_warned_.exchange(true) ? warnings : Diagnostics();
}

void Executable::Reject(const PreparedLaunch& launch, const Diagnostics& reasons) {
  for (const std::shared_ptr<const Prepared>& step : launch.steps) {
    if (step->plan.is_tuned) VariantsOf(launch).Reject(*step, reasons);
  }
  sliced_launches_.RemoveIf([](const auto& /*launch*/) { return true; });
}

Variants& Executable::VariantsOf(const PreparedLaunch& launch) {
  if (!launch.HasSlices()) return whole_;
  const std::shared_ptr<const Program>& program = launch.slicing->program;
  const std::lock_guard lock(mutex_);
  return slice_variants_.try_emplace(program.get(), program, cache_).first->second;
}

}  // namespace kernlift::runtime
