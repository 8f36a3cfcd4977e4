#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Replaces each diamond or triangle whose arms are a few cheap, pure instructions by selects, from the
/// inside out. Needs: any form after `Form::kObjects`. Renumbers blocks. Leaves loads, divisions and `Math`
/// under their branches.
void ConvertBranches(ir::Module& module);

/// The same for one function, and for pure arms of any cost that run unless two varying ints are equal, as in
/// `if (j != i)`.
void ConvertLikelyBranches(ir::Function& function);

}  // namespace kernlift::passes
