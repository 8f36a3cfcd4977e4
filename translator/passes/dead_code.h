#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// What the sweeps of single functions have found, callees first.
struct SweepNotes {
  IdVector<ir::FunctionId, bool> must_run;  ///< It has an effect or a loop.
  bool has_idle_interface = false;          ///< Some parameter of a function, or result of a call, is unused.
};

/// Like `RemoveDeadCode`, but reads only one function, and leaves its parameters and results, and those of
/// its calls, alone. Needs: its callees in `notes`.
void RemoveDeadCodeWithin(ir::Module& module, ir::FunctionId function, SweepNotes& notes);

/// Removes the instructions, block parameters, function parameters and function results that no effect or
/// branch depends on. Gives which functions it changed. A call stays if its callee has an effect or a loop.
/// Needs: reachable blocks only, in reverse postorder. Leaves edges alone. The functions that the kernel does
/// not reach, before or afterwards, must be dropped unread.
IdVector<ir::FunctionId, bool> RemoveDeadCode(ir::Module& module);

}  // namespace kernlift::passes
