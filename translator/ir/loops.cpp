#include "translator/ir/loops.h"

#include <utility>

namespace kernlift::ir {

Loops::Loops(const Function& function, const Cfg& cfg) : innermost_(function.blocks.size(), kNo<LoopId>) {
  for (auto header = cfg.order().rbegin(); header != cfg.order().rend(); ++header) {
    Loop loop{.header = *header};
    for (const BlockId from : cfg.Predecessors(*header)) {
      if (cfg.Dominates(*header, from)) loop.latches.push_back(from);
    }
    if (!loop.latches.empty()) Collect(loops_.Add(std::move(loop)), cfg);
  }
  for (const BlockId block : cfg.order()) {
    for (LoopId loop = innermost_[block]; loop != kNo<LoopId>; loop = loops_[loop].parent) {
      loops_[loop].blocks.push_back(block);
    }
  }
}

bool Loops::Contains(LoopId loop, BlockId block) const {
  LoopId around = innermost_[block];
  while (around != kNo<LoopId> && around != loop) around = loops_[around].parent;
  return around != kNo<LoopId>;
}

// Walks back from the latches to the header, stepping over the inner loops found before.
void Loops::Collect(LoopId loop, const Cfg& cfg) {
  innermost_[loops_[loop].header] = loop;
  std::vector<BlockId> pending = loops_[loop].latches;
  while (!pending.empty()) {
    BlockId block = pending.back();
    pending.pop_back();
    LoopId inner = innermost_[block];
    if (inner == kNo<LoopId>) {
      innermost_[block] = loop;
    } else {
      while (loops_[inner].parent != kNo<LoopId>) inner = loops_[inner].parent;
      if (inner == loop) continue;
      loops_[inner].parent = loop;
      block = loops_[inner].header;
    }
    pending.insert(pending.end(), cfg.Predecessors(block).begin(), cfg.Predecessors(block).end());
  }
}

}  // namespace kernlift::ir
