#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

/// The JDK's streams are linked lists of mutable stages. A device has `StreamStandIn`s, which are values.
namespace kernlift::lower {

/// A method that starts a stream, such as `IntStream.range`, or the stand-ins' native one. Nothing for any
/// other.
std::optional<Datum> CallStream(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
