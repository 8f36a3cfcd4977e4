#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/api/program.h"
#include "translator/ir/ir.h"

namespace kernlift::testing {

DeviceLimits Cpu();
/// With few compute units, small launches get the tiles of large ones.
DeviceLimits Gpu(uint32_t compute_units = 1);

struct Effects {
  std::vector<std::vector<uint8_t>> buffers;
  std::string fault;  ///< As `line 7 of item 1, 2, 0`; empty if there was none.
};

/// A module's program, and one launch of it.
class Trial {
 public:
  using Ints = std::map<ir::MemoryId, std::vector<int32_t>>;

  Trial(const ir::Module& module, LaunchFacts launch, Ints given = {})
      : ints(std::move(given)), facts(std::move(launch)), module_(module), program_({}, module) {}

  const Program& program() const { return program_; }
  /// Throw if the launch is refused.
  LaunchPlan Plan(const DeviceLimits& device, const Options& options = {}) const;
  std::string Explain(const DeviceLimits& device, const Options& options = {}) const;

  /// Plans for `device` and runs on the first OpenCL device, whatever that is. The buffers start with the
  /// same arbitrary numbers each time, but for those in `ints`.
  Effects Run(const DeviceLimits& device, const Options& options) const;

  Ints ints;
  LaunchFacts facts;

 private:
  ir::Module module_;
  Program program_;
};

/// Each device must get the optimisation, and leave the bytes and the fault that the plain kernel leaves.
void ExpectSame(const Trial& trial, const std::vector<DeviceLimits>& devices, const std::string& optimisation,
                const std::string& fault = "");

}  // namespace kernlift::testing
