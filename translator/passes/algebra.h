#pragma once

#include "translator/passes/value_table.h"

namespace kernlift::passes {

/// A value equal to `term` in every bit, as simple as the exact identities make it.
ir::ValueId Reduce(ValueTable& table, Term term);

}  // namespace kernlift::passes
