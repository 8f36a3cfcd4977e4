#include "translator/passes/dead_code.h"

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"

namespace kernlift::passes {
namespace {

using ir::FunctionId;
using ir::Op;
using ir::ValueId;

template <typename Items, typename IsLive>
void KeepLive(Items& items, const IsLive& is_live) {
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    if (is_live(i)) items[kept++] = items[i];
  }
  items.resize(kept);
}

class Sweeper {
 public:
  Sweeper(ir::Module& module, SweepNotes& notes) : module_(module), notes_(notes) {}

  void RunWithin(FunctionId id) {
    is_within_one_ = true;
    functions_.resize(1);
    Survey(id);
    for (size_t i = 0; i < module_.functions[id].results.size(); ++i) MarkResult(id, i);
    Propagate();
    NoteIdleInterface(id);
    for (const ValueId parameter : ParametersOf(id)) FactsOf(id).is_live[parameter] = true;
    SweepUses(id);
    SweepParameters(id);
  }

  IdVector<FunctionId, bool> Run() {
    functions_.resize(module_.functions.size());
    const std::vector<FunctionId> reached = ir::CalleesFirst(module_);
    for (const FunctionId id : reached) Survey(id);
    Propagate();
    IdVector<FunctionId, bool> changed(module_.functions.size(), false);
    for (const FunctionId id : reached) changed[id] = SweepUses(id);
    for (const FunctionId id : reached) {
      if (SweepParameters(id)) changed[id] = true;
    }
    return changed;
  }

 private:
  struct Source {
    const ir::Instruction* instruction = nullptr;  ///< Or else it is a parameter of `block`.
    ir::BlockId block{};
    uint32_t position = 0;
  };
  struct Facts {
    IdVector<ValueId, Source> sources;
    IdVector<ValueId, bool> is_live;
    std::vector<bool> is_result_live;
    IdVector<ir::BlockId, std::vector<const ir::Edge*>> incoming;
    std::vector<const ir::Terminator*> returns;
    std::vector<std::pair<FunctionId, const ir::Instruction*>> live_calls;
  };

  Facts& FactsOf(FunctionId id) { return functions_[is_within_one_ ? 0 : Index(id)]; }
  bool MustRun(const ir::Instruction& instruction) const {
    if (instruction.op == Op::kCall) return notes_.must_run[instruction.As<FunctionId>()];
    return ir::HasEffect(instruction.op);
  }
  const std::vector<ValueId>& ParametersOf(FunctionId function) const {
    return module_.functions[function].blocks[ir::kEntryBlock].parameters;
  }

  void Survey(FunctionId id) {
    const ir::Function& function = module_.functions[id];
    Facts& facts = FactsOf(id);
    facts.sources.resize(function.values.size());
    facts.is_live.resize(function.values.size());
    facts.is_result_live.resize(function.results.size());
    facts.incoming = IncomingEdges(function);
    bool must_run = false;
    for (const ir::BlockId block : function.blocks.ids()) {
      const auto& [parameters, instructions, terminator, unroll] = function.blocks[block];
      for (uint32_t i = 0; i < parameters.size(); ++i) facts.sources[parameters[i]] = {nullptr, block, i};
      for (const ir::Instruction& instruction : instructions) {
        for (uint32_t i = 0; i < instruction.results.size(); ++i) {
          facts.sources[instruction.results[i]] = {&instruction, block, i};
        }
        if (!MustRun(instruction)) continue;
        must_run = true;
        MarkOperands(id, instruction);
      }
      if (terminator.exit == ir::Exit::kBranch) Mark(id, terminator.operands[0]);
      if (terminator.exit == ir::Exit::kReturn) facts.returns.push_back(&terminator);
      for (const ir::Edge& edge : terminator.edges) must_run |= edge.target <= block;
    }
    notes_.must_run[id] = must_run;
  }

  void Propagate() {
    while (!pending_.empty()) {
      const auto [function, value] = pending_.back();
      pending_.pop_back();
      MarkSources(function, value);
    }
  }

  void NoteIdleInterface(FunctionId id) {
    const Facts& facts = FactsOf(id);
    const auto is_idle = [&](ValueId value) { return !facts.is_live[value]; };
    notes_.has_idle_interface |= std::ranges::any_of(ParametersOf(id), is_idle);
    for (const ir::Instruction* call : calls_within_)
      notes_.has_idle_interface |= std::ranges::any_of(call->results, is_idle);
  }

