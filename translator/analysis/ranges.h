#pragma once

#include <vector>

#include "translator/analysis/induction.h"

namespace kernlift::analysis {

/// A load, store or atomic on global memory that the launch may reach.
struct Access {
  const ir::Instruction* instruction = nullptr;
  ir::FunctionId function{};
  ir::BlockId block{};
  Linear index;
  Interval span;  ///< The values that `index` can have here.
  /// Only where the kernel writes the memory: the values that each axis, and the variable of each term, can
  /// have here.
  std::vector<Interval> axis_ranges;
  std::vector<Interval> term_ranges;

  ir::MemoryId memory() const { return instruction->As<ir::MemoryId>(); }
  bool reads() const { return instruction->op != ir::Op::kStore; }
  bool writes() const { return instruction->op != ir::Op::kLoad; }
};

/// The elements that an access may touch in a buffer of this length.
Span SpanOf(const Access& access, int64_t length);

/// The most that a launch asks of one local or private memory.
struct Reservation {
  int64_t length = 0;
  ir::LocationId location = kNo<ir::LocationId>;
};

/// What is certain of one launch.
struct Ranges {
  bool CanFault() const;
  /// Whether the form follows from the ids and the loops' counters alone.
  bool IsRegular(const Linear& form) const;

  /// About how many elements lie between the accesses of neighbours along a variable. Where data picks a row,
  /// as in `table[row[i] * width + j]`, neighbours that do not move along the row are taken to pick others.
  Wide StrideAlong(const Linear& index, VariableId variable) const;

  Grid grid;
  /// For each of the survey's checks, whether it can never fail. This may rest on the checks before it.
  std::vector<bool> proven;
  std::vector<Access> accesses;
  IdVector<ir::MemoryId, Reservation> reservations;

  // Of the kernel function alone.
  Forms forms;
  IdVector<ir::LoopId, Counter> counters;
  /// Whether every work item that ends without a fault has run the block.
  IdVector<ir::BlockId, bool> is_certain;
  /// The integer remainders whose dividends are never negative, and below twice their divisors.
  std::vector<ir::ValueId> short_remainders;
  /// Only from `FindRangesWithin`: the comparisons that always, or never, hold.
  IdVector<ir::ValueId, std::optional<bool>> truths;
  /// Only for `FindRangeAt`.
  struct Probe {
    ir::BlockId block{};
    ir::ValueId value{};
    std::optional<Interval> range;
  };
  std::optional<Probe> probe;
};

/// Interprets a kernel over all work items of a launch at once, with each integer as a linear form.
/// If the kernel observes its groups, `facts.local` is the size that they will have.
Ranges FindRanges(const Survey& survey, const LaunchFacts& facts);

/// The values that a tracked integer has on entering a block of the kernel function; nothing if no work item
/// does. `grid` is the one that `FindRanges` gave.
std::optional<Interval> FindRangeAt(const Survey& survey, const LaunchFacts& facts, const Grid& grid,
                                    ir::BlockId block, ir::ValueId value);

/// Part of a launch: an interval for each axis of its grid.
using Box = std::vector<Interval>;

/// The same for the work items in a box of the launch's `grid`, which stays as it is.
Ranges FindRangesWithin(const Survey& survey, const LaunchFacts& facts, const Grid& grid, const Box& box);

}  // namespace kernlift::analysis
