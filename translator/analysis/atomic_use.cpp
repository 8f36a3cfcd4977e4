#include "translator/analysis/atomic_use.h"

#include <algorithm>
#include <optional>

#include "translator/ir/walk.h"

namespace kernlift::analysis {
namespace {

bool IsResultUsed(const Access& access, const Survey& survey) {
  bool is_used = false;
  for (const ir::Block& block : survey.module.functions[access.function].blocks) {
    ir::ForEachUse(block, [&](ir::ValueId value) { is_used |= value == access.instruction->result(); });
  }
  return is_used;
}

Combiner CombinerOf(const Access& write, const Survey& survey) {
  if (write.instruction->op != ir::Op::kAtomic || IsResultUsed(write, survey))
    return Combiner::kCompareAndSet;
  switch (write.instruction->atomic) {
    case ir::AtomicOp::kAdd: return Combiner::kAdd;
    case ir::AtomicOp::kMin: return Combiner::kMin;
    case ir::AtomicOp::kMax: return Combiner::kMax;
    case ir::AtomicOp::kAnd: return Combiner::kAnd;
    case ir::AtomicOp::kOr: return Combiner::kOr;
    case ir::AtomicOp::kXor: return Combiner::kXor;
    case ir::AtomicOp::kExchange: return Combiner::kSet;
    case ir::AtomicOp::kCompareExchange: break;
  }
  return Combiner::kCompareAndSet;
}

/// Nothing if the launch uses the value of an element that it updates, or updates one in two ways.
std::optional<std::vector<AtomicSpan>> FindBlindUpdates(const std::vector<const Access*>& accesses,
                                                        const Survey& survey, int64_t end) {
  std::vector<AtomicSpan> updates;
  for (const Access* access : accesses) {
    if (!access->writes() || SpanOf(*access, end).empty()) continue;
    updates.push_back({SpanOf(*access, end), CombinerOf(*access, survey)});
    if (updates.back().combiner == Combiner::kCompareAndSet) return std::nullopt;
  }
  std::ranges::sort(updates, {}, [](const AtomicSpan& update) { return update.span.begin; });
  std::vector<AtomicSpan> joined;
  for (const AtomicSpan& update : updates) {
    if (joined.empty() || joined.back().span.end <= update.span.begin) {
      joined.push_back(update);
      continue;
    }
    if (joined.back().combiner != update.combiner) return std::nullopt;
    joined.back().span = Hull(joined.back().span, update.span);
  }
  for (const Access* load : accesses) {
    const auto is_loaded = [&](const AtomicSpan& update) {
      return !Meet(update.span, SpanOf(*load, end)).empty();
    };
    if (!load->writes() && std::ranges::any_of(joined, is_loaded)) return std::nullopt;
  }
  return joined;
}

/// Whether a write to another buffer may come before one of these accesses in an item. True when unsure.
bool MayFollowOtherWrites(const std::vector<const Access*>& accesses, const Survey& survey,
                          const Ranges& ranges) {
  const Structure& kernel = survey.kernel();
  const auto is_in_kernel = [](const Access* access) { return access->function == ir::kKernelFunction; };
  const bool is_plain = ranges.grid.SizeOf(Axis::kPass) == 1 && std::ranges::all_of(accesses, is_in_kernel);
  IdVector<ir::BlockId, bool> follows(kernel.function.blocks.size());
  std::vector<ir::BlockId> pending;
  for (const Access& write : ranges.accesses) {
    if (!write.writes() || write.memory() == accesses.front()->memory()) continue;
    const auto is_later_in_block = [&](const Access* access) {
      return access->block == write.block && access->instruction > write.instruction;
    };
    if (!is_plain || !is_in_kernel(&write) || std::ranges::any_of(accesses, is_later_in_block)) return true;
    pending.push_back(write.block);
  }
  while (!pending.empty()) {
    const ir::BlockId block = pending.back();
    pending.pop_back();
    for (const ir::Edge& edge : kernel.function.blocks[block].terminator.edges) {
      if (!follows[edge.target]) pending.push_back(edge.target);
      follows[edge.target] = true;
    }
  }
  return std::ranges::any_of(accesses, [&](const Access* access) { return follows[access->block]; });
}

}  // namespace

void FindAtomicUse(const Survey& survey, const Ranges& ranges, ir::MemoryId buffer, BufferUse& use) {
  std::vector<const Access*> accesses;
  bool has_atomics = false;
  for (const Access& access : ranges.accesses) {
    if (access.memory() != buffer) continue;
    accesses.push_back(&access);
    has_atomics |= access.instruction->op == ir::Op::kAtomic;
  }
  // Where items also store every element plainly, an update by another thread would race with them.
  if (!has_atomics || use.written.empty() || use.IsFilled()) return;
  use.atomics = FindBlindUpdates(accesses, survey, use.written.end)
                    .value_or(std::vector<AtomicSpan>{{use.written, Combiner::kCompareAndSet}});
  use.atomics_follow_stores = MayFollowOtherWrites(accesses, survey, ranges);
}

}  // namespace kernlift::analysis
