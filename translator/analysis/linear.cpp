#include "translator/analysis/linear.h"

#include <algorithm>
#include <utility>

namespace kernlift::analysis {

Wide CommonDivisor(Wide left, Wide right) {
  while (right != 0) left = std::exchange(right, left % right);
  return Magnitude(left);
}

Interval Hull(const Interval& left, const Interval& right) {
  return {std::min(left.low, right.low), std::max(left.high, right.high)};
}

Interval operator*(const Interval& interval, Wide factor) {
  if (factor < 0) return {interval.high * factor, interval.low * factor};
  return {interval.low * factor, interval.high * factor};
}

Interval RangeOf(ir::Type type) {
  return type.kind == ir::Kind::kI64 ? Interval{INT64_MIN, INT64_MAX} : Interval{INT32_MIN, INT32_MAX};
}

Wide Wrap(Wide value, ir::Type type) {
  return type.kind == ir::Kind::kI64 ? static_cast<int64_t>(value) : static_cast<int32_t>(value);
}

Wide Linear::CoefficientOf(VariableId variable) const {
  for (const Term& term : terms) {
    if (term.variable == variable) return term.coefficient;
  }
  return 0;
}

bool Linear::IsSmall() const {
  constexpr size_t kMaxTerms = 16;
  constexpr Wide kMaxCoefficient = Wide{1} << 40;
  constexpr Wide kMaxConstant = Wide{1} << 66;
  return terms.size() <= kMaxTerms && Magnitude(constant) <= kMaxConstant &&
         std::all_of(terms.begin(), terms.end(),
                     [](const Term& term) { return Magnitude(term.coefficient) <= kMaxCoefficient; });
}

Linear operator+(const Linear& left, const Linear& right) {
  Linear sum{left.constant + right.constant};
  auto other = right.terms.begin();
  for (Term term : left.terms) {
    while (other != right.terms.end() && other->variable < term.variable) sum.terms.push_back(*other++);
    if (other != right.terms.end() && other->variable == term.variable) {
      term.coefficient += other->coefficient;
      ++other;
    }
    if (term.coefficient != 0) sum.terms.push_back(term);
  }
  sum.terms.insert(sum.terms.end(), other, right.terms.end());
  return sum;
}

Linear operator-(const Linear& left, const Linear& right) { return left + right * -1; }

Linear operator+(Linear form, Wide offset) {
  form.constant += offset;
  return form;
}

Linear operator*(Linear form, Wide factor) {
  if (factor == 0) return {};
  form.constant *= factor;
  for (Term& term : form.terms) term.coefficient *= factor;
  return form;
}

}  // namespace kernlift::analysis
