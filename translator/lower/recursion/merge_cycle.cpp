#include "translator/lower/recursion/merge_cycle.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/ir/loops.h"
#include "translator/ir/typing.h"
#include "translator/lower/recursion/live_values.h"
#include "translator/lower/recursion/state_machine.h"

namespace kernlift::lower {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::ValueId;
using ValueList = std::vector<ValueId>;

/// The merged function takes the number of an entry and then the parameters of all entries, and gives the
/// results of all. Each of its blocks takes the depth and all else that it needs as parameters, so that a
/// call can be cut out of any.
class CycleMerger {
 public:
  CycleMerger(const ir::Module& module, const Recursion& recursion, Frames& frames)
      : module_(module),
        recursion_(recursion),
        frames_(frames),
        code_(merged_),
        machine_(code_),
        limit_(code_.Int(0)),
        return_place_(frames.Place({{ir::kI32}})[0]) {}

  ir::Function Run() {
    for (const FunctionId id : recursion_.members) Declare(id);
    WriteEntries();
    for (const FunctionId id : recursion_.members) {
      for (const BlockId block : module_.functions[id].blocks.ids()) CopyBlock(id, block);
    }
    machine_.Finish();
    return std::move(merged_);
  }

  /// The limit of the depth is the result's first instruction.
  static void SetLimit(ir::Function& merged, uint32_t depth) {
    merged.blocks[ir::kEntryBlock].instructions[0].immediate = depth;
  }

 private:
  struct Member {
    explicit Member(const ir::Function& function) : live(function) {}

    LiveValues live;
    IdVector<BlockId, BlockId> copies;
    std::map<BlockId, int32_t> states;
  };

  bool IsRecursive(const ir::Instruction& each) const {
    return each.op == Op::kCall && recursion_.members.contains(each.As<FunctionId>());
  }

  /// The header of a loop around a call is a state too, since the return leads into the middle of that loop.
  void Declare(FunctionId id) {
    const ir::Function& function = module_.functions[id];
    Member& member = members_.try_emplace(id, function).first->second;
    const ir::Loops loops(function, ir::Cfg(function));
    std::set<BlockId> states{ir::kEntryBlock};
    for (const BlockId block : function.blocks.ids()) {
      member.copies.Add(code_.AddBlock());
      if (std::ranges::none_of(function.blocks[block].instructions,
                               [&](const ir::Instruction& each) { return IsRecursive(each); }))
        continue;
      for (ir::LoopId loop = loops.Innermost(block); loop != kNo<ir::LoopId>; loop = loops[loop].parent)
        states.insert(loops[loop].header);
    }
    for (const BlockId block : states) member.states[block] = machine_.Add(member.copies[block]);
  }

  /// The bottom frame returns to a state that leaves the function.
  void WriteEntries() {
    const ValueId chosen = code_.AddParameter(ir::kEntryBlock, ir::kI32);
    for (const FunctionId id : recursion_.entries)
      std::ranges::copy(module_.functions[id].results, std::back_inserter(merged_.results));
    size_t first_result = 0;
    for (size_t i = 0; i < recursion_.entries.size(); ++i) {
      const FunctionId id = recursion_.entries[i];
      const ir::Function& entry = module_.functions[id];
      const BlockId start = code_.AddBlock();
      const BlockId others = code_.AddBlock();
      const bool is_last = i + 1 == recursion_.entries.size();
      is_last ? code_.Jump(start)
              : code_.Branch(code_.Compare(Op::kEq, chosen, code_.Int(static_cast<int32_t>(i))), {start},
                             {others});

      code_.MoveTo(start);
      ValueList arguments{code_.Int(0)};
      for (const ValueId parameter : entry.blocks[ir::kEntryBlock].parameters)
        arguments.push_back(code_.AddParameter(ir::kEntryBlock, entry.values[parameter].type));
      const BlockId exit = code_.AddBlock();
      Frames::Store(code_, return_place_, arguments[0], code_.Int(machine_.Add(exit)));
      machine_.GoTo(code_.Int(members_.at(id).states.at(ir::kEntryBlock)), arguments);

      WriteExit(exit, first_result, entry.results.size());
      first_result += entry.results.size();
      code_.MoveTo(others);
    }
    code_.End(ir::Exit::kUnreachable);
  }

