#pragma once

#include <string>
#include <vector>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// For a launch that is estimated to run long, and far below the device's limits: how far, and which lines
/// stand in the way and how to write them. Otherwise nothing.
std::vector<std::string> Advise(const Choice& choice);

}  // namespace kernlift::schedule
