#pragma once

#include <cstdint>

#include "translator/api/launch.h"
#include "translator/emit/usage.h"
#include "translator/ir/ir.h"

/// A work item that faults cannot tell which barrier the rest of its group will reach next. So a kernel that
/// may fault before a barrier runs in rounds: each item runs up to its next barrier, its end or its fault,
/// and then all meet at the program's only barrier, where they go on or leave together.
namespace kernlift::emit {

/// The step of an item that has reached the kernel's end.
inline constexpr int32_t kFinished = -1;

/// Whether the kernel may fault before a barrier, or has more barriers under branches than a CPU driver
/// builds in good time.
bool NeedsRounds(const ir::Function& kernel, const Usage& usage, const DeviceLimits& device);

/// Turns the kernel into one round: a function from the step to start at, first 0, to the step to go on with.
/// Gives: no barriers, and values that are variables, which must keep their contents from round to round.
/// Returns the fences of the barriers that it took out.
int64_t SplitIntoRounds(ir::Function& kernel);

}  // namespace kernlift::emit
