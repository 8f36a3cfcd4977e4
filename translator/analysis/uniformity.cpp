#include "translator/analysis/uniformity.h"

#include <algorithm>
#include <set>

#include "translator/ir/walk.h"

namespace kernlift::analysis {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

BlockId Mirrored(BlockId block) { return static_cast<BlockId>(Index(block) + 1); }

// The graph with its edges turned round. Its entry stands for the kernel's end.
ir::Function Mirror(const Structure& kernel) {
  ir::Function mirror;
  mirror.blocks.resize(kernel.function.blocks.size() + 1);
  for (const BlockId id : kernel.cfg.order()) {
    const ir::Terminator& end = kernel.function.blocks[id].terminator;
    if (end.exit == ir::Exit::kReturn)
      mirror.blocks[ir::kEntryBlock].terminator.edges.push_back({Mirrored(id)});
    for (const ir::Edge& edge : end.edges)
      mirror.blocks[Mirrored(edge.target)].terminator.edges.push_back({Mirrored(id)});
  }
  return mirror;
}

bool IsOwn(const ir::Instruction& instruction, const IdVector<ir::MemoryId, bool>& is_written) {
  const Op op = instruction.op;
  if (op == Op::kLoad) return is_written[instruction.As<ir::MemoryId>()];
  return op == Op::kGlobalId || op == Op::kLocalId || op == Op::kDeviceLocalId || op == Op::kAtomic;
}

// What lies on the ways from a block to one that they all pass.
struct Between {
  Between(BlockId from, BlockId join, const ir::Function& kernel) {
    for (std::vector<BlockId> pending{from}; !pending.empty();) {
      const ir::Terminator& end = kernel.blocks[pending.back()].terminator;
      pending.pop_back();
      for (const ir::Edge& edge : end.edges) {
        if (edge.target == join) {
          arrivals.push_back(&edge);
        } else if (blocks.insert(edge.target).second) {
          pending.push_back(edge.target);
        }
      }
    }
  }

  std::set<BlockId> blocks;
  std::vector<const ir::Edge*> arrivals;
};

// The items part at the end of the block.
void Part(BlockId block, const ir::Function& kernel, Uniformity& found) {
  const auto& [join, arguments] = found.rejoins[block];
  const Between between(block, join, kernel);
  for (const BlockId apart : between.blocks) found.is_common[apart] = false;
  for (const ir::Edge* edge : between.arrivals) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (edge->arguments[i] != arguments[i] || found.varies[arguments[i]])
        found.varies[kernel.blocks[join].parameters[i]] = true;
    }
  }
}

void Spread(BlockId id, const ir::Function& kernel, const IdVector<ir::MemoryId, bool>& is_written,
            Uniformity& found) {
  const ir::Block& block = kernel.blocks[id];
  const auto varies = [&](ValueId value) -> bool { return found.varies[value]; };
  if (!found.is_common[id]) {
    ir::ForEachDefinition(block, [&](ValueId value) { found.varies[value] = true; });
    return;
  }
  for (const ir::Instruction& instruction : block.instructions) {
    if (!IsOwn(instruction, is_written) && std::ranges::none_of(instruction.operands, varies)) continue;
    for (const ValueId result : instruction.results) found.varies[result] = true;
  }
  if (block.terminator.exit == ir::Exit::kBranch && varies(block.terminator.operands[0]))
    Part(id, kernel, found);
  for (const ir::Edge& edge : block.terminator.edges) {
    for (size_t i = 0; i < edge.arguments.size(); ++i) {
      if (varies(edge.arguments[i])) found.varies[kernel.blocks[edge.target].parameters[i]] = true;
    }
  }
}

}  // namespace

Uniformity::Uniformity(const Structure& kernel, const IdVector<ir::MemoryId, bool>& is_written)
    : varies(kernel.function.values.size()),
      is_common(kernel.function.blocks.size()),
      rejoins(kernel.function.blocks.size(), {kNo<BlockId>}) {
  const ir::Cfg backwards(Mirror(kernel));
  for (const BlockId id : kernel.cfg.order()) {
    is_common[id] = backwards.IsReachable(Mirrored(id));
    if (!is_common[id] || backwards.Dominator(Mirrored(id)) == ir::kEntryBlock) continue;
    const auto join = static_cast<BlockId>(Index(backwards.Dominator(Mirrored(id))) - 1);
    rejoins[id] = *Between(id, join, kernel.function).arrivals.at(0);
  }
  for (const ValueId parameter : kernel.function.blocks[ir::kEntryBlock].parameters) varies[parameter] = true;
  for (bool has_grown = true; has_grown;) {
    const Uniformity before = *this;
    for (const BlockId id : kernel.cfg.order()) Spread(id, kernel.function, is_written, *this);
    has_grown = varies != before.varies || is_common != before.is_common;
  }
}

}  // namespace kernlift::analysis
