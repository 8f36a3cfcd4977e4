#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// An access through a `VarHandle` for the elements of an `int[]`, `long[]`, `float[]` or `double[]`. `call`
/// has the descriptor of the call site. Gives nothing for any other handle or method.
std::optional<Datum> CallArrayHandle(Scope& scope, const classfile::Method& call, const Data& arguments);

}  // namespace kernlift::lower
