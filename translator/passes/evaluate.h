#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// The bits that Java gives for an operation on constants, the first of which is of kind `from`. Nothing for
/// an operation that is not a function of its operands, and for those whose last bits are the device's
/// choice.
std::optional<int64_t> Evaluate(ir::Op op, int64_t immediate, ir::Kind from, ir::Kind to,
                                std::span<const int64_t> operands);

}  // namespace kernlift::passes
