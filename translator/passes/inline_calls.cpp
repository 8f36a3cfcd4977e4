#include "translator/passes/inline_calls.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::passes {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::LocationId;
using ir::Op;
using ir::ValueId;

// Sizes are in operations, and are doubles since a deep call graph inlines to more than any integer holds.
constexpr double kSmallKernel = 6000;    ///< Drivers build this much in about a second.
constexpr double kLargestCaller = 6000;  ///< Their time grows faster than a function does.
constexpr double kSmallCallee = 40;

struct Decision {
  double own_size = 0;
  double size = 0;       ///< With the calls that will be inlined.
  double flat_size = 0;  ///< With all of them.
  double calls = 0;
  bool has_barrier = false;
  bool is_forced = false;
  LocationId first_call = kNo<LocationId>;
  std::map<FunctionId, double> callees;  ///< How often it calls each.
  std::set<FunctionId> inlined;
};

using Decisions = IdVector<FunctionId, Decision>;

Decisions Measure(const ir::Module& module, const std::vector<FunctionId>& callees_first) {
  Decisions decisions(module.functions.size());
  for (const FunctionId id : callees_first) {
    const ir::Function& function = module.functions[id];
    Decision& own = decisions[id];
    own.own_size = static_cast<double>(function.blocks.size());
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.op != Op::kConstant) ++own.own_size;
      own.has_barrier |= instruction.op == Op::kBarrier;
      if (instruction.op != Op::kCall) return;
      Decision& callee = decisions[instruction.As<FunctionId>()];
      ++own.callees[instruction.As<FunctionId>()];
      if (callee.calls++ == 0) callee.first_call = instruction.location;
      own.flat_size += callee.flat_size;
      own.has_barrier |= callee.has_barrier;
    });
    own.flat_size += own.own_size;
    own.is_forced = own.has_barrier || function.inlining == ir::Inlining::kRequired;
  }
  return decisions;
}

/// Chooses the calls to inline, or gives the function whose copies pass the limit.
FunctionId Choose(Decisions& decisions, const std::vector<FunctionId>& callees_first) {
  const bool inlines_all = decisions[ir::kKernelFunction].flat_size <= kSmallKernel;
  double budget = kSmallKernel;
  for (const Decision& decision : decisions) budget += decision.own_size;
  double forced_growth = 0;
  for (const FunctionId id : callees_first) {
    Decision& own = decisions[id];
    own.size = own.own_size;
    for (const auto& [callee_id, calls] : own.callees) {
      const Decision& callee = decisions[callee_id];
      const double growth = calls * callee.size;
      const double copies = growth - callee.size * calls / callee.calls;
      if (callee.is_forced) {
        forced_growth += copies;
        if (forced_growth > kMaxForcedGrowth) return callee_id;
      } else if (!inlines_all) {
        const bool is_worthwhile = callee.calls == 1 || (callee.size <= kSmallCallee && copies <= budget);
        if (!is_worthwhile || own.size + growth > kLargestCaller) continue;
        budget -= copies;
      }
      own.size += growth;
      own.inlined.insert(callee_id);
    }
  }
  return kNo<FunctionId>;
}

/// Copies callees as they came, outermost first, so that each copied instruction is copied once.
class Inliner {
 public:
  Inliner(ir::Module& module, const Decisions& decisions) : module_(module), decisions_(decisions) {}

  void Expand(FunctionId id) {
    ir::Function& function = module_.functions[id];
    origins_ = IdVector<BlockId, FunctionId>(function.blocks.size(), id);
    for (size_t i = 0; i < function.blocks.size(); ++i) {
      const auto block = static_cast<BlockId>(i);
      if (origins_[block] != kNo<FunctionId>) ExpandBlock(function, block);
    }
  }

