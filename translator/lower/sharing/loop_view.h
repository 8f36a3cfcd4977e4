#pragma once

#include <optional>
#include <set>
#include <vector>

#include "translator/ir/loops.h"

namespace kernlift::lower {

/// Where the values of one function come from.
class Origins {
 public:
  /// What one edge passes to a block's parameter.
  struct Input {
    ir::BlockId from{};
    ir::ValueId value{};
  };

  explicit Origins(const ir::Function& function);

  /// Null for a parameter.
  const ir::Instruction* DefinitionOf(ir::ValueId value) const { return definitions_[value]; }
  ir::BlockId HomeOf(ir::ValueId value) const { return homes_[value]; }
  const std::vector<Input>& InputsOf(ir::ValueId parameter) const { return inputs_[parameter]; }
  std::optional<int64_t> ConstantOf(ir::ValueId value) const;
  /// The load or atomic that gave the value, also through a `kVolatileRead`; or null.
  const ir::Instruction* AccessOf(ir::ValueId value) const;

 private:
  IdVector<ir::ValueId, const ir::Instruction*> definitions_;
  IdVector<ir::ValueId, ir::BlockId> homes_;
  IdVector<ir::ValueId, std::vector<Input>> inputs_;
};

/// One loop, with what the questions about it need of its function.
struct LoopView {
  const ir::Loop& loop() const { return loops[id]; }
  bool Contains(ir::BlockId block) const { return loops.Contains(id, block); }
  bool Defines(ir::ValueId value) const { return Contains(origins.HomeOf(value)); }
  /// Whether an edge leads from the block out of the loop.
  bool Leaves(ir::BlockId block) const;
  /// Whether no trip goes round without passing the block.
  bool RunsEveryTrip(ir::BlockId block) const;

  const ir::Function& function;
  const ir::Cfg& cfg;
  const ir::Loops& loops;
  const Origins& origins;
  ir::LoopId id;
};

/// What some values of a loop can change within it.
struct Influence {
  std::set<ir::ValueId> values;
  std::set<ir::BlockId> blocks;  ///< Those that run on a trip, or do not, depending on the values.
};

/// Follows `sources` through the loop's operations, branches and memory.
Influence FollowInfluence(const LoopView& view, std::set<ir::ValueId> sources);

}  // namespace kernlift::lower
