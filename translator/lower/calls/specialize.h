#pragma once

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// The types of the parameters of the blocks that edges lead back to.
using LoopTypes = std::map<ir::BlockId, Data>;

struct WalkRequest {
  classfile::ResolvedMethod method;
  const LiftedMethod& lifted;
  const InstanceKey& key;
  LoopTypes& loops;
};

/// The function for `method` with arguments of these types, lowered on first use along with all that it
/// calls.
///
/// Gives: a function in `Form::kSlots` whose parameters are the parts of the arguments, without the branches
/// that the types rule out. A tail call of the method itself is a loop, and other recursion makes a cycle of
/// calls. With a `path`, it returns its exceptions rather than ending the work item. What it refuses in the
/// user's code becomes the round's problems, and lowering goes on; anything refused in a library throws a
/// `Refusal` whose path holds the library's frames.
const Instance& Specialize(Scope& caller, classfile::ResolvedMethod method, const Data& arguments,
                           ir::LocationId path);

}  // namespace kernlift::lower
