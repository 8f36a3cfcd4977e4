#pragma once

#include <string>

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// The magnitude below which `SineStatements` hold.
inline constexpr const char* kSineReach = "0x1p20f";

/// OpenCL C that declares `sine`, the sine of `a` plus so many quarter turns, within 3 ulps in each lane
/// below `kSineReach`. `a` is a vector of floats or doubles. It has no branch, and needs doubles and longs.
std::string SineStatements(ir::Type type, int quarter_turns);

}  // namespace kernlift::emit
