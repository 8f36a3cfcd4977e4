#pragma once

#include <string>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// One line for each broken invariant of ir.h and op.h, naming its function and block; none for a valid
/// module. Dominance is not asked of blocks that the entry does not reach.
std::vector<std::string> Validate(const Module& module);

}  // namespace kernlift::ir
