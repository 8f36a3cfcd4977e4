#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// What the instruction counts as among `Effort`'s steps, if it finds its memory in a cache.
double StepsOf(const ir::Instruction& instruction, const ir::Function& function);

/// About how long one pass runs at the most, whatever the arrays hold.
Effort EstimateEffort(const Survey& survey, const Ranges& ranges);

}  // namespace kernlift::analysis
