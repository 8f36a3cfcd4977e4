#pragma once

#include "native/driver/device.h"
#include "native/runtime/base/outcome.h"
#include "native/runtime/compile/executable.h"
#include "native/runtime/launch/request.h"

namespace kernlift::runtime {

/// Runs one `execute` on one device and waits for it. Before it gives the device up it frees the idle buffers
/// and tries slices if memory was short, and tries the plain variant if the tuned one failed. After a failure
/// the residency is empty, and the host has the data that the launch started from unless `outcome` names lost
/// arrays.
void Launch(Executable& executable, const driver::Device& device, Request& request, Outcome& outcome);

/// Builds the plain variant for the request, and gives its source and limits.
void Compile(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome);

/// Gives, in place of the source, what `Program::Explain` says of the request. Needs no device.
void Explain(const Program& program, const Target& target, const Request& request, Outcome& outcome);
/// The same, with the placement that each buffer would have on this device.
void Explain(const Executable& executable, const driver::Device& device, const Request& request,
             Outcome& outcome);

}  // namespace kernlift::runtime
