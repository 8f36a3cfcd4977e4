#pragma once

#include <vector>

#include "translator/ir/ir.h"

/// The edits that several passes make.
namespace kernlift::passes {

/// Which values stand for which others.
class Replacements {
 public:
  void Set(ir::ValueId value, ir::ValueId replacement);
  /// Follows replacements to their end.
  ir::ValueId Find(ir::ValueId value);
  void ApplyTo(ir::Function& function);

 private:
  IdVector<ir::ValueId, ir::ValueId> next_;
};

/// The edges into each block. Stale once blocks or edges are added or removed.
IdVector<ir::BlockId, std::vector<const ir::Edge*>> IncomingEdges(const ir::Function& function);

/// Drops unreachable blocks and renumbers the rest in reverse postorder.
void CompactBlocks(ir::Function& function);
/// Drops the values that nothing defines and renumbers the rest.
void CompactValues(ir::Function& function);
/// Drops the functions that the kernel does not reach and renumbers the rest, keeping their order.
void CompactFunctions(ir::Module& module);

}  // namespace kernlift::passes
