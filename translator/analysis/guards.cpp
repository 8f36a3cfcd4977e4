#include "translator/analysis/guards.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/ir/walk.h"
#include "translator/passes/evaluate.h"

namespace kernlift::analysis {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

/// Made-up values for a launch's scalars. Each is either a small size, such as that of a chunk, or a large
/// one. They are one below a power of two, so that they also serve as masks.
class SampleScalars {
 public:
  /// Over all trials, any four scalars that are met in a row take every combination of sizes.
  static constexpr unsigned kTrials = 16;
  static constexpr int64_t kSmall = 31;
  static constexpr int64_t kLarge = 65535;

  explicit SampleScalars(unsigned trial) : trial_(trial) {}

  /// `source` is a scalar, or a load of a size from an array.
  int64_t ValueOf(const ir::Instruction& source) {
    const size_t number = numbers_.try_emplace({source.op, source.immediate}, numbers_.size()).first->second;
    return ((trial_ >> (number % 4)) & 1) != 0 ? kSmall : kLarge;
  }

 private:
  unsigned trial_;
  std::map<std::pair<Op, int64_t>, size_t> numbers_;
};

/// The values that one of the first work items has when it first comes to a block.
class SampleItem {
 public:
  SampleItem(const ir::Module& module, const Structure& kernel, const Guards& guards, BlockId goal,
             SampleScalars& scalars, int64_t id)
      : module_(module), kernel_(kernel), guards_(guards), goal_(goal), scalars_(scalars), id_(id) {}

  /// Nothing for a value that depends on the data, or on too much.
  std::optional<int64_t> ValueOf(ValueId value) {
    constexpr size_t kMostValues = 200;
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    if (known_.size() == kMostValues) return std::nullopt;
    known_[value] = std::nullopt;
    const Definition& definition = kernel_.definitions[value];
    return known_[value] =
               definition.instruction != nullptr ? Compute(*definition.instruction) : FirstValue(definition);
  }

 private:
  std::optional<int64_t> FirstValue(const Definition& parameter) {
    const ir::LoopId loop = kernel_.loops.Innermost(parameter.block);
    if (loop == kNo<ir::LoopId> || kernel_.loops[loop].header != parameter.block ||
        !kernel_.loops.Contains(loop, goal_)) {
      return std::nullopt;
    }
    for (const ir::Edge& edge :
         kernel_.function.blocks[kernel_.cfg.Dominator(parameter.block)].terminator.edges) {
      if (edge.target == parameter.block) return ValueOf(edge.arguments[parameter.position]);
    }
    return std::nullopt;
  }

  std::optional<int64_t> Compute(const ir::Instruction& instruction) {
    if (!ir::IsPure(instruction.op) && instruction.op != Op::kLoad) return std::nullopt;
    const ir::Type type = kernel_.function.values[instruction.result()].type;
    switch (instruction.op) {
      case Op::kConstant: return instruction.immediate;
      case Op::kGlobalId:
      case Op::kLocalId: return id_;
      case Op::kGroupId: return 0;
      case Op::kLocalSize: return SampleScalars::kSmall + 1;
      case Op::kGlobalSize: return SampleScalars::kLarge + 1;
      case Op::kGroupCount: return (SampleScalars::kLarge + 1) / (SampleScalars::kSmall + 1);
      case Op::kScalar: return Size(instruction, module_.scalars[instruction.As<ir::ScalarId>()].type);
      case Op::kLoad: return Size(instruction, module_.memories[instruction.As<ir::MemoryId>()].element);
      default: break;
    }
    std::vector<int64_t> operands;
    for (const ValueId operand : instruction.operands) {
      const std::optional<int64_t> value = ValueOf(operand);
      if (!value) return std::nullopt;
      operands.push_back(*value);
    }
    if (operands.empty()) return std::nullopt;
    if (instruction.op == Op::kSelect) return operands[operands[0] != 0 ? 1 : 2];
    const ir::Kind from = kernel_.function.values[instruction.operands[0]].type.kind;
    return passes::Evaluate(instruction.op, instruction.immediate, from, type.kind, operands);
  }

  std::optional<int64_t> Size(const ir::Instruction& source, Primitive type) {
    if (guards_.Varies(source.result()) || (type != Primitive::kInt && type != Primitive::kLong)) {
      return std::nullopt;
    }
    return scalars_.ValueOf(source);
  }

  const ir::Module& module_;
  const Structure& kernel_;
  const Guards& guards_;
  BlockId goal_;
  SampleScalars& scalars_;
  int64_t id_;
  std::map<ValueId, std::optional<int64_t>> known_;
};

}  // namespace

std::vector<ValueId> ArgumentsOf(const Structure& function, BlockId block, size_t parameter) {
  std::vector<ValueId> arguments;
  for (const BlockId from : function.cfg.Predecessors(block)) {
    for (const ir::Edge& edge : function.function.blocks[from].terminator.edges) {
      if (edge.target == block) arguments.push_back(edge.arguments[parameter]);
    }
  }
  return arguments;
}

