#include "native/runtime/compile/inexact.h"

#include <algorithm>

#include "native/driver/text.h"
#include "native/runtime/base/codes.h"

namespace kernlift::runtime {

// On a CPU, flushing is a flaw like any other.
void RemarkIfInexact(const driver::Device& device, const Source& source, Outcome& outcome) {
  if (device.target.has_denormals || device.target.architecture.is_host ||
      !driver::Contains(source.text, "float"))
    return;
  outcome.diagnostics.push_back(
      {.code = codes::kInexactDevice,
       .stage = Stage::kCapability,
       .cause = "the device flushes floats below 1.2E-38 to zero, where Java keeps them",
       .remedy = "Where such values matter, compute in double or choose another device with "
                 "kernlift.device. @FastMath accepts the difference.",
       .device = device.description});
}

void RemarkOnFlaws(const driver::Device& device, const LaunchPlan& plan, Outcome& outcome) {
  for (Diagnostic remark : plan.flaws) {
    remark.code = codes::kInexactDevice;
    remark.cause = "results may differ from Java's: " + remark.cause;
    remark.remedy =
        "The kernel runs here because kernlift.device names this device. Unset it, or give a type such as "
        "gpu, and such kernels go elsewhere.";
    remark.device = device.description;
    // Each slice of a launch has a plan of its own.
    if (std::ranges::count(outcome.diagnostics, remark.cause, &Diagnostic::cause) == 0)
      outcome.diagnostics.push_back(std::move(remark));
  }
}

}  // namespace kernlift::runtime
