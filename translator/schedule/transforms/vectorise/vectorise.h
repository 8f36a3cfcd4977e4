#pragma once

#include <string>
#include <variant>

#include "translator/schedule/base/layout.h"

/// Whole kernels in explicit vectors.
namespace kernlift::schedule {

/// Why `Widen` cannot take the kernel with the checks that are not `proven`; empty if it can. Needs: a
/// reducible kernel without calls.
std::string ObstacleToLanes(const analysis::Survey& survey, const std::vector<bool>& proven);

/// Whether an item that runs twice leaves what it would leave once: it reads no array that it writes.
bool MayRunTwice(const analysis::Survey& survey, const analysis::Ranges& ranges);

/// A layout whose first axis is worth running in `lanes` lanes, or why there is none.
/// Needs: independent work items, in a kernel that `ObstacleToLanes` accepts.
std::variant<Layout, std::string> FindVectorLayout(const analysis::Survey& survey,
                                                   const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                   uint32_t lanes, bool may_permute);

}  // namespace kernlift::schedule
