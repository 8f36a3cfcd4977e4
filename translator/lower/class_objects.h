#pragma once

#include <optional>
#include <string>

#include "translator/lower/scope.h"

/// A `Class` on a device is a literal or the result of `getClass()`, and so is known at translation time.
namespace kernlift::lower {

/// A method of `java.lang.Class`, or nothing if a device cannot run it.
std::optional<Datum> CallClassMethod(Scope& scope, const std::string& name, const Data& arguments);
/// `Array.newInstance(Class, int)`, or nothing for a class that is not known.
std::optional<Datum> NewArrayOfClass(Scope& scope, const Data& arguments);

}  // namespace kernlift::lower
