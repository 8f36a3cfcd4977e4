#include "translator/schedule/transforms/speculate/lookahead.h"

#include <algorithm>
#include <bit>
#include <set>

#include "translator/ir/op_table.h"
#include "translator/schedule/base/loop_shape.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;

// An iteration's stores wait for its last check, so none of its loads may need them.
bool CanRunAhead(const analysis::Survey& survey, LoopId loop) {
  const analysis::Structure& kernel = survey.kernel();
  const Waiting waiting(kernel, loop);
  std::set<ir::MemoryId> stored;
  bool fetches = false;
  bool ends_promptly = false;
  for (const BlockId id : kernel.loops[loop].blocks) {
    if (kernel.loops.Innermost(id) != loop) return false;
    ends_promptly = ends_promptly || IsPromptExit(kernel, loop, id, waiting);
    for (const ir::Instruction& instruction : kernel.function.blocks[id].instructions) {
      if (ir::IsPure(instruction.op) || instruction.op == Op::kCheck) continue;
      const auto memory = instruction.As<ir::MemoryId>();
      if ((instruction.op != Op::kLoad && instruction.op != Op::kStore) ||
          survey.module.memories[memory].space != ir::Space::kGlobal) {
        return false;
      }
      if (instruction.op == Op::kStore) {
        stored.insert(memory);
        continue;
      }
      if (stored.contains(memory) || waiting.earlier[instruction.operands[0]]) return false;
      fetches = fetches || waiting.now[instruction.result()];
    }
  }
  return fetches && ends_promptly;
}

}  // namespace

bool IsPromptExit(const analysis::Structure& kernel, LoopId loop, BlockId block, const Waiting& waiting) {
  const ir::Terminator& end = kernel.function.blocks[block].terminator;
  return end.exit == ir::Exit::kBranch && kernel.RunsEveryIteration(loop, block) &&
         !waiting.now[end.operands[0]] && std::ranges::any_of(end.edges, [&](const ir::Edge& edge) {
           return !kernel.loops.Contains(loop, edge.target) && !Throws(kernel.function, edge);
         });
}

bool HasCheck(const LaunchAnalysis& launch, LoopId loop) {
  return std::ranges::any_of(launch.survey.kernel().loops[loop].blocks, [&](BlockId block) {
    return !launch.survey.ChecksIn(block, launch.proven).empty();
  });
}

size_t IterationsToFill(const LaunchAnalysis& launch) {
  const Tuning::Speculate& tuning = launch.target.tuning.speculate;
  const double items_per_unit = launch.Items() / launch.target.compute_units;
  return std::bit_floor(
      static_cast<size_t>(std::min(tuning.loads_per_unit / items_per_unit, tuning.hinted_iterations)));
}

size_t IterationsAhead(const LaunchAnalysis& launch, const analysis::Ranges& ranges, LoopId loop,
                       size_t wanted) {
  const analysis::Structure& kernel = launch.survey.kernel();
  size_t operations = 1;
  for (const BlockId block : kernel.loops[loop].blocks)
    operations += OperationsIn(kernel.function.blocks[block]);
  const auto trips = static_cast<size_t>(ranges.counters[loop].trips.value_or(INT32_MAX));
  const size_t iterations =
      std::min({trips, wanted, std::bit_floor(launch.target.tuning.speculate.operations / operations)});
  return iterations > 1 && CanRunAhead(launch.survey, loop) ? iterations : 1;
}

}  // namespace kernlift::schedule
