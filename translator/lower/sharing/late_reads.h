#pragma once

#include <set>
#include <string>

#include "translator/analysis/store_order.h"

namespace kernlift::lower {

/// The names of what a work item may read *late*: after an update, or after a read of what another item may
/// have updated.
struct LateReads {
  std::set<std::string> memories;
  bool has_fields = false;  ///< Those that a launch takes as scalars or references.
};

/// Tickets are left out, since the runtime checks every element that a launch has changed. Needs: a module
/// with its `kVolatileRead`s.
LateReads FindLateReads(const ir::Module& module, const analysis::InstructionTest& is_update);

}  // namespace kernlift::lower
