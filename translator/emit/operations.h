#pragma once

#include <string>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/emit/helpers.h"
#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::emit {

/// A memory as the function at hand reaches it.
struct Array {
  std::string pointer;
  const ir::Memory& memory;
  bool is_atomic = false;
};

/// Spells each operation so that it gives Java's bits, on scalars and on vectors.
class Operations {
 public:
  /// With `keeps_nans`, a minimum or maximum gives the very NaN that it was given.
  Operations(const Target& device, bool fast_math, bool keeps_nans, Helpers& helpers)
      : device_(device), fast_math_(fast_math), keeps_nans_(keeps_nans), helpers_(helpers) {}

  /// A pure instruction that has operands.
  Expression Compute(const ir::Instruction& instruction, std::vector<Expression> operands, ir::Type type);
  Expression Atomic(ir::AtomicOp atomic, const Array& array, std::vector<Expression> operands);

  /// An index that is a sum which does not wrap.
  Expression Offset(const Expression& base, const Expression& offset) const;
  /// An index that `FindFollowersOfHugeConstants` has found.
  Expression HugeIndex(const Expression& index);
  Expression Load(const Array& array, const Expression& index, ir::Type type);
  /// See `ir::IsWideLoad`.
  Expression WideLoad(ir::Op op, const Array& array, const Expression& index, ir::Type type);
  /// A statement without its semicolon.
  std::string Store(const Array& array, const Expression& index, const Expression& value);

  /// What the expressions so far ask of the build.
  bool needs_exact_divide_sqrt() const { return needs_exact_divide_sqrt_; }
  bool needs_doubles() const { return needs_doubles_; }

 private:
  std::string Elements(const Array& array, const Expression& index, uint32_t lanes);
  Expression Divide(ir::Op op, const std::vector<Expression>& operands);
  Expression Extreme(ir::Op op, const std::vector<Expression>& operands);
  Expression Math(ir::MathFunction function, const std::vector<Expression>& operands);
  Expression MathInLanes(ir::MathFunction function, const std::vector<Expression>& operands);
  Expression Convert(const Expression& operand, ir::Type type);
  /// Whether `type` is a CPU's vector, for which a helper may take a way through doubles and longs.
  bool MayWiden(ir::Type type) const;
  /// Arranges for a division or root of `type` to be rounded correctly, and tells if that takes a helper.
  bool NeedsCorrection(ir::Type type);

  const Target& device_;
  bool fast_math_;
  bool keeps_nans_;
  Helpers& helpers_;
  bool needs_exact_divide_sqrt_ = false;
  bool needs_doubles_ = false;
};

}  // namespace kernlift::emit