  void Mark(FunctionId function, ValueId value) {
    if (FactsOf(function).is_live[value]) return;
    FactsOf(function).is_live[value] = true;
    pending_.emplace_back(function, value);
  }

  void MarkOperands(FunctionId function, const ir::Instruction& instruction) {
    if (instruction.op == Op::kCall && is_within_one_) calls_within_.push_back(&instruction);
    if (instruction.op != Op::kCall || is_within_one_) {
      for (const ValueId operand : instruction.operands) Mark(function, operand);
      return;
    }
    const auto callee = instruction.As<FunctionId>();
    FactsOf(callee).live_calls.emplace_back(function, &instruction);
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      if (FactsOf(callee).is_live[ParametersOf(callee)[i]]) Mark(function, instruction.operands[i]);
    }
  }

  void MarkSources(FunctionId function, ValueId value) {
    const Facts& facts = FactsOf(function);
    const auto [instruction, block, position] = facts.sources[value];
    if (instruction != nullptr) {
      if (!MustRun(*instruction)) MarkOperands(function, *instruction);
      if (instruction->op == Op::kCall && !is_within_one_)
        MarkResult(instruction->As<FunctionId>(), position);
    } else if (block == ir::kEntryBlock) {
      for (const auto& [caller, call] : facts.live_calls) Mark(caller, call->operands[position]);
    } else {
      for (const ir::Edge* edge : facts.incoming[block]) Mark(function, edge->arguments[position]);
    }
  }

  void MarkResult(FunctionId function, size_t position) {
    Facts& facts = FactsOf(function);
    if (facts.is_result_live[position]) return;
    facts.is_result_live[position] = true;
    for (const ir::Terminator* exit : facts.returns) Mark(function, exit->operands[position]);
  }

  bool SweepUses(FunctionId id) {
    ir::Function& function = module_.functions[id];
    const Facts& facts = FactsOf(id);
    const auto is_live = [&](ValueId value) { return facts.is_live[value]; };
    const auto is_result_live = [&](size_t i) { return facts.is_result_live[i]; };
    size_t removed = 0;
    for (ir::Block& block : function.blocks) {
      removed += std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
        return std::ranges::none_of(instruction.results, is_live) && !MustRun(instruction);
      });
      for (ir::Instruction& call : block.instructions) {
        if (call.op != Op::kCall || is_within_one_) continue;
        const auto callee = call.As<FunctionId>();
        KeepLive(call.operands, [&](size_t i) { return FactsOf(callee).is_live[ParametersOf(callee)[i]]; });
        KeepLive(call.results, [&](size_t i) { return FactsOf(callee).is_result_live[i]; });
      }
      if (block.terminator.exit == ir::Exit::kReturn) KeepLive(block.terminator.operands, is_result_live);
      for (ir::Edge& edge : block.terminator.edges) {
        KeepLive(edge.arguments,
                 [&](size_t i) { return is_live(function.blocks[edge.target].parameters[i]); });
      }
    }
    KeepLive(function.results, is_result_live);
    return removed > 0;
  }

  bool SweepParameters(FunctionId id) {
    size_t removed = 0;
    for (ir::Block& block : module_.functions[id].blocks) {
      removed += std::erase_if(block.parameters, [&](ValueId value) { return !FactsOf(id).is_live[value]; });
    }
    return removed > 0;
  }

  ir::Module& module_;
  SweepNotes& notes_;
  bool is_within_one_ = false;
  std::vector<Facts> functions_;
  std::vector<const ir::Instruction*> calls_within_;
  std::vector<std::pair<FunctionId, ValueId>> pending_;
};

}  // namespace

void RemoveDeadCodeWithin(ir::Module& module, FunctionId function, SweepNotes& notes) {
  Sweeper(module, notes).RunWithin(function);
}

IdVector<FunctionId, bool> RemoveDeadCode(ir::Module& module) {
  SweepNotes notes{IdVector<FunctionId, bool>(module.functions.size(), false)};
  return Sweeper(module, notes).Run();
}

}  // namespace kernlift::passes
