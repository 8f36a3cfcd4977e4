#pragma once

#include <vector>

#include "translator/analysis/linear.h"

namespace kernlift::analysis {

/// What is known of the variables at one point of a program: an interval for each, and linear inequalities.
/// Bounds are always true, and as tight as a fixed effort makes them.
class Constraints {
 public:
  /// The variable outlives every `Rewind`.
  VariableId AddVariable(Interval range);

  /// Records `form >= 0`. False if that cannot hold.
  bool Assume(Linear form);
  /// `Rewind` forgets what was assumed after `Mark`.
  size_t Mark() const { return trail_.size(); }
  void Rewind(size_t mark);

  Wide Upper(const Linear& form) const;
  Wide Lower(const Linear& form) const;
  Interval Range(const Linear& form) const { return {Lower(form), Upper(form)}; }
  bool IsNonNegative(const Linear& form) const;
  bool IsWithin(const Linear& form, const Interval& range) const;

 private:
  struct Variable {
    Interval range;
    std::vector<Linear> facts;  ///< The inequalities in which it is the last variable.
  };
  struct Change {
    VariableId variable{};
    Interval range;
    size_t fact_count = 0;
  };

  Variable& Edit(VariableId variable);
  void Tighten(const Linear& form);
  Wide Largest(const Term& term) const;
  /// If not, the bounds that follow from the variables' intervals are the best.
  bool HasFacts(const Linear& form) const;
  Wide BoxLower(const Linear& form) const;
  Wide BoxUpper(const Linear& form) const;
  Wide Eliminate(Linear form, int& effort) const;

  IdVector<VariableId, Variable> variables_;
  std::vector<Change> trail_;
};

}  // namespace kernlift::analysis
