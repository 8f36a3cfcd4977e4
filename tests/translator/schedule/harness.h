#pragma once

#include <string>
#include <vector>

#include "tests/translator/kernels/problems.h"
#include "tests/translator/schedule/rig.h"
#include "translator/api/program.h"
#include "translator/schedule/planner.h"

namespace kernlift::testing {

Target Cpu();
/// With few compute units, small launches get the tiles of large ones.
Target Gpu(uint32_t compute_units = 1);
/// A large one that takes PTX, and whose buffers are aligned.
Target Nvidia();

/// The device, with its loop nests rewritten however small they are.
Target EagerToRewrite(Target device);

/// Whether a plan's schedule has a step of that name; `text` is also to stand in that step's line.
bool HasStep(const LaunchPlan& plan, const std::string& name, const std::string& text = "");

/// A module's program, and one launch of it.
class Trial {
 public:
  Trial(const ir::Module& module, LaunchFacts launch, Ints given = {})
      : ints(std::move(given)), facts(std::move(launch)), program_({}, module) {}
  Trial(const Problem& problem) : Trial(problem.module, problem.facts) {}

  const Program& program() const { return program_; }
  /// Throw if the launch is refused.
  LaunchPlan Plan(const Target& device, const Options& options = {}) const;
  std::string Explain(const Target& device, const Options& options = {}) const;

  /// With the candidate `forced` taken, if one is given.
  schedule::Choice Choose(const Target& device, const Options& options = {},
                          std::optional<size_t> forced = std::nullopt) const;

  /// The kernel in `Form::kScheduled`.
  ir::Module Apply(const LaunchPlan& plan) const;

  /// Runs a plan for `device` on the first OpenCL device, whatever that is.
  Effects Run(const LaunchPlan& plan, const Target& device) const;
  /// The same for the kernel as it was written.
  Effects RunPlain() const;

  Ints ints;
  LaunchFacts facts;

 private:
  Program program_;
};

/// Whether a CPU's plan has vectors of any kind.
bool RunsInLanesOnCpu(const Trial& trial);

/// Each device must be offered the optimisation, which is named by how its line in `explain` starts. The
/// cheapest schedule that has it must leave the bytes and the fault that the plain kernel leaves.
void ExpectSame(const Trial& trial, const std::vector<Target>& devices, const std::string& optimisation,
                const std::string& fault = "");

/// The same for a GPU's thread coarsening and a CPU's vectorisation.
void ExpectSameInLanes(const Trial& trial, const std::string& fault = "");

/// The same for the GPU's schedule of that name, whatever its estimate.
void ExpectSameAs(const Trial& trial, const std::string& schedule, const Target& gpu = Gpu());

}  // namespace kernlift::testing
