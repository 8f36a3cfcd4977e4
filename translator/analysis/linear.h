#pragma once

#include <cstdint>

#include "translator/ir/ir.h"
#include "translator/support/small_vector.h"

namespace kernlift::analysis {

/// Stands for the mathematical integers. `Linear::IsSmall` keeps every computation inside it.
#ifdef __SIZEOF_INT128__
using Wide = __int128;
#else
// A 32-bit processor has only C23's type, which wraps and narrows in the same way.
__extension__ using Wide = _BitInt(128);
#endif

constexpr Wide Magnitude(Wide value) { return value < 0 ? -value : value; }
/// `divisor` is positive.
constexpr Wide FloorDivide(Wide value, Wide divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr Wide CeilDivide(Wide value, Wide divisor) { return -FloorDivide(-value, divisor); }
Wide CommonDivisor(Wide left, Wide right);

/// Both ends belong to it.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  bool Contains(const Interval& other) const { return low <= other.low && other.high <= high; }
  bool operator==(const Interval&) const = default;
};

Interval Hull(const Interval& left, const Interval& right);
Interval operator*(const Interval& interval, Wide factor);
/// Every value of an integer type.
Interval RangeOf(ir::Type type);
/// What is left of `value` in an integer type.
Wide Wrap(Wide value, ir::Type type);

/// An unknown integer: an axis of the range, a loop's counter, or a value that is no linear function of
/// others.
enum class VariableId : uint32_t {};

struct Term {
  VariableId variable{};
  Wide coefficient = 0;

  bool operator==(const Term&) const = default;
};

/// A constant plus multiples of variables, without wrap-around.
struct Linear {
  Wide constant = 0;
  SmallVector<Term, 3> terms;  ///< By ascending variable; no coefficient is zero.

  static Linear Of(VariableId variable) { return {0, {{variable, 1}}}; }
  bool IsConstant() const { return terms.empty(); }
  Wide CoefficientOf(VariableId variable) const;
  /// Whether it can be evaluated, or scaled by a coefficient of another small form, without overflowing
  /// `Wide`.
  bool IsSmall() const;
  bool operator==(const Linear&) const = default;
};

Linear operator+(const Linear& left, const Linear& right);
Linear operator-(const Linear& left, const Linear& right);
Linear operator+(Linear form, Wide offset);
Linear operator*(Linear form, Wide factor);

}  // namespace kernlift::analysis
