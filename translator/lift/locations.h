#pragma once

#include "translator/classfile/class_library.h"
#include "translator/lift/tables.h"

namespace kernlift::lift {

/// The line of `method` that the bytecode at `offset` came from. Code that Kotlin inlined is at its own line,
/// with the call that it replaced as its caller; or only at that call, if it is of Kotlin's library.
ir::LocationId LocationOf(classfile::ResolvedMethod method, uint32_t offset, Tables& tables);

}  // namespace kernlift::lift
