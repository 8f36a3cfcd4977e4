#pragma once

#include <map>

#include "translator/lower/scope.h"

namespace kernlift::lower {

/// The types of the parameters of the blocks that edges lead back to.
using LoopTypes = std::map<ir::BlockId, Data>;

struct WalkRequest {
  classfile::ResolvedMethod method;
  const LiftedMethod& lifted;
  const InstanceKey& key;
  LoopTypes& loops;
};

/// Lowers the reachable blocks of a lifted method in order. False if a back edge widened the loop types; the
/// walk must then start again with a fresh instance and function.
bool WalkMethod(Round& round, const WalkRequest& request, Instance& instance, ir::Function& function);

}  // namespace kernlift::lower