  void WriteExit(BlockId exit, size_t first, size_t count) {
    code_.MoveTo(exit);
    code_.AddParameter(exit, ir::kI32);
    ValueList results;
    for (size_t i = 0; i < merged_.results.size(); ++i) {
      const ir::Type type = merged_.results[i];
      results.push_back(i >= first && i < first + count ? code_.AddParameter(exit, type)
                                                        : code_.Constant(type, 0));
    }
    code_.End(ir::Exit::kReturn, std::move(results));
  }

  /// Goes on in `block`, which takes the depth and then copies of `values`.
  void Enter(BlockId block, const ValueList& values) {
    code_.MoveTo(block);
    copies_.clear();
    depth_ = code_.AddParameter(block, ir::kI32);
    merged_.values[depth_].name = "depth";
    for (const ValueId value : values) merged_.blocks[block].parameters.push_back(Define(value));
  }

  ValueId Define(ValueId value) {
    return copies_[value] = merged_.values.Add(module_.functions[current_].values[value]);
  }

  ValueId Use(ValueId value) {
    if (!copies_.contains(value)) Copy(*members_.at(current_).live.RecipeOf(value));
    return copies_.at(value);
  }

  ValueList UseAll(ValueId depth, const ValueList& values) {
    ValueList used{depth};
    for (const ValueId value : values) used.push_back(Use(value));
    return used;
  }

  ValueList WithLiveValues(ValueList values, BlockId block) const {
    std::ranges::copy(members_.at(current_).live.Into(block), std::back_inserter(values));
    return values;
  }

  void Copy(ir::Instruction instruction) {
    for (ValueId& operand : instruction.operands) operand = Use(operand);
    for (ValueId& result : instruction.results) result = Define(result);
    merged_.blocks[code_.block()].instructions.push_back(std::move(instruction));
  }

  void CopyBlock(FunctionId id, BlockId source) {
    current_ = id;
    const Member& member = members_.at(id);
    const ir::Block& block = module_.functions[id].blocks[source];
    Enter(member.copies[source], WithLiveValues(block.parameters, source));
    for (size_t i = 0; i < block.instructions.size(); ++i) {
      const ir::Instruction& each = block.instructions[i];
      IsRecursive(each) ? Call(each, member.live.Across(source, i)) : Copy(each);
    }
    CopyExit(block.terminator);
  }

  /// A frame has the depth of the call that returns through it.
  void Call(const ir::Instruction& call, const LiveValues::Set& live) {
    code_.SetLocation(call.location);
    const ValueId deeper = code_.Binary(Op::kAdd, depth_, code_.Int(1));
    code_.Do(Op::kCheck, {code_.Compare(Op::kBelow, deeper, limit_)}, recursion_.too_deep);
    const ValueList saved(live.begin(), live.end());
    std::vector<Frames::Item> items{{ir::kI32}};
    for (const ValueId value : saved) {
      const auto held = recursion_.held.find({current_, value});
      items.push_back({module_.functions[current_].values[value].type,
                       held == recursion_.held.end() ? kNo<PoolId> : held->second});
    }
    const std::vector<ir::MemoryId> places = frames_.Place(items);
    const BlockId rest = code_.AddBlock();
    Frames::Store(code_, return_place_, deeper, code_.Int(machine_.Add(rest)));
    for (size_t i = 0; i < saved.size(); ++i) Frames::Store(code_, places[i + 1], deeper, Use(saved[i]));
    const int32_t callee = members_.at(call.As<FunctionId>()).states.at(ir::kEntryBlock);
    machine_.GoTo(code_.Int(callee), UseAll(deeper, call.operands));

    Enter(rest, call.results);
    for (size_t i = 0; i < saved.size(); ++i)
      copies_[saved[i]] = Frames::Load(code_, places[i + 1], depth_, items[i + 1].type);
    depth_ = code_.Binary(Op::kSub, depth_, code_.Int(1));
  }

