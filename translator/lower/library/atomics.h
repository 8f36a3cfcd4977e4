#pragma once

#include <optional>
#include <string>

#include "translator/lower/state/scope.h"

/// Atomic updates. Each function gives nothing for a method that is left to its bytecode.
namespace kernlift::lower {

/// A method of `AtomicInteger`, `AtomicLong`, `AtomicBoolean`, `AtomicIntegerArray` or `AtomicLongArray`.
std::optional<Datum> CallAtomic(Scope& scope, const std::string& owner, const std::string& name,
                                const Data& arguments);
/// One of `Kernel`'s `atomic...` methods, without its receiver.
std::optional<Datum> CallKernelAtomic(Scope& scope, const std::string& name, const Data& arguments);

}  // namespace kernlift::lower
