#pragma once

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// Lowers one instruction of a lifted function, given the data of its operands. Gives those of its results.
Data LowerInstruction(Scope& scope, const ir::Function& function, const ir::Instruction& instruction,
                      Data operands);

}  // namespace kernlift::lower
