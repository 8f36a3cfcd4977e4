#pragma once

#include "translator/lower/scope.h"

/// A method that calls itself as the last thing that it does becomes a loop.
namespace kernlift::lower {

/// Whether `call`, an instruction of `block` in the lifted `method`, calls that very method, which then only
/// returns the result. `arguments` are the call's.
bool IsTailCall(Scope& scope, classfile::ResolvedMethod method, const ir::Function& lifted,
                const ir::Block& block, const ir::Instruction& call, const Data& arguments);

}  // namespace kernlift::lower
