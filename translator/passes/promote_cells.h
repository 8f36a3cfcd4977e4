#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Turns the elements of a private memory into SSA values, if one function alone loads and stores it, at
/// constant indices. Outside the kernel function, a store must dominate each load, since an element outlasts
/// a call. Needs: any form after `Form::kObjects`, after `Simplify`, and `Simplify` again to drop unused
/// block parameters. Leaves the memory declared, and unused. Says whether there was any.
bool PromoteCells(ir::Module& module);

}  // namespace kernlift::passes
