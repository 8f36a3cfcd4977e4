#pragma once

#include "translator/support/diagnostic.h"

/// What can go wrong with hand-written OpenCL C. A number never changes its meaning.
namespace kernlift::codes {

inline constexpr Code kSourceDoesNotBuild{460};

}  // namespace kernlift::codes
