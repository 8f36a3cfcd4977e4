#pragma once

#include <optional>

#include "translator/passes/value_table.h"

/// The identities of `Reduce` that turn the JVM's booleans and three-way comparisons back into conditions.
namespace kernlift::passes {

/// For `not`, `and`, `or` and `xor` of bools.
std::optional<ir::ValueId> ReduceLogic(ValueTable& table, const Term& term);
std::optional<ir::ValueId> ReduceComparison(ValueTable& table, const Term& term);
std::optional<ir::ValueId> ReduceSelect(ValueTable& table, const Term& term);

/// The condition that the integer `value` is the 0 or 1 of.
std::optional<ir::ValueId> ConditionBehind(ValueTable& table, ir::ValueId value);

}  // namespace kernlift::passes