 private:
  void ExpandBlock(ir::Function& function, BlockId block) {
    const std::set<FunctionId>& inlined = decisions_[origins_[block]].inlined;
    if (inlined.empty()) return;
    ir::Builder builder(function);
    builder.MoveTo(block);
    ir::Terminator terminator = std::move(function.blocks[block].terminator);
    for (ir::Instruction& instruction : std::exchange(function.blocks[block].instructions, {})) {
      if (instruction.op != Op::kCall || !inlined.contains(instruction.As<FunctionId>())) {
        function.blocks[builder.block()].instructions.push_back(std::move(instruction));
        continue;
      }
      const BlockId rest = function.blocks.Add({.parameters = instruction.results});
      origins_.Add(kNo<FunctionId>);
      builder.SetLocation(instruction.location);
      builder.Jump(Copy(function, instruction, rest), instruction.operands);
      builder.MoveTo(rest);
    }
    function.blocks[builder.block()].terminator = std::move(terminator);
  }

  /// Gives the copy's entry. It returns by jumping to `rest`.
  BlockId Copy(ir::Function& function, const ir::Instruction& call, BlockId rest) {
    const ir::Function& callee = module_.functions[call.As<FunctionId>()];
    const size_t first_value = function.values.size();
    const size_t first_block = function.blocks.size();
    const auto renumber = [&](ValueId& value) { value = static_cast<ValueId>(Index(value) + first_value); };
    for (const ir::Value& value : callee.values) function.values.Add(value);
    for (ir::Block block : callee.blocks) {
      ir::ForEachDefinition(block, renumber);
      ir::ForEachUse(block, renumber);
      for (ir::Instruction& each : block.instructions) {
        each.location =
            each.operands.empty() && ir::IsPure(each.op) ? call.location : Link(each.location, call.location);
      }
      ir::Terminator& exit = block.terminator;
      exit.location = Link(exit.location, call.location);
      for (ir::Edge& edge : exit.edges) edge.target = static_cast<BlockId>(Index(edge.target) + first_block);
      if (exit.exit == ir::Exit::kReturn)
        exit = {ir::Exit::kJump, {}, {{rest, exit.operands}}, exit.location};
      function.blocks.Add(std::move(block));
      origins_.Add(call.As<FunctionId>());
    }
    return static_cast<BlockId>(first_block);
  }

  /// The path of `location`, continued by that of `call`.
  LocationId Link(LocationId location, LocationId call) {
    if (call == kNo<LocationId>) return location;
    std::vector<LocationId> path;
    for (; location != kNo<LocationId>; location = module_.locations[location].caller)
      path.push_back(location);
    for (const LocationId step : std::views::reverse(path)) {
      const auto [entry, is_new] = linked_.try_emplace(uint64_t{Index(step)} << 32U | Index(call));
      if (is_new) entry->second = module_.locations.Add({module_.locations[step].frame, call});
      call = entry->second;
    }
    return call;
  }

  ir::Module& module_;
  const Decisions& decisions_;
  /// Where each block's calls come from; nowhere once they are expanded.
  IdVector<BlockId, FunctionId> origins_;
  std::unordered_map<uint64_t, LocationId> linked_;
};

Diagnostic TooLarge(const ir::Module& module, FunctionId culprit, const Decision& decision) {
  return {
      .code = codes::kTooLarge,
      .cause = Format("{}() must be copied into each caller{}, and such copies add more than {} operations",
                      module.functions[culprit].name,
                      decision.has_barrier ? " since it reaches a barrier" : "", kMaxForcedGrowth),
      .remedy = "Call it from fewer places, for instance once in a loop.",
      .path = ir::PathOf(module, decision.first_call)};
}

}  // namespace

Result<> InlineCalls(ir::Module& module) {
  const std::vector<FunctionId> callees_first = ir::CalleesFirst(module);
  Decisions decisions = Measure(module, callees_first);
  if (const FunctionId culprit = Choose(decisions, callees_first); culprit != kNo<FunctionId>) {
    return TooLarge(module, culprit, decisions[culprit]);
  }
  Inliner inliner(module, decisions);
  IdVector<FunctionId, bool> survives(module.functions.size(), false);
  survives[ir::kKernelFunction] = true;
  for (const FunctionId id : std::views::reverse(callees_first)) {
    if (survives[id]) inliner.Expand(id);
    for (const auto& [callee, calls] : decisions[id].callees) {
      if (!decisions[id].inlined.contains(callee)) survives[callee] = true;
    }
  }
  CompactFunctions(module);
  return {};
}

}  // namespace kernlift::passes
