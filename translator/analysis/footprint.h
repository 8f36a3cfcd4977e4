#pragma once

#include <vector>

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// The part of each buffer that a launch may read and write, what of that it is sure to read, whether it
/// stores all of the latter, and how it updates atomics there.
std::vector<BufferUse> FindFootprint(const Survey& survey, const Ranges& ranges,
                                     const std::vector<int64_t>& buffer_lengths);

}  // namespace kernlift::analysis