Guards::Guards(const ir::Module& module, const Structure& kernel)
    : module_(module), kernel_(kernel), varies_(kernel.function.values.size()) {
  for (const ir::Memory& memory : module.memories) is_input_.Add(memory.space == ir::Space::kGlobal);
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.op == Op::kStore || instruction.op == Op::kAtomic)
        is_input_[instruction.As<ir::MemoryId>()] = false;
    });
  }
  for (bool has_grown = true; has_grown;) {
    const IdVector<ValueId, bool> before = varies_;
    for (const BlockId id : kernel.cfg.order()) {
      const ir::Block& block = kernel.function.blocks[id];
      for (size_t i = 0; i < block.parameters.size(); ++i) varies_[block.parameters[i]] = MayDiffer(id, i);
      for (const ir::Instruction& instruction : block.instructions) {
        for (const ValueId result : instruction.results) varies_[result] = MayDiffer(instruction);
      }
    }
    has_grown = varies_ != before;
  }
}

bool Guards::AdmitSeveral(BlockId block, ValueId ignored) const {
  std::vector<Guard> guards;
  for (BlockId next = block; next != ir::kEntryBlock; next = kernel_.cfg.Dominator(next)) {
    const BlockId above = kernel_.cfg.Dominator(next);
    if (!CanEndWithout(above, next)) continue;
    const std::optional<Guard> guard = GuardOf(next);
    if (!guard || (!Varies(guard->condition) && !LeavesLoop(above, block))) return false;
    if (guard->condition != ignored) guards.push_back(*guard);
  }
  // Two would also be let through by a test that is meant for one item, such as a mask that is one too low.
  constexpr int kItemsTried = 8;
  constexpr int kSeveral = 3;
  for (unsigned trial = 0; trial < SampleScalars::kTrials; ++trial) {
    SampleScalars scalars(trial);
    int admitted = 0;
    for (int id = 0; id < kItemsTried; ++id) {
      SampleItem item(module_, kernel_, *this, block, scalars, id);
      const auto holds = [&](const Guard& guard) {
        return item.ValueOf(guard.condition) == (guard.truth ? 1 : 0);
      };
      admitted += std::ranges::all_of(guards, holds) ? 1 : 0;
    }
    if (admitted >= kSeveral) return true;
  }
  return false;
}

ValueId Guards::ConditionBefore(BlockId block) const {
  for (; block != ir::kEntryBlock; block = kernel_.cfg.Dominator(block)) {
    if (!CanEndWithout(kernel_.cfg.Dominator(block), block)) continue;
    const std::optional<Guard> guard = GuardOf(block);
    return guard ? guard->condition : kNo<ValueId>;
  }
  return kNo<ValueId>;
}

bool Guards::MayDiffer(const ir::Instruction& instruction) const {
  const Op op = instruction.op;
  if (op == Op::kGlobalId || op == Op::kLocalId || op == Op::kGroupId || ir::HasEffect(op)) return true;
  if (op == Op::kLoad && !is_input_[instruction.As<ir::MemoryId>()]) return true;
  return std::ranges::any_of(instruction.operands, [&](ValueId operand) { return Varies(operand); });
}

// Where the ways of a branch meet, the items may have come by different ones.
bool Guards::MayDiffer(BlockId block, size_t parameter) const {
  const ir::LoopId loop = kernel_.loops.Innermost(block);
  if (loop == kNo<ir::LoopId> || kernel_.loops[loop].header != block) return true;
  return std::ranges::any_of(ArgumentsOf(kernel_, block, parameter),
                             [&](ValueId value) { return Varies(value); });
}

bool Guards::CanEndWithout(BlockId from, BlockId avoided) const {
  std::set<BlockId> seen{from, avoided};
  for (std::vector<BlockId> pending{from}; !pending.empty();) {
    const ir::Terminator& end = kernel_.function.blocks[pending.back()].terminator;
    pending.pop_back();
    if (end.exit == ir::Exit::kReturn) return true;
    for (const ir::Edge& edge : end.edges) {
      if (seen.insert(edge.target).second) pending.push_back(edge.target);
    }
  }
  return false;
}

std::optional<Guards::Guard> Guards::GuardOf(BlockId block) const {
  const ir::Terminator& end = kernel_.function.blocks[kernel_.cfg.Dominator(block)].terminator;
  if (end.exit != ir::Exit::kBranch || (end.edges[0].target != block && end.edges[1].target != block)) {
    return std::nullopt;
  }
  return Guard{end.operands[0], end.edges[0].target == block};
}

bool Guards::LeavesLoop(BlockId branch, BlockId inside) const {
  const ir::LoopId loop = kernel_.loops.Innermost(branch);
  return loop != kNo<ir::LoopId> && kernel_.loops.Contains(loop, inside) &&
         std::ranges::any_of(kernel_.function.blocks[branch].terminator.edges, [&](const ir::Edge& edge) {
           return !kernel_.loops.Contains(loop, edge.target);
         });
}

}  // namespace kernlift::analysis
