#pragma once

#include <optional>

#include "translator/passes/value_table.h"

namespace kernlift::passes {

/// A value equal to `term` in every bit, as simple as the exact identities make it.
ir::ValueId Reduce(ValueTable& table, Term term);

// The parts of `Reduce` that algebra_conditions.cpp has. They call it in turn.

/// For `not`, `and`, `or` and `xor` of bools.
std::optional<ir::ValueId> ReduceLogic(ValueTable& table, const Term& term);
std::optional<ir::ValueId> ReduceComparison(ValueTable& table, const Term& term);
std::optional<ir::ValueId> ReduceSelect(ValueTable& table, const Term& term);

/// The condition that the integer `value` is the 0 or 1 of.
std::optional<ir::ValueId> ConditionBehind(ValueTable& table, ir::ValueId value);

}  // namespace kernlift::passes
