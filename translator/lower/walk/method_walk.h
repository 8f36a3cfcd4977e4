#pragma once

#include <map>

#include "translator/lower/calls/specialize.h"

namespace kernlift::lower {

/// Lowers the reachable blocks of a lifted method in order. False if a back edge widened the loop types; the
/// walk must then start again with a fresh instance and function.
bool WalkMethod(Round& round, const WalkRequest& request, Instance& instance, ir::Function& function);

}  // namespace kernlift::lower
