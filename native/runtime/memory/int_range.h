#pragma once

#include <cstddef>

#include "native/runtime/memory/host_buffer.h"

namespace kernlift::runtime {

/// The range of so many ints. Workers share a large scan.
IntRange ScanInts(const std::byte* ints, int64_t count);
/// The same for a buffer of ints. Throws what its `Read` does.
IntRange ScanInts(HostBuffer& buffer);

}  // namespace kernlift::runtime
