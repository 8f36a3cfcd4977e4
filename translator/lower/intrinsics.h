#pragma once

#include <optional>

#include "translator/lower/scope.h"

namespace kernlift::lower {

/// Whether the class belongs to the JDK or to a language's run-time library, whose lines mean nothing to a
/// user.
bool IsLibraryClass(const std::string& name);

/// Refuses a method that can only work on the host, with a remedy that fits it.
void RefuseHostOnly(const std::string& owner, const std::string& method);

/// The call's result, for a method that is not translated from its bytecode. A receiver is one non-null
/// object.
std::optional<Datum> CallIntrinsic(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
