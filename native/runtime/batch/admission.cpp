#include "native/runtime/batch/admission.h"

#include <utility>

#include "native/runtime/base/codes.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

Diagnostic NotQueued(std::string_view what, std::string remedy) {
  return {.code = codes::kNotQueued,
          .stage = Stage::kLaunch,
          .cause = Format("the launch is not queued, since {}", what),
          .remedy = std::move(remedy)};
}

std::optional<Diagnostic> ObstacleToQueueing(const Binding& binding, const LaunchPlan& plan,
                                             const Request& request, bool has_watchdog) {
  // After a failure a batch starts again, and must not resubmit what has made the device reset.
  constexpr double kSafeFromWatchdog = 0.05;
  if (has_watchdog && (!plan.effort.is_bounded || plan.seconds > kSafeFromWatchdog)) {
    return NotQueued("it may run long on a device that has a watchdog",
                     "Keep its arrays in a Resident block, or use a GPU that drives no display.");
  }
  if (!binding.printing.sites.empty())
    return NotQueued("it prints", "Store the values in an array, and print them after the batch.");
  if (!binding.bailouts.empty()) {
    return NotQueued("it recurses or has a loop that waits, and so may have to start again in Java",
                     "Write a plain loop, or keep its arrays in a Resident block.");
  }
  if (binding.may_restart) {
    return NotQueued("a work item may stop for a class's initialiser",
                     "Use the classes that its own plan names once before the batch.");
  }
  if (binding.reads_volatile_fields) {
    return NotQueued("it reads a volatile field, by which other threads may announce new data",
                     "Read the field before the batch, and pass its value in a plain variable.");
  }
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    const BufferArgument& buffer = binding.buffers[i];
    if (buffer.holds_flags && request.KeeperOf(i) == nullptr) {
      return NotQueued(Format("{} is atomic or volatile, and other threads may use it", buffer.name),
                       "Use a reduction, or an atomic array that is in a Resident block.");
    }
    if (!plan.buffers[i].written.empty() && !IsMadeOfArrays(binding, i))
      return NotQueued(Format("it stores to the field {}", buffer.name),
                       "Keep that data in a primitive array.");
  }
  return std::nullopt;
}

bool IsMadeOfArrays(const Binding& binding, size_t buffer) {
  const BufferSource& source = binding.buffers[buffer].source;
  return source.kind == BufferSource::Kind::kRegion ||
         (source.kind == BufferSource::Kind::kElements && !binding.shape.nodes[source.node].IsString());
}

}  // namespace kernlift::runtime
