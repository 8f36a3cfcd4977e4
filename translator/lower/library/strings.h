#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

/// The methods of `String` that take more than plain Java. `StringStandIns` builds the others on them.
namespace kernlift::lower {

/// A method of `java.lang.String`, or nothing if it is left to a stand-in or a device cannot run it.
std::optional<Datum> CallStringMethod(Scope& scope, const classfile::Method& method, const Data& arguments);
/// One of the native methods of `StringStandIns`.
Datum CallStringPrimitive(Scope& scope, const std::string& name, const Data& arguments);

/// The text of a static final field as a constant, unless it is null or long.
std::optional<Datum> ConstantString(Scope& scope, const FieldName& field);

}  // namespace kernlift::lower
