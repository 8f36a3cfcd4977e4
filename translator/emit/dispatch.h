#pragma once

#include <span>

#include "translator/ir/builder.h"

namespace kernlift::emit {

/// Ends the builder's block with a binary search that leads to `targets[selector]`.
/// Needs: two targets or more, without parameters.
void Dispatch(ir::Builder& builder, ir::ValueId selector, std::span<const ir::BlockId> targets);

/// Gives each cycle that has several entries one header, which dispatches to them. Copies no instruction.
/// Gives: a reducible function whose values are variables: a definition need no longer dominate its uses, and
/// two blocks may share parameters. Only the emitter can read that.
void MakeReducible(ir::Function& function);

}  // namespace kernlift::emit
