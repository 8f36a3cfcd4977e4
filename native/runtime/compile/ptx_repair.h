#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernlift::runtime {

/// NVIDIA's assembler takes a branch on a signed comparison to decide a following one on the unsigned
/// comparison of the same values, and the other way round. This was seen in versions 12.8 to 13.2, with 32
/// and with 64 bits. It thus loses the `x == 0 || x == 1` within `x < 2`, or the bounds check within `i <
/// a.length`. Its own front end makes such pairs, so no way of writing the source avoids them, but PTX has
/// second names for the unsigned comparisons.
///
/// Gives the PTX with those names if it has such a pair, else nothing.
std::optional<std::string> RepairPtx(std::string_view ptx);

}  // namespace kernlift::runtime
