#pragma once

#include "translator/ir/ir.h"

namespace kernlift::analysis {

/// What is known of the launches that a kernel is meant for.
enum class Launches : uint8_t { kOfSeveralItems, kUnknown };

/// A warning for each line at which all work items update one element or field, by a load and a store that
/// are not atomic. Code that only some items reach, as the data decides, gives none. Where the launches are
/// unknown, a kernel that never asks for an id is taken to be meant for a single item.
/// Needs: `Form::kScalar`. Looks only at what has been inlined into the kernel function.
Diagnostics FindRaces(const ir::Module& module, Launches launches);

}  // namespace kernlift::analysis
