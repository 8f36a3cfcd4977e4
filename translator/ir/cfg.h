#pragma once

#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// Order, predecessors and dominators of the blocks that the entry reaches. Stale once an edge changes.
class Cfg {
 public:
  explicit Cfg(const Function& function);

  /// The reachable blocks in reverse postorder: a block comes after all that dominate it.
  const std::vector<BlockId>& order() const { return order_; }
  bool IsReachable(BlockId block) const { return position_[block] != kUnreached; }
  uint32_t PositionOf(BlockId block) const { return position_[block]; }
  /// One entry for each edge from a reachable block.
  const std::vector<BlockId>& Predecessors(BlockId block) const { return predecessors_[block]; }
  /// The immediate dominator; `kNo` for the entry.
  BlockId Dominator(BlockId block) const { return dominator_[block]; }
  /// The blocks that `block` immediately dominates, in `order()`.
  const std::vector<BlockId>& Dominated(BlockId block) const { return dominated_[block]; }
  /// In constant time. A block dominates itself.
  bool Dominates(BlockId above, BlockId below) const;
  /// Whether every cycle is entered through one block.
  bool IsReducible() const { return reducible_; }

 private:
  static constexpr uint32_t kUnreached = UINT32_MAX;

  void FindOrder(const Function& function);
  void FindDominators();
  void NumberTree();

  std::vector<BlockId> order_;
  IdVector<BlockId, uint32_t> position_;
  IdVector<BlockId, std::vector<BlockId>> predecessors_;
  IdVector<BlockId, BlockId> dominator_;
  IdVector<BlockId, std::vector<BlockId>> dominated_;
  IdVector<BlockId, uint32_t> tree_number_;  ///< Preorder in the dominator tree.
  IdVector<BlockId, uint32_t> tree_size_;
  bool reducible_ = true;
};

}  // namespace kernlift::ir
