#include "translator/lower/sharing/step_budget.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/ir/builder.h"
#include "translator/ir/walk.h"
#include "translator/lower/sharing/loop_view.h"

namespace kernlift::lower {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

/// Code that runs on some trips only is not counted where the count would be a large part of it.
constexpr int64_t kFewestStepsToCount = 32;
/// An atomic's value does not come from a GPU's nearest cache.
constexpr double kAtomicReadSteps = 16;

int64_t StepsOfBlock(const ir::Block& block, const ir::Function& function, const Origins& origins) {
  double steps = 1;
  for (const ir::Instruction& each : block.instructions) {
    const bool reads_atomic =
        each.op == Op::kVolatileRead && !each.results.empty() && origins.AccessOf(each.result()) != nullptr;
    steps += reads_atomic ? kAtomicReadSteps : analysis::StepsOf(each, function);
  }
  return static_cast<int64_t>(steps);
}

/// What to add at the start of each block. A loop's header pays for all that runs on every trip.
std::map<BlockId, int64_t> FindCharges(const ir::Function& function, const std::set<BlockId>& watched) {
  const ir::Cfg cfg(function);
  const ir::Loops loops(function, cfg);
  const Origins origins(function);
  std::map<BlockId, int64_t> charges;
  for (const BlockId block : watched) {
    const int64_t steps = StepsOfBlock(function.blocks[block], function, origins);
    const LoopView view{function, cfg, loops, origins, loops.Innermost(block)};
    if (view.id != kNo<ir::LoopId> && watched.contains(view.loop().header) && view.RunsEveryTrip(block)) {
      charges[view.loop().header] += steps;
    } else if (steps >= kFewestStepsToCount) {
      charges[block] += steps;
    }
  }
  return charges;
}

void Instrument(ir::Function& function, const Watch& watch, ir::MemoryId cell) {
  const std::map<BlockId, int64_t> charges = FindCharges(function, watch.blocks);
  ir::Builder code(function);
  const auto spent = [&] { return code.Make(Op::kLoad, ir::kI64, {code.Int(0)}, cell); };
  for (const BlockId id : function.blocks.ids()) {
    // The polls are known by their addresses, which a move of the vector keeps.
    std::vector<ir::Instruction> instructions = std::exchange(function.blocks[id].instructions, {});
    ir::Terminator terminator = std::exchange(function.blocks[id].terminator, {});
    code.MoveTo(id);
    code.SetLocation(terminator.location);
    if (const auto charge = charges.find(id); charge != charges.end()) {
      const ValueId before = spent();
      const ValueId after = code.Binary(Op::kAdd, before, code.Constant(ir::kI64, charge->second));
      code.Do(Op::kStore, {code.Int(0), after}, cell);
    }
    for (ir::Instruction& each : instructions) {
      if (const auto poll = watch.polls.find(&each); poll != watch.polls.end()) {
        code.SetLocation(each.location);
        const ValueId steps = spent();
        code.Do(Op::kCheck, {code.Compare(Op::kLt, steps, code.Constant(ir::kI64, kStepBudget))},
                poll->second);
      }
      function.blocks[id].instructions.push_back(std::move(each));
    }
    function.blocks[id].terminator = std::move(terminator);
  }
}

void StartAtZero(ir::Function& kernel, ir::MemoryId cell) {
  ir::Block body = std::exchange(kernel.blocks[ir::kEntryBlock], {});
  ir::Builder code(kernel);
  code.Do(Op::kStore, {code.Int(0), code.Constant(ir::kI64, 0)}, cell);
  ir::Block& entry = kernel.blocks[ir::kEntryBlock];
  body.instructions.insert(body.instructions.begin(), entry.instructions.begin(), entry.instructions.end());
  entry = std::move(body);
}

}  // namespace

void EnforceStepBudget(ir::Module& module, std::map<ir::FunctionId, Watch> watches, ir::MemoryId cell) {
  const std::vector<ir::FunctionId> callees_first = ir::CalleesFirst(module);
  std::set<ir::FunctionId> wholly_watched;
  for (const ir::FunctionId id : std::views::reverse(callees_first)) {
    ir::Function& function = module.functions[id];
    Watch& watch = watches[id];
    for (const BlockId block : function.blocks.ids()) {
      if (wholly_watched.contains(id)) watch.blocks.insert(block);
      for (const ir::Instruction& each : function.blocks[block].instructions) {
        if (each.op == Op::kCall && watch.blocks.contains(block))
          wholly_watched.insert(each.As<ir::FunctionId>());
      }
    }
    if (!watch.blocks.empty()) Instrument(function, watch, cell);
  }
  StartAtZero(module.functions[ir::kKernelFunction], cell);
}

}  // namespace kernlift::lower
