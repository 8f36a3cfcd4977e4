#pragma once

#include <set>

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// The values that a function still needs at each point. Those without operands, such as constants and ids,
/// are left out, since they can be made again anywhere.
class LiveValues {
 public:
  using Set = std::set<ir::ValueId>;

  /// The function must outlive this, unchanged.
  explicit LiveValues(const ir::Function& function);

  /// Those that the block needs besides its parameters.
  const Set& Into(ir::BlockId block) const { return into_[block]; }
  /// Those that are defined before instruction `index` of the block, and needed after it.
  Set Across(ir::BlockId block, size_t index) const;
  /// The instruction that makes a value which is left out; else null.
  const ir::Instruction* RecipeOf(ir::ValueId value) const { return recipes_[value]; }

 private:
  /// Those that the block needs from instruction `index` on.
  Set From(ir::BlockId id, size_t index) const;

  const ir::Function& function_;
  IdVector<ir::ValueId, const ir::Instruction*> recipes_;
  IdVector<ir::BlockId, Set> into_;
};

}  // namespace kernlift::lower
