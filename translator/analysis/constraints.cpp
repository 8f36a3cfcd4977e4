#include "translator/analysis/constraints.h"

#include <algorithm>
#include <utility>

namespace kernlift::analysis {
namespace {

// The inequalities that one bound may look at.
constexpr int kEffort = 48;
// Beyond the value of any small form.
constexpr Wide kUnbounded = Wide{1} << 120;

// Between integers, `3x <= 8` is `x <= 2`.
void Normalize(Linear& form) {
  Wide divisor = 0;
  for (const Term& term : form.terms) divisor = CommonDivisor(divisor, term.coefficient);
  if (divisor <= 1) return;
  for (Term& term : form.terms) term.coefficient /= divisor;
  form.constant = FloorDivide(form.constant, divisor);
}

}  // namespace

VariableId Constraints::AddVariable(Interval range) { return variables_.Add({range}); }

bool Constraints::Assume(Linear form) {
  if (!form.IsSmall() || IsNonNegative(form)) return true;
  if (Upper(form) < 0) return false;
  Normalize(form);
  Tighten(form);
  // Bounds eliminate the last variable first, so forms without that variable need a fact without it.
  while (form.terms.size() > 1 && form.IsSmall()) {
    Edit(form.terms.back().variable).facts.push_back(form);
    form.constant += Largest(form.terms.back());
    form.terms.pop_back();
    Normalize(form);
    if (BoxLower(form) >= 0) break;
  }
  return true;
}

void Constraints::Rewind(size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    Variable& variable = variables_[trail_.back().variable];
    variable.range = trail_.back().range;
    variable.facts.resize(trail_.back().fact_count);
  }
}

Wide Constraints::Upper(const Linear& form) const {
  if (!form.IsSmall()) return kUnbounded;
  int effort = kEffort;
  return HasFacts(form) ? Eliminate(form, effort) : BoxUpper(form);
}

Wide Constraints::Lower(const Linear& form) const {
  return form.IsSmall() && !HasFacts(form) ? BoxLower(form) : -Upper(form * -1);
}

bool Constraints::IsNonNegative(const Linear& form) const {
  return form.IsSmall() && (BoxLower(form) >= 0 || (HasFacts(form) && Lower(form) >= 0));
}

bool Constraints::IsWithin(const Linear& form, const Interval& range) const {
  if (form.IsSmall() && range.Contains({BoxLower(form), BoxUpper(form)})) return true;
  return IsNonNegative(form + -range.low) && IsNonNegative(form * -1 + range.high);
}

Constraints::Variable& Constraints::Edit(VariableId variable) {
  Variable& edited = variables_[variable];
  trail_.push_back({variable, edited.range, edited.facts.size()});
  return edited;
}

// Each term of `form >= 0` must make up for what the others lack at their largest.
void Constraints::Tighten(const Linear& form) {
  const Wide slack = BoxUpper(form);
  if (slack < 0) return;
  for (const Term& term : form.terms) {
    const Interval range = variables_[term.variable].range;
    const Wide width = slack / Magnitude(term.coefficient);
    if (width >= range.high - range.low) continue;
    Edit(term.variable).range = term.coefficient > 0 ? Interval{range.high - width, range.high}
                                                     : Interval{range.low, range.low + width};
  }
}

Wide Constraints::Largest(const Term& term) const {
  const Interval& range = variables_[term.variable].range;
  return term.coefficient * (term.coefficient < 0 ? range.low : range.high);
}

bool Constraints::HasFacts(const Linear& form) const {
  return std::ranges::any_of(form.terms,
                             [this](const Term& term) { return !variables_[term.variable].facts.empty(); });
}

Wide Constraints::BoxLower(const Linear& form) const {
  Wide bound = form.constant;
  for (const Term& term : form.terms) bound -= Largest({term.variable, -term.coefficient});
  return bound;
}

Wide Constraints::BoxUpper(const Linear& form) const {
  Wide bound = form.constant;
  for (const Term& term : form.terms) bound += Largest(term);
  return bound;
}

// Replaces the last variable by each of its bounds in turn, and keeps the best outcome.
Wide Constraints::Eliminate(Linear form, int& effort) const {
  if (effort <= 0 || !HasFacts(form)) return BoxUpper(form);
  const Term last = form.terms.back();
  const std::vector<Linear>& facts = variables_[last.variable].facts;
  Wide best = kUnbounded;
  for (auto fact = facts.rbegin(); fact != facts.rend() && effort > 0; ++fact) {
    const Wide opposite = fact->terms.back().coefficient;
    if ((opposite < 0) == (last.coefficient < 0)) continue;
    --effort;
    const Wide common = CommonDivisor(opposite, last.coefficient);
    const Wide scale = Magnitude(opposite) / common;
    Linear combined = form * scale + *fact * (Magnitude(last.coefficient) / common);
    if (combined.IsSmall()) best = std::min(best, FloorDivide(Eliminate(std::move(combined), effort), scale));
  }
  form.terms.pop_back();
  return std::min(best, Largest(last) + Eliminate(std::move(form), effort));
}

}  // namespace kernlift::analysis
