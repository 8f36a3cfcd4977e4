#pragma once

#include <optional>
#include <string_view>

#include "translator/lower/state/scope.h"

/// Some of the JDK's methods are recursive or use raw memory. Each has a static method of plain Java with the
/// same name to stand in for it, which takes the receiver first, and an `Object` in the place of an array.
namespace kernlift::lower {

/// Calls the method's stand-in, or one of the native methods that the stand-ins use. Nothing for any other.
std::optional<Datum> CallStandIn(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
