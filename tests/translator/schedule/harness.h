#pragma once

#include <string>
#include <vector>

#include "translator/api/program.h"
#include "translator/ir/ir.h"

namespace kernlift::testing {

DeviceLimits Cpu();
/// With few compute units, small launches get the tiles of large ones.
DeviceLimits Gpu(uint32_t compute_units = 1);

/// A module's program, and one launch of it.
class Trial {
 public:
  Trial(const ir::Module& module, LaunchFacts launch)
      : facts(std::move(launch)), module_(module), program_({}, module) {}

  const Program& program() const { return program_; }
  /// Throw if the launch is refused.
  LaunchPlan Plan(const DeviceLimits& device, const Options& options = {}) const;
  std::string Explain(const DeviceLimits& device, const Options& options = {}) const;

  /// Plans for `device`, runs on the first OpenCL device whatever that is, and gives every buffer's bytes.
  /// The buffers start with the same arbitrary numbers each time.
  std::vector<std::vector<uint8_t>> Run(const DeviceLimits& device, const Options& options) const;

  LaunchFacts facts;

 private:
  ir::Module module_;
  Program program_;
};

}  // namespace kernlift::testing
