#pragma once

#include <vector>

#include "translator/analysis/survey.h"
#include "translator/types/launch.h"

/// Sizes that a kernel keeps in an array, as in `int[] dimensions`, are as good as fields once they are read
/// before the launch.
namespace kernlift::schedule {

/// The ints at fixed places near the start of arrays that the kernel never writes, as far as they bear on an
/// index or a branch. Volatile ones are left out, since a launch must watch them.
std::vector<SizeElement> FindSizeElements(const analysis::Survey& survey);

/// The module with a further scalar in place of each element, in order. Their checks stay.
ir::Module WithSizesAsScalars(const analysis::Survey& survey, const std::vector<SizeElement>& elements);

}  // namespace kernlift::schedule
