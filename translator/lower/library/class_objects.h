#pragma once

#include <optional>
#include <string>

#include "translator/lower/state/scope.h"

/// A `Class` on a device is a literal or the result of `getClass()`, and so is known at translation time.
namespace kernlift::lower {

/// A method of `java.lang.Class`, or nothing if a device cannot run it.
std::optional<Datum> CallClassMethod(Scope& scope, const std::string& name, const Data& arguments);
/// `Array.newInstance(Class, int)`, or nothing for a class that is not known.
std::optional<Datum> NewArrayOfClass(Scope& scope, const Data& arguments);
/// The class in a static field such as `Integer.TYPE`, or nothing for any other field.
std::optional<Datum> PrimitiveClassIn(Scope& scope, const FieldName& field);
/// Scala's `ClassTag.apply(Class)` without the cache that it keeps in the JVM, or nothing for a class that is
/// not known.
std::optional<Datum> MakeClassTag(Scope& scope, const Data& arguments);

}  // namespace kernlift::lower
