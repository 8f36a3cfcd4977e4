#include "translator/lower/sharing/loop_view.h"

#include <algorithm>

#include "translator/ir/walk.h"

namespace kernlift::lower {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

/// Whether the paths from a branch in the loop must have met at the block: it runs once on every trip, or
/// starts an inner loop that does.
bool IsJoin(const LoopView& view, BlockId branch, BlockId block) {
  const ir::LoopId own = view.loops.Innermost(block);
  const bool starts_other = view.loops[own].header == block && view.loops[own].parent == view.id &&
                            !view.loops.Contains(own, branch);
  return (own == view.id || starts_other) && view.RunsEveryTrip(block);
}

/// The blocks that a branch decides, and those at which its paths meet.
struct Fork {
  /// Takes the innermost loop, up to that of `view`, that the paths do not leave before they meet.
  Fork(const LoopView& view, BlockId branch) {
    LoopView scope = view;
    scope.id = view.loops.Innermost(branch);
    while (!Walk(scope, branch) && scope.id != view.id) scope.id = scope.loop().parent;
  }

  /// Gives false if a path leaves the loop.
  bool Walk(const LoopView& scope, BlockId branch) {
    decided.clear();
    joins.clear();
    bool stays = true;
    for (std::vector<BlockId> pending{branch}; !pending.empty();) {
      const ir::Terminator& exit = scope.function.blocks[pending.back()].terminator;
      pending.pop_back();
      for (const ir::Edge& edge : exit.edges) {
        if (!scope.Contains(edge.target)) {
          stays = false;
        } else if (IsJoin(scope, branch, edge.target)) {
          joins.insert(edge.target);
        } else if (decided.insert(edge.target).second) {
          pending.push_back(edge.target);
        }
      }
    }
    return stays;
  }

  std::set<BlockId> decided;
  std::set<BlockId> joins;
};

/// Adds the blocks that a branch decides, and the parameters that its paths fill differently.
void FollowBranch(const LoopView& view, BlockId branch, Influence& influence) {
  const auto [decided, joins] = Fork(view, branch);
  for (const BlockId block : decided) {
    influence.blocks.insert(block);
    const std::vector<ValueId>& parameters = view.function.blocks[block].parameters;
    influence.values.insert(parameters.begin(), parameters.end());
  }
  for (const BlockId block : joins) {
    for (const ValueId parameter : view.function.blocks[block].parameters) {
      std::set<ValueId> passed;
      for (const auto& [from, value] : view.origins.InputsOf(parameter)) {
        if (from == branch || decided.contains(from)) passed.insert(value);
      }
      if (passed.size() > 1) influence.values.insert(parameter);
    }
  }
}

std::set<ValueId> FollowData(const LoopView& view, std::set<ValueId> sources) {
  const auto is_reached = [&](ValueId value) { return sources.contains(value); };
  for (size_t before = 0; before != sources.size();) {
    before = sources.size();
    for (const BlockId id : view.loop().blocks) {
      const ir::Block& block = view.function.blocks[id];
      for (const ValueId parameter : block.parameters) {
        if (std::ranges::any_of(view.origins.InputsOf(parameter), is_reached, &Origins::Input::value))
          sources.insert(parameter);
      }
      for (const ir::Instruction& instruction : block.instructions) {
        if (std::ranges::any_of(instruction.operands, is_reached))
          sources.insert(instruction.results.begin(), instruction.results.end());
      }
    }
  }
  return sources;
}

void FollowMemory(const LoopView& view, Influence& influence) {
  std::set<ir::MemoryId> changed;
  for (const BlockId block : view.loop().blocks) {
    for (const ir::Instruction& store : view.function.blocks[block].instructions) {
      if (store.op == Op::kStore &&
          (influence.blocks.contains(block) || influence.values.contains(store.operands[1]))) {
        changed.insert(store.As<ir::MemoryId>());
      }
    }
  }
  for (const BlockId block : view.loop().blocks) {
    for (const ir::Instruction& load : view.function.blocks[block].instructions) {
      if (load.op == Op::kLoad && changed.contains(load.As<ir::MemoryId>()))
        influence.values.insert(load.result());
    }
  }
}

}  // namespace

Origins::Origins(const ir::Function& function)
    : definitions_(function.values.size(), nullptr),
      homes_(function.values.size(), ir::kEntryBlock),
      inputs_(function.values.size()) {
  for (const BlockId id : function.blocks.ids()) {
    const ir::Block& block = function.blocks[id];
    ir::ForEachDefinition(block, [&](ValueId value) { homes_[value] = id; });
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ValueId result : instruction.results) definitions_[result] = &instruction;
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i)
        inputs_[function.blocks[edge.target].parameters[i]].push_back({id, edge.arguments[i]});
    }
  }
}

const ir::Instruction* Origins::AccessOf(ValueId value) const {
  const ir::Instruction* definition = DefinitionOf(value);
  if (definition == nullptr) return nullptr;
  if (definition->op == Op::kVolatileRead) return AccessOf(definition->operands[0]);
  return definition->op == Op::kLoad || definition->op == Op::kAtomic ? definition : nullptr;
}

std::optional<int64_t> Origins::ConstantOf(ValueId value) const {
  const ir::Instruction* definition = DefinitionOf(value);
  if (definition == nullptr || definition->op != Op::kConstant) return std::nullopt;
  return definition->immediate;
}

bool LoopView::Leaves(BlockId block) const {
  return !std::ranges::all_of(function.blocks[block].terminator.edges,
                              [&](const ir::Edge& edge) { return Contains(edge.target); });
}

bool LoopView::RunsEveryTrip(BlockId block) const {
  return std::ranges::all_of(loop().latches, [&](BlockId latch) { return cfg.Dominates(block, latch); });
}

Influence FollowInfluence(const LoopView& view, std::set<ValueId> sources) {
  Influence influence{std::move(sources)};
  std::set<BlockId> followed;
  for (size_t before = 0; before != influence.values.size();) {
    influence.values = FollowData(view, std::move(influence.values));
    before = influence.values.size();
    for (const BlockId block : view.loop().blocks) {
      const ir::Terminator& exit = view.function.blocks[block].terminator;
      if (exit.exit == ir::Exit::kBranch && influence.values.contains(exit.operands[0]) &&
          followed.insert(block).second) {
        FollowBranch(view, block, influence);
      }
    }
    FollowMemory(view, influence);
  }
  return influence;
}

}  // namespace kernlift::lower
