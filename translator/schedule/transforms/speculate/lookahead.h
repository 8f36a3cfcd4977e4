#pragma once

#include <map>

#include "translator/schedule/base/launch_analysis.h"

namespace kernlift::schedule {

/// The values of a loop that rest on what it loads: in the same iteration, or in an earlier one.
struct Waiting {
  Waiting(const analysis::Structure& kernel, ir::LoopId loop)
      : now(kernel.function.values.size()), earlier(now.size()) {
    for (bool grew = true; grew;) {
      const Waiting before = *this;
      for (const ir::BlockId id : kernel.loops[loop].blocks) Spread(kernel, loop, kernel.function.blocks[id]);
      grew = before.now != now || before.earlier != earlier;
    }
  }

  void Spread(const analysis::Structure& kernel, ir::LoopId loop, const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ir::ValueId result : instruction.results) {
        for (const ir::ValueId operand : instruction.operands) {
          const bool is_fetched = instruction.op == ir::Op::kLoad && kernel.IsDefinedIn(loop, operand) &&
                                  !IsFixed(kernel, loop, operand);
          if (now[operand] || is_fetched) now[result] = true;
          if (earlier[operand]) earlier[result] = true;
        }
      }
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!kernel.loops.Contains(loop, edge.target)) continue;
      const bool repeats = edge.target == kernel.loops[loop].header;
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ir::ValueId parameter = kernel.function.blocks[edge.target].parameters[i];
        const ir::ValueId argument = edge.arguments[i];
        // Which way a join is reached may rest on a load too.
        const bool waits = now[argument] || passed.try_emplace(parameter, argument).first->second != argument;
        if (waits) now[parameter] = true;
        if (earlier[argument] || (repeats && waits)) earlier[parameter] = true;
      }
    }
  }

  // Whether every iteration computes the same, as in `k < starts[row + 1]`.
  static bool IsFixed(const analysis::Structure& kernel, ir::LoopId loop, ir::ValueId value, int depth = 4) {
    if (!kernel.IsDefinedIn(loop, value)) return true;
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    return instruction != nullptr && depth > 0 &&
           std::ranges::all_of(instruction->operands, [&](ir::ValueId operand) {
             return IsFixed(kernel, loop, operand, depth - 1);
           });
  }

  IdVector<ir::ValueId, bool> now;
  IdVector<ir::ValueId, bool> earlier;
  std::map<ir::ValueId, ir::ValueId> passed;  // To each parameter, by the first edge within the loop.
};

/// Whether the block decides in every iteration, without waiting for a load, if the loop goes on.
bool IsPromptExit(const analysis::Structure& kernel, ir::LoopId loop, ir::BlockId block,
                  const Waiting& waiting);

/// Whether a check remains in the loop.
bool HasCheck(const LaunchAnalysis& launch, ir::LoopId loop);

/// The iterations whose loads together keep a compute unit's share of the memory busy.
size_t IterationsToFill(const LaunchAnalysis& launch);

/// How many of the `wanted` iterations a loop can take at once: 1 unless it is an innermost one whose next
/// addresses and whose end are known before this iteration's loads have arrived.
size_t IterationsAhead(const LaunchAnalysis& launch, const analysis::Ranges& ranges, ir::LoopId loop,
                       size_t wanted);

}  // namespace kernlift::schedule
