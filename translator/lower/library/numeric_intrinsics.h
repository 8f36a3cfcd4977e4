#pragma once

#include <optional>
#include <span>

#include "translator/lower/state/scope.h"

/// The library methods that are single operations of a device. The other numeric ones are translated from
/// their bytecode, which gives Java's bits by itself.
namespace kernlift::lower {

/// A method of `Math`, or one of `Kernel` with the same name.
std::optional<Datum> CallMath(Scope& scope, const std::string& name, std::span<const Datum> arguments);
/// A method of `StrictMath`. Those that a device only approximates are left to their bytecode, if they have
/// any.
std::optional<Datum> CallStrictMath(Scope& scope, const classfile::Method& called, const Data& arguments);
/// A method of `dev.kernlift.Half`, or its like in `Float`.
std::optional<Datum> CallHalf(Scope& scope, const std::string& name, const Data& arguments);
/// A static method of `Integer`, `Long`, `Float` or `Double`.
std::optional<Datum> CallBits(Scope& scope, const std::string& name, const Data& arguments);

}  // namespace kernlift::lower
