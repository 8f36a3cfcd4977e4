#pragma once

#include <optional>

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// A bound on how long one work item runs, whatever the arrays hold, in steps of about a nanosecond on one
/// core without vectors. Nothing if a loop has no bound that is known before the launch.
std::optional<double> LongestItem(const Survey& survey, const Ranges& ranges);

}  // namespace kernlift::analysis
