#pragma once

#include <optional>

#include "native/driver/discovery.h"
#include "native/driver/icd_files.h"

namespace kernlift::driver {

enum class Depth : uint8_t {
  kLoad,  ///< Open the driver, as the loader has done already. Fit for a user's own process.
  kCall,  ///< Also ask it for its platforms. For a process that may crash.
};

/// Why the loader gets nothing from an entry. The library is opened here, so that a link error is the one
/// that arises in this process, with what a JVM has loaded already.
std::optional<Diagnostic> CheckDriver(const IcdEntry& entry, const Discovery& found, Depth depth);

}  // namespace kernlift::driver
