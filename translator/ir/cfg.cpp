#include "translator/ir/cfg.h"

#include <algorithm>
#include <utility>

namespace kernlift::ir {

Cfg::Cfg(const Function& function)
    : position_(function.blocks.size(), kUnreached),
      predecessors_(function.blocks.size()),
      dominator_(function.blocks.size(), kNo<BlockId>),
      dominated_(function.blocks.size()),
      tree_number_(function.blocks.size(), 0),
      tree_size_(function.blocks.size(), 0) {
  FindOrder(function);
  for (const BlockId block : order_) {
    for (const Edge& edge : function.blocks[block].terminator.edges)
      predecessors_[edge.target].push_back(block);
  }
  FindDominators();
  NumberTree();
  for (const BlockId block : order_) {
    for (const BlockId from : predecessors_[block]) {
      if (position_[from] >= position_[block] && !Dominates(block, from)) reducible_ = false;
    }
  }
}

bool Cfg::Dominates(BlockId above, BlockId below) const {
  return IsReachable(below) && tree_number_[below] - tree_number_[above] < tree_size_[above];
}

void Cfg::FindOrder(const Function& function) {
  // Last edge first, so that the reversed order follows the edges as they are written.
  std::vector<std::pair<BlockId, size_t>> stack;
  const auto visit = [&](BlockId block) {
    position_[block] = 0;
    stack.emplace_back(block, function.blocks[block].terminator.edges.size());
  };
  visit(kEntryBlock);
  while (!stack.empty()) {
    auto& [block, remaining] = stack.back();
    if (remaining == 0) {
      order_.push_back(block);
      stack.pop_back();
      continue;
    }
    const BlockId target = function.blocks[block].terminator.edges[--remaining].target;
    if (!IsReachable(target)) visit(target);
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t i = 0; i < order_.size(); ++i) position_[order_[i]] = i;
}

// The iterative algorithm of Cooper, Harvey and Kennedy.
void Cfg::FindDominators() {
  const auto meet = [&](BlockId a, BlockId b) {
    while (a != b) {
      while (position_[a] > position_[b]) a = dominator_[a];
      while (position_[b] > position_[a]) b = dominator_[b];
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 1; i < order_.size(); ++i) {
      BlockId found = kNo<BlockId>;
      // Latest first: the many exits of one long chain then meet in a step each.
      const std::vector<BlockId>& sources = predecessors_[order_[i]];
      for (auto from = sources.rbegin(); from != sources.rend(); ++from) {
        if (*from != kEntryBlock && dominator_[*from] == kNo<BlockId>) continue;
        found = found == kNo<BlockId> ? *from : meet(found, *from);
      }
      changed |= std::exchange(dominator_[order_[i]], found) != found;
    }
  }
  for (size_t i = 1; i < order_.size(); ++i) dominated_[dominator_[order_[i]]].push_back(order_[i]);
}

void Cfg::NumberTree() {
  for (auto block = order_.rbegin(); block != order_.rend(); ++block) {
    ++tree_size_[*block];
    if (*block != kEntryBlock) tree_size_[dominator_[*block]] += tree_size_[*block];
  }
  for (const BlockId block : order_) {
    uint32_t next = tree_number_[block] + 1;
    for (const BlockId child : dominated_[block]) {
      tree_number_[child] = next;
      next += tree_size_[child];
    }
  }
}

}  // namespace kernlift::ir
