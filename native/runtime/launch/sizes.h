#pragma once

#include "native/runtime/compile/executable.h"
#include "native/runtime/launch/request.h"

namespace kernlift::runtime {

/// Reads the program's size elements, as the device would find them, and appends them to the request's
/// scalars. Gives the executable that takes them so. Gives `executable` itself, and leaves the request alone,
/// if there are none, if proofs are off, or if only the device knows one of them.
/// `is_unknown` may name further buffers of which that is so.
Executable& TakeSizes(Executable& executable, Request& request,
                      const std::function<bool(const HostBuffer&)>& is_unknown = {});

/// Whether Java's arrays still hold the sizes that were taken from them.
bool HasSameSizes(const Request& request);

}  // namespace kernlift::runtime
