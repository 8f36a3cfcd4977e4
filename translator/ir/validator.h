#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// One line for each broken invariant of ir.h and op.h, naming its function and block; none for a valid
/// module. Dominance is not asked of blocks that the entry does not reach.
std::vector<std::string> Validate(const Module& module);

/// Whether the environment has `KL_VALIDATE_IR`, as it does in all tests. Every pass then validates its
/// result.
bool ValidatesEachPass();
/// Throws `InternalError` if the module is not valid after the pass that is named.
void RequireValid(const Module& module, std::string_view after);

}  // namespace kernlift::ir
