#pragma once

#include <string>
#include <vector>

#include "tests/translator/kernels/problems.h"
#include "tests/translator/schedule/rig.h"
#include "translator/api/program.h"
#include "translator/schedule/planner.h"

namespace kernlift::testing {

DeviceLimits Cpu();
/// With few compute units, small launches get the tiles of large ones.
DeviceLimits Gpu(uint32_t compute_units = 1);

/// A module's program, and one launch of it.
class Trial {
 public:
  Trial(const ir::Module& module, LaunchFacts launch, Ints given = {})
      : ints(std::move(given)), facts(std::move(launch)), program_({}, module) {}
  Trial(const Problem& problem) : Trial(problem.module, problem.facts) {}

  const Program& program() const { return program_; }
  /// Throw if the launch is refused.
  LaunchPlan Plan(const DeviceLimits& device, const Options& options = {}) const;
  std::string Explain(const DeviceLimits& device, const Options& options = {}) const;

  /// With the offer `forced` taken, if one is given.
  schedule::Choice Choose(const DeviceLimits& device, const Options& options = {},
                          std::optional<size_t> forced = std::nullopt) const;

  /// Runs a plan for `device` on the first OpenCL device, whatever that is.
  Effects Run(const LaunchPlan& plan, const DeviceLimits& device) const;
  /// The same for the kernel as it was written.
  Effects RunPlain() const;

  Ints ints;
  LaunchFacts facts;

 private:
  Program program_;
};

/// Each device must be offered the optimisation. The cheapest schedule that has it must leave the bytes and
/// the fault that the plain kernel leaves.
void ExpectSame(const Trial& trial, const std::vector<DeviceLimits>& devices, const std::string& optimisation,
                const std::string& fault = "");

/// The same for the GPU's schedule of that name, whatever its estimate.
void ExpectSameAs(const Trial& trial, const std::string& schedule);

}  // namespace kernlift::testing
