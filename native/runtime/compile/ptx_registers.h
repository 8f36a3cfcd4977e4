#pragma once

#include <string>
#include <string_view>

namespace kernlift::runtime {

/// The PTX in which each function first zeroes the registers that some path through it reads before it has
/// written them.
std::string ZeroUndefinedRegisters(std::string_view text);

}  // namespace kernlift::runtime
