#include "translator/passes/promote_cells.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"

namespace kernlift::passes {
namespace {

using ir::BlockId;
using ir::MemoryId;
using ir::Op;
using ir::ValueId;

/// The private memories that at most one function accesses.
IdVector<MemoryId, bool> FindCandidates(const ir::Module& module) {
  IdVector<MemoryId, bool> is_candidate;
  for (const ir::Memory& memory : module.memories) is_candidate.Add(memory.space == ir::Space::kPrivate);
  IdVector<MemoryId, const ir::Function*> users(module.memories.size(), nullptr);
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (!ir::IsAccess(instruction.op)) return;
      const ir::Function* earlier = std::exchange(users[instruction.As<MemoryId>()], &function);
      if (earlier != nullptr && earlier != &function) is_candidate[instruction.As<MemoryId>()] = false;
    });
  }
  return is_candidate;
}

IdVector<BlockId, std::vector<BlockId>> DominanceFrontiers(const ir::Function& function, const ir::Cfg& cfg) {
  IdVector<BlockId, std::vector<BlockId>> frontiers(function.blocks.size());
  for (const BlockId join : cfg.order()) {
    for (BlockId block : cfg.Predecessors(join)) {
      for (; block != cfg.Dominator(join); block = cfg.Dominator(block)) {
        if (!frontiers[block].empty() && frontiers[block].back() == join) break;
        frontiers[block].push_back(join);
      }
    }
  }
  return frontiers;
}

class Promoter {
 public:
  Promoter(ir::Module& module, ir::FunctionId id, IdVector<MemoryId, bool>& is_candidate)
      : module_(module),
        function_(module.functions[id]),
        is_kernel_(id == ir::kKernelFunction),
        is_candidate_(is_candidate),
        cfg_(function_),
        order_(ir::DominatorPreorder(cfg_)),
        builder_(function_),
        constants_(function_.values.size()),
        joined_(function_.blocks.size()) {}

  bool Run() {
    FindCells();
    if (cells_.empty()) return false;
    const auto frontiers = DominanceFrontiers(function_, cfg_);
    for (auto& [key, cell] : cells_) AddParameters(key, cell, frontiers);
    for (const BlockId block : order_) Rewrite(block);
    replacements_.ApplyTo(function_);
    CompactBlocks(function_);
    return true;
  }

 private:
  using Key = std::pair<MemoryId, int64_t>;
  struct Definition {
    BlockId block;
    ValueId value;
  };
  struct Cell {
    ir::Type type;
    std::vector<BlockId> stores;
    BlockId outermost_store = kNo<BlockId>;  ///< Of those that dominate the last store met.
    std::vector<Definition> definitions;     ///< Each dominates the next.
  };

  Key KeyOf(const ir::Instruction& access) const {
    return {access.As<MemoryId>(), *constants_[access.operands[0]]};
  }
  bool IsPromoted(const ir::Instruction& each) const {
    return ir::IsAccess(each.op) && is_candidate_[each.As<MemoryId>()];
  }

  /// Gives whether the access allows promotion.
  bool Note(const ir::Instruction& access, BlockId block) {
    if (access.op == Op::kAtomic || !constants_[access.operands[0]]) return false;
    Cell& cell = cells_[KeyOf(access)];
    cell.type = builder_.TypeOf(access.op == Op::kLoad ? access.result() : access.operands[1]);
    const bool follows_store =
        cell.outermost_store != kNo<BlockId> && cfg_.Dominates(cell.outermost_store, block);
    if (access.op == Op::kStore) {
      cell.stores.push_back(block);
      if (!follows_store) cell.outermost_store = block;
    }
    return cell.type.lanes == 1 && (access.op == Op::kStore || follows_store || is_kernel_);
  }

  void FindCells() {
    for (const BlockId block : order_) {
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        if (instruction.op == Op::kConstant) constants_[instruction.result()] = instruction.immediate;
        if (IsPromoted(instruction) && !Note(instruction, block))
          is_candidate_[instruction.As<MemoryId>()] = false;
      }
    }
    std::erase_if(cells_, [&](const auto& entry) { return !is_candidate_[entry.first.first]; });
  }

  void AddParameters(Key key, Cell& cell, const IdVector<BlockId, std::vector<BlockId>>& frontiers) {
    std::unordered_set<BlockId> joins;
    for (std::vector<BlockId> pending = cell.stores; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const BlockId join : frontiers[block]) {
        if (!joins.insert(join).second) continue;
        pending.push_back(join);
        const ValueId parameter = builder_.AddParameter(join, cell.type);
        function_.values[parameter].name = module_.memories[key.first].name;
        joined_[join].emplace_back(&cell, parameter);
      }
    }
  }

  /// What the cell holds at the end of what has been rewritten of the builder's block.
  ValueId ContentOf(Cell& cell) {
    Forget(cell);
    return cell.definitions.empty() ? builder_.Constant(cell.type, 0) : cell.definitions.back().value;
  }
  void Define(Cell& cell, ValueId value) {
    Forget(cell);
    cell.definitions.push_back({builder_.block(), value});
  }
  void Forget(Cell& cell) const {
    while (!cell.definitions.empty() && !cfg_.Dominates(cell.definitions.back().block, builder_.block())) {
      cell.definitions.pop_back();
    }
  }

  void Rewrite(BlockId id) {
    builder_.MoveTo(id);
    ir::Block& block = function_.blocks[id];
    for (const auto& [cell, parameter] : joined_[id]) Define(*cell, parameter);
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      builder_.SetLocation(instruction.location);
      if (!IsPromoted(instruction)) {
        block.instructions.push_back(std::move(instruction));
      } else if (instruction.op == Op::kLoad) {
        replacements_.Set(instruction.result(), ContentOf(cells_.at(KeyOf(instruction))));
      } else {
        const Primitive element = module_.memories[instruction.As<MemoryId>()].element;
        const ValueId value = instruction.operands[1];
        Define(cells_.at(KeyOf(instruction)),
               element < Primitive::kInt ? builder_.Make(Op::kNarrow, ir::kI32, {value}, element) : value);
      }
    }
    for (ir::Edge& edge : block.terminator.edges) {
      for (const auto& [cell, parameter] : joined_[edge.target]) edge.arguments.push_back(ContentOf(*cell));
    }
  }

  const ir::Module& module_;
  ir::Function& function_;
  bool is_kernel_;
  IdVector<MemoryId, bool>& is_candidate_;
  ir::Cfg cfg_;
  std::vector<BlockId> order_;
  ir::Builder builder_;
  IdVector<ValueId, std::optional<int64_t>> constants_;
  std::map<Key, Cell> cells_;
  IdVector<BlockId, std::vector<std::pair<Cell*, ValueId>>> joined_;
  Replacements replacements_;
};

}  // namespace

bool PromoteCells(ir::Module& module) {
  IdVector<MemoryId, bool> is_candidate = FindCandidates(module);
  if (std::ranges::count(is_candidate, true) == 0) return false;
  bool has_promoted = false;
  for (const ir::FunctionId id : module.functions.ids())
    has_promoted |= Promoter(module, id, is_candidate).Run();
  return has_promoted;
}

}  // namespace kernlift::passes
