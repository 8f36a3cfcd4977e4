#include "translator/analysis/grid.h"

namespace kernlift::analysis {

Grid::Grid(const LaunchFacts& facts, bool by_groups)
    : sizes_{facts.global[0], facts.global[1], facts.global[2], facts.passes} {
  for (int dimension = 0; dimension <= Axis::kPass; ++dimension) {
    const int64_t size = SizeOf(dimension);
    if (size <= 1) continue;
    axes_.push_back({dimension, 1, size});
    if (!by_groups || dimension == Axis::kPass) continue;
    const int64_t local = facts.local.at(dimension);
    if (local > 1 && local < size) Split(static_cast<VariableId>(axes_.size() - 1), local);
  }
}

Linear Grid::Digits(int dimension, int64_t from, int64_t to) const {
  Linear form;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    if (axis.dimension == dimension && axis.stride >= from && axis.stride < to) {
      form.terms.push_back({static_cast<VariableId>(i), axis.stride / from});
    }
  }
  return form;
}

std::optional<Interval> Grid::RangeOf(const Linear& form) const {
  Interval range{form.constant, form.constant};
  for (const Term& term : form.terms) {
    if (!IsAxis(term.variable)) return std::nullopt;
    const Wide reach = term.coefficient * (axes_[Index(term.variable)].extent - 1);
    (reach < 0 ? range.low : range.high) += reach;
  }
  return range;
}

bool Grid::IsRagged(int dimension) const {
  int64_t count = 1;
  for (const Axis& axis : axes_) {
    if (axis.dimension == dimension) count *= axis.extent;
  }
  return count > SizeOf(dimension);
}

bool Grid::CanSplit(VariableId axis, Wide radix) const {
  const Axis& whole = axes_.at(Index(axis));
  const bool is_highest = whole.stride * whole.extent >= SizeOf(whole.dimension);
  return axes_.size() < kMaxAxes && radix > 1 && radix < whole.extent &&
         (is_highest || whole.extent % radix == 0);
}

void Grid::Split(VariableId axis, int64_t radix) {
  const Axis whole = axes_.at(Index(axis));
  axes_[Index(axis)].extent = radix;
  axes_.push_back({whole.dimension, whole.stride * radix, (whole.extent + radix - 1) / radix});
}

}  // namespace kernlift::analysis
