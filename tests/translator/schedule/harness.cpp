#include "tests/translator/schedule/harness.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "translator/ir/validator.h"
#include "translator/schedule/pipeline.h"

namespace kernlift::testing {
namespace {

template <typename T>
T OrThrow(Result<T> result) {
  if (!result) throw std::runtime_error(ToString(result.errors().front()));
  return std::move(*result);
}

bool Applies(const schedule::Choice& choice, const std::string& optimisation) {
  return std::ranges::any_of(choice.notes, [&](const schedule::Note& note) {
    return note.is_applied && (note.name == optimisation ||
                               (optimisation.find(':') != std::string::npos &&
                                (note.name + ": applied: " + note.reason).starts_with(optimisation)));
  });
}

schedule::Choice CheapestWith(const std::string& optimisation, const Trial& trial, const Target& device) {
  schedule::Choice best = trial.Choose(device);
  const auto cost = [&](size_t offer) { return best.candidates[offer].estimate.microseconds; };
  if (Applies(best, optimisation)) return best;
  for (size_t offer = 0; offer < best.candidates.size(); ++offer) {
    schedule::Choice other = trial.Choose(device, {}, offer);
    if (Applies(other, optimisation) && (!Applies(best, optimisation) || cost(offer) < cost(best.taken)))
      best = std::move(other);
  }
  return best;
}

}  // namespace

Target Cpu() {
  Target cpu = Target::Cpu();
  cpu.compute_units = 2;
  cpu.vector_bytes = 32;
  return cpu;
}

bool HasStep(const LaunchPlan& plan, const std::string& name, const std::string& text) {
  std::istringstream lines(plan.schedule);
  for (std::string line; std::getline(lines, line);) {
    if (line.substr(0, line.find(' ')) == name && line.find(text) != std::string::npos) return true;
  }
  return false;
}

Target Gpu(uint32_t compute_units) {
  return {.compute_units = compute_units, .max_buffer_bytes = uint64_t{16} << 30};
}

Target Nvidia() {
  Target gpu = Gpu(132);
  gpu.has_ampere_ptx = true;
  return gpu;
}

LaunchPlan Trial::Plan(const Target& device, const Options& options) const {
  return OrThrow(program_.Plan(facts, device, options));
}

std::string Trial::Explain(const Target& device, const Options& options) const {
  return OrThrow(program_.Explain(facts, device, options));
}

schedule::Choice Trial::Choose(const Target& device, const Options& options,
                               std::optional<size_t> forced) const {
  return OrThrow(schedule::Choose(program_.survey(), {facts, device, options}, forced));
}

ir::Module Trial::Apply(const LaunchPlan& plan) const {
  return schedule::ParseSchedule(plan.schedule).Apply(program_.survey()->module);
}

Effects Trial::Run(const LaunchPlan& plan, const Target& device) const {
  Rig rig(program_, facts, ints);
  Target able = device;
  able.has_exact_divide_sqrt &= Rig::Limits().has_exact_divide_sqrt;
  rig.Launch(plan, [&](const LaunchPlan& own) {
    ir::RequireValid(Apply(own), "the schedule");
    EXPECT_EQ(schedule::ParseSchedule(own.schedule).ToString(), own.schedule);
    return OrThrow(program_.Generate(own, able, {}));
  });
  return rig.Read();
}

Effects Trial::RunPlain() const { return Run(Plan(Cpu(), Options().Plain()), Cpu()); }

bool RunsInLanesOnCpu(const Trial& trial) {
  const LaunchPlan plan = trial.Plan(Cpu());
  return HasStep(plan, "vectorise") || HasStep(plan, "tile") ||
         (HasStep(plan, "work-item-loops") && !HasStep(plan, "work-item-loops", "lanes=1 "));
}

void ExpectSame(const Trial& trial, const std::vector<Target>& devices, const std::string& optimisation,
                const std::string& fault) {
  const Effects expected = trial.RunPlain();
  ASSERT_EQ(expected.fault, fault);
  for (const Target& device : devices) {
    const schedule::Choice choice = CheapestWith(optimisation, trial, device);
    ASSERT_TRUE(Applies(choice, optimisation)) << trial.Explain(device);
    const Effects actual = trial.Run(choice.plan, device);
    EXPECT_EQ(actual.fault, fault);
    EXPECT_TRUE(actual.buffers == expected.buffers) << choice.plan.schedule;
  }
}

Target EagerToRewrite(Target device) {
  device.tuning.worth_tuning = 0;
  device.tuning.nest = {.fewest_launches = 0,
                        .fewest_launches_to_cut = 0,
                        .analyses = 40,
                        .operations_per_value = 0,
                        .share_of_work = 0.01,
                        .unrolled_trips = 0};
  device.tuning.split = {.lanes = 4, .fewest_trips = 2};
  device.tuning.tile.fewest_trips = 2;
  device.costs.machine.launch_microseconds = 0.01;
  return device;
}

void ExpectSameInLanes(const Trial& trial, const std::string& fault) {
  ExpectSame(trial, {Gpu()}, "thread coarsening", fault);
  ExpectSame(trial, {Cpu()}, "vectorisation", fault);
}

void ExpectSameAs(const Trial& trial, const std::string& schedule, const Target& gpu) {
  const std::vector<schedule::Candidate> offers = trial.Choose(gpu).candidates;
  const auto offer = std::ranges::find(offers, schedule, &schedule::Candidate::Name);
  ASSERT_NE(offer, offers.end()) << trial.Explain(gpu);
  const Effects actual = trial.Run(trial.Choose(gpu, {}, offer - offers.begin()).plan, gpu);
  EXPECT_EQ(actual.fault, "");
  EXPECT_TRUE(actual.buffers == trial.RunPlain().buffers) << schedule;
}

}  // namespace kernlift::testing
