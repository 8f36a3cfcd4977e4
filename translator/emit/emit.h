#pragma once

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::emit {

/// Prints one variant as OpenCL C 1.2. Equal arguments give equal bytes.
/// Needs: a valid module in `Form::kScheduled`, with barriers only in the kernel function, on a device that
/// has the types and atomics that it uses. The last three operands of each check are the user's global ids.
/// Gives: a parameter for each buffer, scalar and word in use. Fails when the buffers alone are too many.
/// With `Module::stops_after_fault`, the kernel takes a `kEarlierFault` if the device allows
/// that.
Result<Source> Emit(ir::Module module, const Target& device, const Options& options);

}  // namespace kernlift::emit
