#pragma once

#include <optional>
#include <vector>

#include "translator/analysis/constraints.h"
#include "translator/analysis/grid.h"

namespace kernlift::analysis {

/// Java's integer operations on linear forms. Every form taken or given equals its value exactly: a result
/// that may wrap, or is not linear, becomes a new variable with whatever bounds hold.
class Arithmetic {
 public:
  /// A division that a finer grid would make linear.
  struct Split {
    VariableId axis{};
    int64_t radix = 0;
  };

  /// Makes the grid's axes the first variables of `constraints`, which has none yet.
  Arithmetic(const Grid& grid, Constraints& constraints, bool may_split);

  /// A new variable within `range`, or a constant if that holds one value.
  Linear Unknown(Interval range);
  /// The result, of `type`, of an instruction whose operands are all integers.
  Linear Apply(const ir::Instruction& instruction, ir::Type type, const std::vector<Linear>& operands);
  /// A form that is congruent to the result, for the operations that are linear but for wrap-around.
  static std::optional<Linear> ApplyUnwrapped(ir::Op op, ir::Type type, const std::vector<Linear>& operands);

  /// The first division met that a split would make linear. Never set without `may_split`.
  const std::optional<Split>& wanted_split() const { return wanted_split_; }

 private:
  struct Division {
    Linear quotient;
    Linear remainder;
  };

  Linear Fit(Linear form, ir::Type type);
  Linear Fit(Interval range, ir::Type type);
  Linear Multiply(const Linear& left, const Linear& right, ir::Type type);
  Linear Divide(ir::Op op, const Linear& left, const Linear& right, ir::Type type);
  Division DivideDown(const Linear& form, Wide divisor);
  void WantSplit(const Linear& form, Wide divisor);
  Linear ShiftRight(ir::Op op, const Linear& form, const Linear& count, ir::Type type);
  Linear Bitwise(ir::Op op, const Linear& left, const Linear& right, ir::Type type);
  Linear Smaller(const Linear& left, const Linear& right);

  const Grid& grid_;
  Constraints& constraints_;
  bool may_split_;
  std::optional<Split> wanted_split_;
};

/// The values that an element or field of an integer `type` can have.
Interval RangeOf(Primitive type);

}  // namespace kernlift::analysis
