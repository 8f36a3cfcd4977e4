#pragma once

#include <set>

#include "translator/ir/ir.h"

/// A driver's compiler evaluates `exp` of a constant with the host's library, which rounds differently from
/// the device's. An argument that is constant only once a loop has been unrolled, or a size fixed, would thus
/// give other bits in some variants. So the compiler is never shown such an argument.
namespace kernlift::schedule {

/// The approximate functions whose arguments are no literals, yet rest on nothing but counters and int
/// scalars.
std::set<ir::LocationId> FindFoldableMath(const ir::Module& module);

/// Subtracts a word that is always 0 from the first argument of those.
void MakeMathOpaque(const std::set<ir::LocationId>& places, ir::Module& module);

}  // namespace kernlift::schedule
