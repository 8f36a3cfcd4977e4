#pragma once

#include <map>
#include <set>

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// The work of one function that a Java thread could cut short, and where Java would look for its signal.
struct Watch {
  /// Blocks whose steps count, with those of all the functions that they call.
  std::set<ir::BlockId> blocks;
  /// Reads or calls, each with the site at which a work item stops there.
  std::map<const ir::Instruction*, ir::SiteId> polls;
};

/// The steps that a work item may spend on watched work: about a second of one core.
inline constexpr int64_t kStepBudget = int64_t{1} << 32;

/// Has each work item count its steps in watched work, and check before each poll that they are within
/// `kStepBudget`. Inner loops only count, so they get no further exit.
/// Needs: a reducible function wherever there is a watch, and `cell`, a private memory of one long.
/// Gives: code for `Optimise` to tidy. Leaves the control flow alone.
void EnforceStepBudget(ir::Module& module, std::map<ir::FunctionId, Watch> watches, ir::MemoryId cell);

}  // namespace kernlift::lower
