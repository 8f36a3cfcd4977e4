#pragma once

#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::ir {

enum class LoopId : uint32_t {};

struct Loop {
  BlockId header{};
  LoopId parent = kNo<LoopId>;
  std::vector<BlockId> latches;  ///< The sources of its back edges.
  std::vector<BlockId> blocks;   ///< In reverse postorder, with those of inner loops.
};

/// The natural loops of a function. A cycle with several entries is not one.
class Loops {
 public:
  Loops(const Function& function, const Cfg& cfg);

  /// Inner loops come before the loops around them.
  const IdVector<LoopId, Loop>& all() const { return loops_; }
  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  /// `kNo` outside every loop.
  LoopId Innermost(BlockId block) const { return innermost_[block]; }
  bool Contains(LoopId loop, BlockId block) const;

 private:
  void Collect(LoopId loop, const Cfg& cfg);

  IdVector<LoopId, Loop> loops_;
  IdVector<BlockId, LoopId> innermost_;
};

}  // namespace kernlift::ir
