#pragma once

#include "translator/analysis/survey.h"

namespace kernlift::analysis {

/// Tells the code that the work items of a launch run side by side from the code that is meant for one.
class Guards {
 public:
  Guards(const ir::Module& module, const Structure& kernel);

  /// Whether the value may differ between two work items that are in the same iteration of every loop.
  bool Varies(ir::ValueId value) const { return varies_[value]; }

  /// Whether several neighbouring work items certainly come to the block, if the scalars are sizes and
  /// bounds. That holds in loops and behind `if (i < n)`. It does not hold behind a test of the data, a test
  /// that picks one item, or a switch that a launch may have turned off. The branch on `ignored` is taken to
  /// lead there.
  bool AdmitSeveral(ir::BlockId block, ir::ValueId ignored) const;

  /// The condition of the last branch that decides whether the block is run; `kNo` if there is none.
  ir::ValueId ConditionBefore(ir::BlockId block) const;

 private:
  /// A condition, and the truth that it must have.
  struct Guard {
    ir::ValueId condition;
    bool truth;
  };

  bool MayDiffer(const ir::Instruction& instruction) const;
  bool MayDiffer(ir::BlockId block, size_t parameter) const;
  bool CanEndWithout(ir::BlockId from, ir::BlockId avoided) const;
  std::optional<Guard> GuardOf(ir::BlockId block) const;
  bool LeavesLoop(ir::BlockId branch, ir::BlockId inside) const;

  const ir::Module& module_;
  const Structure& kernel_;
  /// Whether a memory is global, and nothing in the module writes it.
  IdVector<ir::MemoryId, bool> is_input_;
  IdVector<ir::ValueId, bool> varies_;
};

/// The values that the edges into a block give to one of its parameters.
std::vector<ir::ValueId> ArgumentsOf(const Structure& function, ir::BlockId block, size_t parameter);

}  // namespace kernlift::analysis
