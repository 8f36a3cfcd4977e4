#pragma once

#include <cstdint>

#include "native/driver/opencl.h"
#include "native/runtime/base/outcome.h"
#include "native/runtime/compile/binary_cache.h"
#include "native/runtime/queue/device_context.h"
#include "translator/support/diagnostic.h"
#include "translator/types/launch.h"

namespace kernlift::runtime {

struct BuiltKernel {
  cl::Kernel handle;
  KernelLimits limits;
};

/// Builds the source for the device, or loads it from the cache. A failure carries the driver's log, mapped
/// to Java, and the file where the source was saved. Leaves the signal handlers as they were.
Result<BuiltKernel> Build(const DeviceContext& context, const Source& source, const BinaryCache& cache);

}  // namespace kernlift::runtime
