#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "translator/analysis/linear.h"
#include "translator/types/launch.h"

namespace kernlift::analysis {

/// One digit of an id. It runs from 0 up to `extent`, which is at least 2, and adds `stride` for each step.
struct Axis {
  /// The passes are treated as a dimension after the user's three.
  static constexpr int kPass = 3;

  int dimension = 0;
  int64_t stride = 1;
  int64_t extent = 2;

  bool IsPass() const { return dimension == kPass; }
};

/// A launch's work items as axes: one for each dimension, or several where the kernel takes an id apart with
/// `/` and `%`. Axis n is variable n.
class Grid {
 public:
  static constexpr size_t kMaxAxes = 7;

  /// `by_groups` starts with separate axes for the group and the item within it.
  Grid(const LaunchFacts& facts, bool by_groups);

  const std::vector<Axis>& axes() const { return axes_; }
  bool IsAxis(VariableId variable) const { return Index(variable) < axes_.size(); }
  int64_t SizeOf(int dimension) const { return sizes_.at(dimension); }
  Linear IdOf(int dimension) const { return Digits(dimension, 1, INT64_MAX); }
  /// `id % to / from`, where both are strides of axes or beyond them all.
  Linear Digits(int dimension, int64_t from, int64_t to) const;
  /// The values of a form over all positions; nothing if it has other variables than axes.
  std::optional<Interval> RangeOf(const Linear& form) const;
  /// Whether the dimension's axes also spell ids beyond its size.
  bool IsRagged(int dimension) const;

  bool CanSplit(VariableId axis, Wide radix) const;
  /// The axis keeps its remainder by `radix`, and a new one takes the quotient.
  void Split(VariableId axis, int64_t radix);

 private:
  std::array<int64_t, 4> sizes_;
  std::vector<Axis> axes_;
};

}  // namespace kernlift::analysis
