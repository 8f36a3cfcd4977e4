#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernlift::runtime {

/// Works around two faults of NVIDIA's assembler. Its own front end makes the PTX that shows them, so no way
/// of writing the source avoids them.
///
/// - It takes a branch on a signed comparison to decide a following one on the unsigned comparison of the
///   same values, and the other way round. This was seen in versions 12.8 to 13.2, with 32 and with 64 bits.
///   It thus loses the `x == 0 || x == 1` within `x < 2`, or the bounds check within `i < a.length`. PTX has
///   second names for the unsigned comparisons, which are free of the fault.
/// - If only some paths write a register, and the others merely copy it, it takes all of them to have written
///   it. Version 13.0 then uses that register where the same value is computed again, as an index too. A zero
///   at the function's start prevents that.
///
/// Gives the repaired PTX, or nothing if it needs no repair.
std::optional<std::string> RepairPtx(std::string_view ptx);

}  // namespace kernlift::runtime
