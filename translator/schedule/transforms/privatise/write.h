#pragma once

#include <string>
#include <variant>

#include "translator/analysis/ranges.h"
#include "translator/schedule/variant.h"

/// Atomic updates whose results nobody reads are gathered in a group's own copy of their array, which is
/// merged into the real one at the end.
namespace kernlift::schedule {

/// The arrays to gather and the groups to do it, or why not. Needs: a kernel with atomics that does not
/// observe its groups.
std::variant<Privatisation, std::string> FindPrivatisation(const analysis::Survey& survey,
                                                 const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                 const Target& device);

/// Gives each group a run of `word::Cover(0)` of the user's items. A fault is raised only once the group has
/// merged its copies. Needs: a kernel function that takes its axes, without calls.
void RunWithPrivateCopies(ir::Module& module, const Mapping& mapping, const Privatisation& privatisation);

}  // namespace kernlift::schedule
