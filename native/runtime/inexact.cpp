#include "native/runtime/inexact.h"

#include "native/driver/text.h"
#include "native/runtime/codes.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

void RemarkIfInexact(const driver::Device& device, const Source& source, Outcome& outcome) {
  std::vector<std::string> faults;
  if (!device.limits.has_denormals) faults.emplace_back("flushes floats below 1.2E-38 to zero");
  if (source.rounds_inexactly) faults.emplace_back("rounds float division and sqrt inexactly");
  if (faults.empty() || !driver::Contains(source.text, "float")) return;
  outcome.diagnostics.push_back(
      {.code = codes::kInexactDevice,
       .stage = Stage::kCapability,
       .cause = Format("the device {}, so results may differ from Java's in their last bits",
                       Join(faults, " and ")),
       .remedy = "Where Java's exact bits matter, compute in double or choose another device with "
                 "kernlift.device. @FastMath accepts the difference.",
       .device = device.description});
}

}  // namespace kernlift::runtime
