#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

/// An exception on a device is its constructor's arguments, from which the host makes the real one. The
/// user's constructor runs on the device too only if a handler reads the fields that it sets.
namespace kernlift::lower {

/// A constructor, `getMessage` or `toString` of the exception that `arguments` start with.
/// Nothing for other methods, and where only the host can tell the message.
std::optional<Datum> CallExceptionMethod(Scope& scope, classfile::ResolvedMethod method,
                                         const Data& arguments);

}  // namespace kernlift::lower
