#pragma once

#include "translator/support/diagnostic.h"

/// What can go wrong in building and running on one device. A number never changes its meaning.
namespace kernlift::codes {

inline constexpr Code kBuildFailed{300};
inline constexpr Code kNoSuchKernel{301};
inline constexpr Code kDeviceFailed{302};
inline constexpr Code kOutOfMemory{303};
inline constexpr Code kArraysLost{304};
inline constexpr Code kInexactDevice{305};
inline constexpr Code kGroupRejected{306};
inline constexpr Code kTunedVariantFailed{307};
inline constexpr Code kObjectsChanged{308};
inline constexpr Code kAtomicChanged{310};
inline constexpr Code kDeviceReset{311};
inline constexpr Code kNotSent{312};
inline constexpr Code kNotFetched{313};
inline constexpr Code kHeapFull{314};
inline constexpr Code kNotQueued{315};
inline constexpr Code kUnreadableMemory{316};

}  // namespace kernlift::codes
