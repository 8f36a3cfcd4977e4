#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

/// A generator with a seed is plain Java. The others draw from `ThreadLocalRandom`, of which each work item
/// has a state of its own.
namespace kernlift::lower {

/// A method that draws without a seed. Refuses a `Random` that all work items share. Nothing for a method
/// that is left to its bytecode.
std::optional<Datum> CallRandom(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

/// What each work item does before `run()` if it draws without a seed: it gets a state that differs from item
/// to item, pass to pass and launch to launch.
void SeedRandom(Scope& scope);

}  // namespace kernlift::lower
