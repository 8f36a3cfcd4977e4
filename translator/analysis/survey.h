#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"
#include "translator/ir/loops.h"
#include "translator/ir/op_table.h"

namespace kernlift::analysis {

/// Where a value is made.
struct Definition {
  ir::BlockId block = kNo<ir::BlockId>;
  const ir::Instruction* instruction = nullptr;  ///< Null for a block's parameter.
  uint32_t position = 0;                         ///< Among the block's parameters or instructions.
};

/// One function's graph and definitions. It points into the function, which must not change.
struct Structure {
  explicit Structure(const ir::Function& function);

  bool IsDefinedIn(ir::LoopId loop, ir::ValueId value) const {
    return loops.Contains(loop, definitions[value].block);
  }
  /// Whether every iteration that goes round again has passed through `block`.
  bool RunsEveryIteration(ir::LoopId loop, ir::BlockId block) const;

  const ir::Function& function;
  ir::Cfg cfg;
  ir::Loops loops;
  IdVector<ir::ValueId, Definition> definitions;
};

/// What holds of a module in `Form::kScalar` for every launch. It points into the module.
struct Survey {
  explicit Survey(const ir::Module& module);

  const Structure& kernel() const { return functions[ir::kKernelFunction]; }
  /// The checks in a block of the kernel function that are not `proven`.
  std::vector<const ir::Instruction*> ChecksIn(ir::BlockId block, const std::vector<bool>& proven) const;

  const ir::Module& module;
  IdVector<ir::FunctionId, Structure> functions;
  /// The functions that the kernel reaches, each after all its callers.
  std::vector<ir::FunctionId> call_order;
  /// The integers and bools that feed an index, a length, a branch or a check.
  IdVector<ir::FunctionId, IdVector<ir::ValueId, bool>> is_tracked;
  IdVector<ir::ScalarId, bool> is_scalar_tracked;
  /// Checks are numbered by function, block and position.
  std::vector<const ir::Instruction*> checks;
  IdVector<ir::FunctionId, IdVector<ir::BlockId, uint32_t>> first_check;
  IdVector<ir::MemoryId, bool> is_used;
  IdVector<ir::MemoryId, bool> is_written;

  /// The first place that does each, if any does.
  std::optional<ir::LocationId> observes_groups;  ///< Group ids and sizes, barriers, local memory.
  std::optional<ir::LocationId> uses_doubles;
  std::optional<ir::LocationId> uses_longs;
  std::optional<ir::LocationId> uses_atomics;
  std::optional<ir::LocationId> uses_long_atomics;
  std::optional<ir::LocationId> counts_bits;
};

/// A survey that owns its module.
std::shared_ptr<const Survey> SurveyOf(ir::Module module);

/// Calls `use` with each size and scalar in a launch's facts that a plan may rest on.
template <typename Facts, typename Use>
void ForEachPlannedNumber(const Survey& kernel, Facts& facts, const Use& use) {
  for (auto& size : facts.global) use(size);
  for (auto& length : facts.buffer_lengths) use(length);
  for (const ir::ScalarId scalar : kernel.module.scalars.ids()) {
    if (kernel.is_scalar_tracked[scalar]) use(facts.scalars.at(Index(scalar)));
  }
}

}  // namespace kernlift::analysis