  void CopyExit(ir::Terminator exit) {
    code_.SetLocation(exit.location);
    if (exit.exit == ir::Exit::kReturn) {
      const ValueId caller = Frames::Load(code_, return_place_, depth_, ir::kI32);
      return machine_.GoTo(caller, UseAll(depth_, exit.operands));
    }
    for (ValueId& operand : exit.operands) operand = Use(operand);
    for (ir::Edge& edge : exit.edges) edge = CopyEdge(edge);
    merged_.blocks[code_.block()].terminator = std::move(exit);
  }

  ir::Edge CopyEdge(const ir::Edge& edge) {
    const Member& member = members_.at(current_);
    ValueList arguments = UseAll(depth_, WithLiveValues(edge.arguments, edge.target));
    const auto state = member.states.find(edge.target);
    if (state == member.states.end()) return {member.copies[edge.target], std::move(arguments)};
    const BlockId from = code_.block();
    const BlockId detour = code_.AddBlock();
    code_.MoveTo(detour);
    machine_.GoTo(code_.Int(state->second), arguments);
    code_.MoveTo(from);
    return {detour};
  }

  const ir::Module& module_;
  const Recursion& recursion_;
  Frames& frames_;
  ir::Function merged_;
  ir::Builder code_;
  StateMachine machine_;
  ValueId limit_;
  ir::MemoryId return_place_;
  std::map<FunctionId, Member> members_;

  // Of the block that is being copied.
  FunctionId current_{};
  std::map<ValueId, ValueId> copies_;
  ValueId depth_{};
};

/// A function like entry `index`, which has the merged function do its work.
ir::Function ForwardEntry(const ir::Module& module, const Recursion& recursion, size_t index,
                          FunctionId merged) {
  const ir::Function& original = module.functions[recursion.entries[index]];
  ir::Function forwarder{.name = original.name, .results = original.results, .inlining = original.inlining};
  ir::Builder code(forwarder);
  ValueList arguments{code.Int(static_cast<int32_t>(index))};
  size_t first_result = 0;
  for (size_t i = 0; i < recursion.entries.size(); ++i) {
    const ir::Function& entry = module.functions[recursion.entries[i]];
    for (const ir::Type type : ir::TypesOf(entry, entry.blocks[ir::kEntryBlock].parameters))
      arguments.push_back(i == index ? code.AddParameter(ir::kEntryBlock, type) : code.Constant(type, 0));
    if (i < index) first_result += entry.results.size();
  }
  const ValueList results =
      code.Append(Op::kCall, module.functions[merged].results, arguments, static_cast<int64_t>(merged));
  const auto first = results.begin() + static_cast<ptrdiff_t>(first_result);
  code.End(ir::Exit::kReturn, {first, first + std::ssize(original.results)});
  return forwarder;
}

}  // namespace

MergedCycle MergeCycle(ir::Module& module, const Recursion& recursion, Frames& frames,
                       const IdVector<PoolId, Pool>& pools) {
  ir::Function function = CycleMerger(module, recursion, frames).Run();
  function.name = module.functions[recursion.entries[0]].name;
  const uint32_t depth = frames.Size(pools);
  CycleMerger::SetLimit(function, depth);
  const FunctionId merged = module.functions.Add(std::move(function));
  for (size_t i = 0; i < recursion.entries.size(); ++i)
    module.functions[recursion.entries[i]] = ForwardEntry(module, recursion, i, merged);
  return {merged, depth};
}

}  // namespace kernlift::lower
