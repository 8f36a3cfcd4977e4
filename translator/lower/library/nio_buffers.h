#pragma once

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// The methods of `java.nio`'s buffers that touch their memory. Nothing for any other, such as `slice` or
/// `limit`, whose own bytecode serves.
std::optional<Datum> CallBufferMethod(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
