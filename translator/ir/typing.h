#pragma once

#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::ir {

std::vector<Type> TypesOf(const Function& function, const std::vector<ValueId>& values);

/// Whether the operands and results of `instruction` have the types that its operation asks for.
/// Needs: its ids exist, and it has as many operands and results as the op table says.
bool IsWellTyped(const Module& module, const Function& function, const Instruction& instruction);

/// The element of a memory that can hold values of `type`. Bools and refs are kept as ints.
Primitive PrimitiveFor(Type type);

}  // namespace kernlift::ir
