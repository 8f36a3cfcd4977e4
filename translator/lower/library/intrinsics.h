#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// The call's result, for a method that is not translated from its bytecode. A receiver is one non-null
/// object.
std::optional<Datum> CallIntrinsic(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
