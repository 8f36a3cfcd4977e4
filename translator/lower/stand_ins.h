#pragma once

#include <optional>
#include <string_view>

#include "translator/lower/scope.h"

/// Some of the JDK's methods are recursive or use raw memory. Each has a plain Java method of the same name
/// to stand in for it, which takes an `Object` in the place of an array.
namespace kernlift::lower {

inline constexpr std::string_view kStandIns = "dev/kernlift/internal/StandIns";

/// That class, or one that is nested in it.
inline bool IsStandInClass(std::string_view name) { return name.starts_with(kStandIns); }

/// Calls the method's stand-in, or one of the native methods that the stand-ins use. Nothing for any other.
std::optional<Datum> CallStandIn(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
