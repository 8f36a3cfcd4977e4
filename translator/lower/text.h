#pragma once

#include <optional>
#include <string>
#include <vector>

#include "translator/lower/scope.h"

/// A device has no strings. Their text is fixed at translation time, but for numbers that the host fills in
/// when it makes an exception from them.
namespace kernlift::lower {

/// A string constant, or with `java/lang/Class` a class literal.
Datum Literal(Scope& scope, const std::string& class_name, const std::string& text);
/// The characters of a string that holds no numbers.
std::optional<std::string> TextOf(const Scope& scope, const Object& object);

/// Joins `parts`, whose descriptors are `types`, as `+` does.
Datum Concatenate(Scope& scope, const Data& parts, const std::vector<std::string>& types);
/// What `constructor` would make of `arguments`, which start with the new exception itself.
Datum MakeException(Scope& scope, classfile::ResolvedMethod constructor, const Data& arguments);
/// A method of `java.lang.String`, or nothing if a device cannot run it.
std::optional<Datum> CallStringMethod(Scope& scope, const classfile::Method& method, const Data& arguments);

}  // namespace kernlift::lower
