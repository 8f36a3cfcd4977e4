#pragma once

#include <vector>

#include "translator/analysis/ranges.h"

namespace kernlift::schedule {

/// The int sums and products behind the kernel function's indices that no item of the launch overflows where
/// they stand, in ascending order. A driver that knows this steps through an array instead of computing each
/// address.
std::vector<ir::ValueId> FindUnwrapped(const analysis::Survey& survey, const analysis::Ranges& ranges);

/// Marks them as `ir::kNoWrap`. They must not be moved, or run for other items, afterwards.
void MarkUnwrapped(const std::vector<ir::ValueId>& values, ir::Function& kernel);

}  // namespace kernlift::schedule
