#pragma once

#include "translator/lower/state/scope.h"

/// A method that calls itself as the last thing that it does becomes a loop.
namespace kernlift::lower {

/// Whether `call`, an instruction of `block` in the lifted `method`, calls that very method, which then only
/// returns the result. `arguments` are the call's.
bool IsTailCall(Scope& scope, classfile::ResolvedMethod method, const ir::Function& lifted,
                const ir::Block& block, const ir::Instruction& call, const Data& arguments);

/// Counts a tail call, and gives the new depth. Past a limit that no thread's usual stack reaches, it throws
/// `StackOverflowError`.
ir::ValueId Deepen(Scope& scope, ir::ValueId depth);

}  // namespace kernlift::lower
