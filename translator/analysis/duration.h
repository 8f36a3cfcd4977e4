#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// About how long one pass runs at the most, whatever the arrays hold.
Effort EstimateEffort(const Survey& survey, const Ranges& ranges);

}  // namespace kernlift::analysis
