#include "translator/analysis/independence.h"

#include <algorithm>

namespace kernlift::analysis {
namespace {

// The candidate values that one kernel's proof may try.
constexpr int kIndependenceEffort = 20000;

// A term of the difference between two items' indices.
struct Unknown {
  Wide coefficient = 0;  // Not negative.
  Interval range;
  bool separates = false;  // It is the distance between the two items along an axis.
};

Interval operator-(const Interval& left, const Interval& right) {
  return {left.low - right.high, left.high - right.low};
}

// Asks whether two different work items can make two accesses meet: whether a bounded linear equation has a
// solution. With strides as in a positional number system, each unknown has only a few candidates.
class Collision {
 public:
  Collision(const Grid& grid, const Access& first, const Access& second, int& effort)
      : constant_(first.index.constant - second.index.constant), effort_(effort) {
    for (const VariableId axis : IdRange<VariableId>(grid.axes().size())) {
      const Wide left = first.index.CoefficientOf(axis);
      const Wide right = second.index.CoefficientOf(axis);
      const Interval& left_range = first.axis_ranges[Index(axis)];
      const Interval& right_range = second.axis_ranges[Index(axis)];
      if (grid.axes()[Index(axis)].IsPass()) {
        Add({left - right, left_range});
        continue;
      }
      // left * x - right * y = left * (x - y) + (left - right) * y
      Add({left, left_range - right_range, true});
      Add({left - right, right_range});
    }
    AddOtherTerms(grid, first, 1);
    AddOtherTerms(grid, second, -1);
    std::sort(unknowns_.begin(), unknowns_.end(),
              [](const Unknown& a, const Unknown& b) { return a.coefficient > b.coefficient; });
    reach_.resize(unknowns_.size() + 1);
    for (size_t i = unknowns_.size(); i-- > 0;) {
      reach_[i] = reach_[i + 1] - unknowns_[i].range * -unknowns_[i].coefficient;
    }
  }

  bool IsPossible() { return Solve(0, -constant_, false); }

 private:
  void AddOtherTerms(const Grid& grid, const Access& access, Wide sign) {
    for (size_t i = 0; i < access.index.terms.size(); ++i) {
      const Term& term = access.index.terms[i];
      if (!grid.IsAxis(term.variable)) Add({sign * term.coefficient, access.term_ranges[i]});
    }
  }

  void Add(Unknown unknown) {
    if (unknown.coefficient < 0) unknown = {-unknown.coefficient, unknown.range * -1, unknown.separates};
    if (!unknown.separates) {
      if (unknown.coefficient == 0) return;
      for (Unknown& other : unknowns_) {
        if (other.separates || other.coefficient != unknown.coefficient) continue;
        other.range = other.range - unknown.range * -1;
        return;
      }
    }
    unknowns_.push_back(unknown);
  }

  // Whether the unknowns from `next` on can add up to `sum` with the two items apart. True when unsure.
  bool Solve(size_t next, Wide sum, bool apart) {
    if (--effort_ < 0) return true;
    if (!reach_[next].Contains({sum, sum})) return false;
    if (next == unknowns_.size()) return apart;
    if (!apart && std::none_of(unknowns_.begin() + static_cast<ptrdiff_t>(next), unknowns_.end(),
                               [](const Unknown& unknown) { return unknown.separates; })) {
      return false;
    }
    const Unknown& unknown = unknowns_[next];
    if (unknown.coefficient == 0) return Solve(next + 1, sum, apart || unknown.range != Interval{0, 0});
    const Interval& rest = reach_[next + 1];
    const Wide last = std::min(unknown.range.high, FloorDivide(sum - rest.low, unknown.coefficient));
    for (Wide value = std::max(unknown.range.low, CeilDivide(sum - rest.high, unknown.coefficient));
         value <= last; ++value) {
      if (Solve(next + 1, sum - value * unknown.coefficient, apart || (unknown.separates && value != 0))) {
        return true;
      }
    }
    return false;
  }

  Wide constant_;
  int& effort_;
  std::vector<Unknown> unknowns_;
  std::vector<Interval> reach_;  // What the unknowns from each position on can add up to.
};

}  // namespace

const Access* FindOverlap(const Ranges& ranges, ir::MemoryId only) {
  int effort = kIndependenceEffort;
  for (const Access& write : ranges.accesses) {
    if (!write.writes() || (only != kNo<ir::MemoryId> && write.memory() != only)) continue;
    const bool is_atomic = write.instruction->op == ir::Op::kAtomic;
    for (const Access& other : ranges.accesses) {
      if (other.memory() != write.memory() || (other.writes() && &other < &write)) continue;
      if (is_atomic && other.instruction->op == ir::Op::kAtomic) continue;
      if (other.span.high < write.span.low || write.span.high < other.span.low) continue;
      if (Collision(ranges.grid, write, other, effort).IsPossible()) return &write;
    }
  }
  return nullptr;
}

}  // namespace kernlift::analysis
