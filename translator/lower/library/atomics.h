#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "translator/lower/state/scope.h"

/// Atomic updates. Each function gives nothing for a method that is left to its bytecode.
namespace kernlift::lower {

/// What the JDK's atomics do in the method of this name, done to an element of a plain array. The arguments
/// are the array, the index and the operands, and `element` is a descriptor.
std::optional<Datum> AccessElement(Scope& scope, std::string_view name, std::string_view element,
                                   std::span<const Datum> arguments);
/// A method of `dev.kernlift.Atomics`.
std::optional<Datum> CallAtomics(Scope& scope, const classfile::Method& method, const Data& arguments);
/// A method of `AtomicInteger`, `AtomicLong`, `AtomicBoolean`, `AtomicIntegerArray`, `AtomicLongArray`,
/// `LongAdder` or `DoubleAdder`.
std::optional<Datum> CallAtomic(Scope& scope, const std::string& owner, const std::string& name,
                                const Data& arguments);
/// One of `Kernel`'s `atomic...` methods, without its receiver.
std::optional<Datum> CallKernelAtomic(Scope& scope, const std::string& name, const Data& arguments);

}  // namespace kernlift::lower
