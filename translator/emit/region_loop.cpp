#include "translator/emit/region_loop.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/emit/dispatch.h"
#include "translator/emit/usage.h"
#include "translator/ir/cfg.h"
#include "translator/ir/op_table.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {
namespace {

bool HasBarrier(const ir::Block& block) {
  return std::ranges::count(block.instructions, ir::Op::kBarrier, &ir::Instruction::op) > 0;
}

bool MayFaultBeforeBarrier(const ir::Module& module, const ir::Cfg& cfg, const Usage& usage) {
  const ir::Function& kernel = module.functions[ir::kKernelFunction];
  IdVector<ir::BlockId, bool> follows_fault(kernel.blocks.size(), false);
  std::vector<ir::BlockId> pending = cfg.order();
  while (!pending.empty()) {
    const ir::Block& block = kernel.blocks[pending.back()];
    bool may_have_faulted = follows_fault[pending.back()];
    pending.pop_back();
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op == ir::Op::kBarrier && may_have_faulted) return true;
      const bool goes_on =
          instruction.op == ir::Op::kCall && module.functions[instruction.As<ir::FunctionId>()].is_item;
      may_have_faulted |= usage.MayFault(instruction) && !goes_on;
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!may_have_faulted || follows_fault[edge.target]) continue;
      follows_fault[edge.target] = true;
      pending.push_back(edge.target);
    }
  }
  return false;
}

/// Makes each barrier a return of the step after it. Gives the fences of them all.
int64_t ReturnAtBarriers(ir::Function& kernel) {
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

/// Gives a private memory to each value that is used where this barrier region may not have defined it.
class Spiller {
 public:
  Spiller(ir::Module& module, ir::Function& region) : module_(module), region_(region), builder_(region) {}

  void Run() {
    const ir::Cfg cfg(region_);
    IdVector<ir::ValueId, ir::BlockId> homes(region_.values.size());
    for (const ir::BlockId id : cfg.order()) {
      ir::ForEachDefinition(region_.blocks[id], [&](ir::ValueId value) { homes[value] = id; });
      for (const ir::Instruction& instruction : region_.blocks[id].instructions) {
        if (instruction.operands.empty() && ir::IsPure(instruction.op))
          fixed_[instruction.result()] = instruction;
      }
    }
    for (const ir::BlockId id : cfg.order()) {
      ReloadUses(id, [&](ir::ValueId value) { return !cfg.Dominates(homes[value], id); });
    }
    for (const ir::BlockId id : cfg.order()) SaveDefinitions(id);
  }

 private:
  template <typename IsEarlier>
  void ReloadUses(ir::BlockId id, const IsEarlier& is_earlier) {
    const auto reload = [&](ir::ValueId& value) {
      if (is_earlier(value)) value = Reload(value);
    };
    builder_.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(region_.blocks[id].instructions, {})) {
      std::ranges::for_each(instruction.operands, reload);
      region_.blocks[id].instructions.push_back(std::move(instruction));
    }
    ir::ForEachExitUse(region_.blocks[id].terminator, reload);
  }

  ir::ValueId Reload(ir::ValueId value) {
    const ir::Type type = builder_.TypeOf(value);
    if (const auto fixed = fixed_.find(value); fixed != fixed_.end()) {
      return builder_.Make(fixed->second.op, type, {}, fixed->second.immediate);
    }
    KL_INVARIANT(type.lanes == 1);
    const auto [cell, is_new] = cells_.try_emplace(value);
    if (is_new) {
      cell->second = module_.memories.Add({.name = region_.values[value].name + " kept",
                                           .space = ir::Space::kPrivate,
                                           .element = ir::PrimitiveFor(type),
                                           .capacity = 1});
    }
    const ir::ValueId zero = builder_.Int(0);
    const ir::ValueId loaded =
        builder_.Make(ir::Op::kLoad, type == ir::kBool ? ir::kI32 : type, {zero}, cell->second);
    return type == ir::kBool ? builder_.Compare(ir::Op::kNe, loaded, zero) : loaded;
  }

  void SaveDefinitions(ir::BlockId id) {
    const auto save = [&](ir::ValueId value) {
      const auto cell = cells_.find(value);
      if (cell == cells_.end()) return;
      if (builder_.TypeOf(value) == ir::kBool) value = builder_.Make(ir::Op::kConvert, ir::kI32, {value});
      builder_.Do(ir::Op::kStore, {builder_.Int(0), value}, cell->second);
    };
    builder_.MoveTo(id);
    const std::vector<ir::Instruction> instructions = std::exchange(region_.blocks[id].instructions, {});
    std::ranges::for_each(region_.blocks[id].parameters, save);
    for (const ir::Instruction& instruction : instructions) {
      region_.blocks[id].instructions.push_back(instruction);
      std::ranges::for_each(instruction.results, save);
    }
  }

  ir::Module& module_;
  ir::Function& region_;
  ir::Builder builder_;
  std::map<ir::ValueId, ir::Instruction> fixed_;  ///< The same in every barrier region, and so made again.
  std::map<ir::ValueId, ir::MemoryId> cells_;
};

}  // namespace

bool NeedsRegionLoop(const ir::Module& module, const Target& device) {
  const ir::Function& kernel = module.functions[ir::kKernelFunction];
  if (std::ranges::none_of(kernel.blocks, HasBarrier)) return false;
  return device.dialect.needs_straight_barriers ||
         MayFaultBeforeBarrier(module, ir::Cfg(kernel), Usage(module));
}

ir::FunctionId SplitAtBarriers(ir::Module& module) {
  ir::Function region = std::exchange(module.functions[ir::kKernelFunction], {});
  module.functions[ir::kKernelFunction].name = std::exchange(region.name, "one_round");
  region.results = {ir::kI32};
  const int64_t fences = ReturnAtBarriers(region);
  Spiller(module, region).Run();
  const ir::FunctionId id = module.functions.Add(std::move(region));
  ir::Builder kernel(module.functions[ir::kKernelFunction]);
  kernel.Make(ir::Op::kCall, ir::kI32, {kernel.Int(0)}, id);
  kernel.Do(ir::Op::kBarrier, {}, fences | ir::kLocalFence);
  kernel.End(ir::Exit::kReturn);
  return id;
}

}  // namespace kernlift::emit
