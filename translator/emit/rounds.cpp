#include "translator/emit/rounds.h"

#include <algorithm>
#include <utility>

#include "translator/emit/dispatch.h"
#include "translator/ir/cfg.h"

namespace kernlift::emit {
namespace {

/// PoCL copies all that follows each barrier that may be skipped: its time doubles with every one.
constexpr int kMaxSkippableBarriersOnCpus = 5;

/// Counts the blocks with a barrier that some way to the kernel's end avoids.
int CountSkippableBarriers(const ir::Function& kernel, const ir::Cfg& cfg) {
  ir::BlockId last_shared = kNo<ir::BlockId>;
  for (const ir::BlockId block : cfg.order()) {
    if (!kernel.blocks[block].terminator.edges.empty()) continue;
    if (last_shared == kNo<ir::BlockId>) last_shared = block;
    while (!cfg.Dominates(last_shared, block)) last_shared = cfg.Dominator(last_shared);
  }
  if (last_shared == kNo<ir::BlockId>) return 0;
  return static_cast<int>(std::ranges::count_if(cfg.order(), [&](ir::BlockId block) {
    return !cfg.Dominates(block, last_shared) &&
           std::ranges::count(kernel.blocks[block].instructions, ir::Op::kBarrier, &ir::Instruction::op) > 0;
  }));
}

bool MayFaultBeforeBarrier(const ir::Function& kernel, const ir::Cfg& cfg, const Usage& usage) {
  IdVector<ir::BlockId, bool> follows_fault(kernel.blocks.size(), false);
  std::vector<ir::BlockId> pending = cfg.order();
  while (!pending.empty()) {
    const ir::Block& block = kernel.blocks[pending.back()];
    bool may_have_faulted = follows_fault[pending.back()];
    pending.pop_back();
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op == ir::Op::kBarrier && may_have_faulted) return true;
      may_have_faulted |= usage.MayFault(instruction);
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!may_have_faulted || follows_fault[edge.target]) continue;
      follows_fault[edge.target] = true;
      pending.push_back(edge.target);
    }
  }
  return false;
}

}  // namespace

bool NeedsRounds(const ir::Function& kernel, const Usage& usage, const DeviceLimits& device) {
  const ir::Cfg cfg(kernel);
  return MayFaultBeforeBarrier(kernel, cfg, usage) ||
         (device.is_cpu && CountSkippableBarriers(kernel, cfg) > kMaxSkippableBarriersOnCpus);
}

int64_t SplitIntoRounds(ir::Function& kernel) {
  ir::Builder builder(kernel);
  std::vector<ir::BlockId> steps{builder.AddBlock()};
  std::swap(kernel.blocks[ir::kEntryBlock], kernel.blocks[steps[0]]);
  int64_t fences = 0;
  for (const ir::BlockId id : kernel.blocks.ids()) {
    ir::Terminator terminator = std::move(kernel.blocks[id].terminator);
    builder.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(kernel.blocks[id].instructions, {})) {
      if (instruction.op != ir::Op::kBarrier) {
        kernel.blocks[builder.block()].instructions.push_back(std::move(instruction));
        continue;
      }
      fences |= instruction.immediate;
      builder.SetLocation(instruction.location);
      builder.End(ir::Exit::kReturn, {builder.Int(static_cast<int32_t>(steps.size()))});
      steps.push_back(builder.AddBlock());
      builder.MoveTo(steps.back());
    }
    if (terminator.exit == ir::Exit::kReturn) terminator.operands = {builder.Int(kFinished)};
    kernel.blocks[builder.block()].terminator = std::move(terminator);
  }
  const ir::ValueId step = builder.AddParameter(ir::kEntryBlock, ir::kI32);
  kernel.values[step].name = "step";
  builder.MoveTo(ir::kEntryBlock);
  builder.SetLocation(kNo<ir::LocationId>);
  Dispatch(builder, step, steps);
  return fences;
}

}  // namespace kernlift::emit
