#include "translator/analysis/arithmetic.h"

#include <algorithm>
#include <utility>

namespace kernlift::analysis {
namespace {

using ir::Op;

int BitsOf(ir::Type type) { return type == ir::kI64 ? 64 : 32; }

int ShiftCount(const Linear& count, ir::Type type) {
  return static_cast<int>(count.constant & (BitsOf(type) - 1));
}

// The smallest number of the form 2^n - 1 that is not below `value`.
Wide AllOnesOver(Wide value) {
  Wide ones = 0;
  while (ones < value) ones = 2 * ones + 1;
  return ones;
}

Wide LargestMagnitude(const Interval& range) { return std::max(Magnitude(range.low), Magnitude(range.high)); }

}  // namespace

Interval RangeOf(Primitive type) {
  switch (type) {
    // Native code can leave any byte in a boolean.
    case Primitive::kBoolean: return {INT8_MIN, UINT8_MAX};
    case Primitive::kByte: return {INT8_MIN, INT8_MAX};
    case Primitive::kChar: return {0, UINT16_MAX};
    case Primitive::kShort: return {INT16_MIN, INT16_MAX};
    default: return RangeOf(ir::TypeOf(type));
  }
}

Arithmetic::Arithmetic(const Grid& grid, Constraints& constraints, bool may_split)
    : grid_(grid), constraints_(constraints), may_split_(may_split) {
  for (const Axis& axis : grid.axes()) constraints.AddVariable({0, axis.extent - 1});
  for (int dimension = 0; dimension <= Axis::kPass; ++dimension) {
    if (grid.IsRagged(dimension))
      constraints.Assume(grid.IdOf(dimension) * -1 + (grid.SizeOf(dimension) - 1));
  }
}

Linear Arithmetic::Unknown(Interval range) {
  // Only code that never runs has an empty range.
  if (range.low >= range.high) return {range.low};
  return Linear::Of(constraints_.AddVariable(range));
}

std::optional<Linear> Arithmetic::ApplyUnwrapped(Op op, ir::Type type, const std::vector<Linear>& operands) {
  switch (op) {
    case Op::kAdd: return operands[0] + operands[1];
    case Op::kSub: return operands[0] - operands[1];
    case Op::kNeg: return operands[0] * -1;
    case Op::kMul:
      if (operands[1].IsConstant()) return operands[0] * Wrap(operands[1].constant, type);
      if (operands[0].IsConstant()) return operands[1] * Wrap(operands[0].constant, type);
      return std::nullopt;
    case Op::kShl:
      if (operands[1].IsConstant()) return operands[0] * Wrap(Wide{1} << ShiftCount(operands[1], type), type);
      return std::nullopt;
    default: return std::nullopt;
  }
}

Linear Arithmetic::Apply(const ir::Instruction& instruction, ir::Type type,
                         const std::vector<Linear>& operands) {
  const Op op = instruction.op;
  if (std::optional<Linear> form = ApplyUnwrapped(op, type, operands)) return Fit(std::move(*form), type);
  switch (op) {
    case Op::kMul: return Multiply(operands[0], operands[1], type);
    case Op::kDiv:
    case Op::kRem: return Divide(op, operands[0], operands[1], type);
    case Op::kShr:
    case Op::kUshr: return ShiftRight(op, operands[0], operands[1], type);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return Bitwise(op, operands[0], operands[1], type);
    case Op::kMin: return Smaller(operands[0], operands[1]);
    case Op::kMax: return Fit(Smaller(operands[0] * -1, operands[1] * -1) * -1, type);
    case Op::kAbs:
      if (constraints_.IsNonNegative(operands[0])) return operands[0];
      return Fit(Interval{0, LargestMagnitude(constraints_.Range(operands[0]))}, type);
    case Op::kConvert: return Fit(operands[0], type);
    case Op::kNarrow: {
      const auto narrow = instruction.As<Primitive>();
      const Interval kept = narrow == Primitive::kBoolean ? Interval{0, 1} : RangeOf(narrow);
      return constraints_.IsWithin(operands[0], kept) ? operands[0] : Unknown(RangeOf(narrow));
    }
    case Op::kMath: {
      const auto function = instruction.As<ir::MathFunction>();
      const bool counts =
          function == ir::MathFunction::kBitCount || function == ir::MathFunction::kLeadingZeros;
      return Unknown(counts ? Interval{0, BitsOf(type)} : RangeOf(type));
    }
    default: return Unknown(RangeOf(type));
  }
}

Linear Arithmetic::Fit(Linear form, ir::Type type) {
  if (form.IsConstant()) return {Wrap(form.constant, type)};
  if (constraints_.IsWithin(form, RangeOf(type))) return form;
  return Unknown(RangeOf(type));
}

Linear Arithmetic::Fit(Interval range, ir::Type type) {
  return Unknown(RangeOf(type).Contains(range) ? range : RangeOf(type));
}

Linear Arithmetic::Multiply(const Linear& left, const Linear& right, ir::Type type) {
  const Interval first = constraints_.Range(left);
  const Interval second = constraints_.Range(right);
  if (!RangeOf(type).Contains(Hull(first, second))) return Unknown(RangeOf(type));
  return Fit(Hull(first * second.low, first * second.high), type);
}

Linear Arithmetic::Divide(Op op, const Linear& left, const Linear& right, ir::Type type) {
  const Interval divisor = constraints_.Range(right);
  if (divisor.low <= 0 && divisor.high >= 0) return Unknown(RangeOf(type));
  if (left.IsConstant() && right.IsConstant()) {
    return {Wrap(op == Op::kDiv ? left.constant / right.constant : left.constant % right.constant, type)};
  }
  const Interval dividend = constraints_.Range(left);
  if (dividend.low >= 0 && right.IsConstant() && right.constant > 0) {
    Division division = DivideDown(left, right.constant);
    return op == Op::kDiv ? std::move(division.quotient) : std::move(division.remainder);
  }
  if (op == Op::kRem) {
    const Wide largest = LargestMagnitude(divisor) - 1;
    return Fit(
        Interval{std::clamp<Wide>(dividend.low, -largest, 0), std::clamp<Wide>(dividend.high, 0, largest)},
        type);
  }
  if (divisor.low <= 0 || divisor.high <= 0) return Unknown(RangeOf(type));
  return Fit(Interval{std::min(dividend.low / divisor.low, dividend.low / divisor.high),
                      std::max(dividend.high / divisor.low, dividend.high / divisor.high)},
             type);
}

// Rounds towards minus infinity. Exact where the terms that the divisor does not divide stay within one
// period.
Arithmetic::Division Arithmetic::DivideDown(const Linear& form, Wide divisor) {
  Division parts{.remainder = {form.constant}};
  for (const Term& term : form.terms) {
    if (term.coefficient % divisor == 0) {
      parts.quotient.terms.push_back({term.variable, term.coefficient / divisor});
    } else {
      parts.remainder.terms.push_back(term);
    }
  }
  const Interval rest = constraints_.Range(parts.remainder);
  const Wide period = FloorDivide(rest.low, divisor);
  if (period == FloorDivide(rest.high, divisor)) {
    Division exact{parts.quotient + period, parts.remainder + -period * divisor};
    if (exact.quotient.IsSmall() && exact.remainder.IsSmall()) return exact;
  }
  WantSplit(form, divisor);
  const Interval range = constraints_.Range(form);
  const Linear quotient = Unknown({FloorDivide(std::max<Wide>(range.low, INT64_MIN), divisor),
                                   FloorDivide(std::min<Wide>(range.high, INT64_MAX), divisor)});
  constraints_.Assume(form - quotient * divisor);
  constraints_.Assume(quotient * divisor - form + (divisor - 1));
  return {quotient, Unknown({0, divisor - 1})};
}

void Arithmetic::WantSplit(const Linear& form, Wide divisor) {
  if (!may_split_ || form.IsConstant() || !grid_.IsAxis(form.terms.back().variable)) return;
  for (const Term& term : form.terms) {
    const Wide radix = divisor / Magnitude(term.coefficient);
    if (!wanted_split_ && divisor % term.coefficient == 0 && grid_.CanSplit(term.variable, radix)) {
      wanted_split_ = {term.variable, static_cast<int64_t>(radix)};
    }
  }
}

Linear Arithmetic::ShiftRight(Op op, const Linear& form, const Linear& count, ir::Type type) {
  const Interval range = constraints_.Range(form);
  const bool keeps_sign = op == Op::kShr || range.low >= 0;
  if (!count.IsConstant()) return keeps_sign ? Fit(Hull(range, {0, 0}), type) : Unknown(RangeOf(type));
  const int bits = ShiftCount(count, type);
  if (bits == 0) return form;
  if (keeps_sign) return DivideDown(form, Wide{1} << bits).quotient;
  const Wide ones = (Wide{1} << BitsOf(type)) - 1;
  if (form.IsConstant()) return {(form.constant & ones) >> bits};
  return Unknown({0, ones >> bits});
}

Linear Arithmetic::Bitwise(Op op, const Linear& left, const Linear& right, ir::Type type) {
  if (left.IsConstant() && right.IsConstant()) {
    if (op == Op::kAnd) return {left.constant & right.constant};
    return {op == Op::kOr ? left.constant | right.constant : left.constant ^ right.constant};
  }
  if (left.IsConstant()) return Bitwise(op, right, left, type);
  if (right.IsConstant()) {
    const Wide mask = right.constant;
    if (op == Op::kXor && mask == -1) return Fit(left * -1 + -1, type);
    if (op == Op::kAnd && mask == AllOnesOver(mask)) return DivideDown(left, mask + 1).remainder;
  }
  const Interval first = constraints_.Range(left);
  const Interval second = constraints_.Range(right);
  if (op == Op::kAnd && (first.low >= 0 || second.low >= 0)) {
    const Wide largest = RangeOf(type).high;
    return Unknown({0, std::min({largest, first.low >= 0 ? first.high : largest,
                                 second.low >= 0 ? second.high : largest})});
  }
  if (first.low < 0 || second.low < 0) return Unknown(RangeOf(type));
  return Fit(Interval{0, AllOnesOver(std::max(first.high, second.high))}, type);
}

Linear Arithmetic::Smaller(const Linear& left, const Linear& right) {
  if (constraints_.IsNonNegative(right - left)) return left;
  if (constraints_.IsNonNegative(left - right)) return right;
  const Interval first = constraints_.Range(left);
  const Interval second = constraints_.Range(right);
  // A maximum comes here negated, so it may reach 2^63.
  constexpr Wide kLimit = Wide{1} << 63;
  Linear smaller = Unknown(
      {std::max(-kLimit, std::min(first.low, second.low)), std::min({kLimit, first.high, second.high})});
  constraints_.Assume(left - smaller);
  constraints_.Assume(right - smaller);
  return smaller;
}

}  // namespace kernlift::analysis
