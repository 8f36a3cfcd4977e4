#pragma once

#include <optional>

#include "native/runtime/launch/request.h"
#include "translator/api/program.h"

namespace kernlift::runtime {

/// Says that a launch of a batch is to run as if there were no batch, since it does this.
Diagnostic NotQueued(std::string_view what, std::string remedy);

/// Why the launch needs Java's memory or Java's attention while it runs, if it does.
std::optional<Diagnostic> ObstacleToQueueing(const Binding& binding, const LaunchPlan& plan,
                                             const Request& request, bool has_watchdog);

/// Whether a buffer has the elements of primitive arrays, as opposed to fields, text or structure.
bool IsMadeOfArrays(const Binding& binding, size_t buffer);

}  // namespace kernlift::runtime
