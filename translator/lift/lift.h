#pragma once

#include "translator/classfile/class_library.h"
#include "translator/ir/ir.h"
#include "translator/lift/conventions.h"
#include "translator/lift/tables.h"

namespace kernlift::lift {

/// Turns one method with a body into SSA in `Form::kObjects`, by interpreting its operand stack.
///
/// Needs: no debug tables, stack maps or particular compiler. Gives: every check that the JVM makes, as a
/// `kCheck`, or as a branch where a handler can catch it; for a call inside a `try`, one more result, which
/// is the exception or null. A constructor returns its object. Leaves calls unresolved. What a device cannot
/// do becomes `kUnsupported`, whose symbol holds the code, the cause and the remedy; a `Refusal` is thrown
/// only for a method that is malformed or too large, or for a class that its handlers need and that cannot be
/// read.
ir::Function Lift(classfile::ResolvedMethod method, classfile::ClassLibrary& classes, Tables& tables);

}  // namespace kernlift::lift
