#include "translator/analysis/ranges.h"

#include <algorithm>
#include <utility>

namespace kernlift::analysis {
namespace {

using ir::Op;

// What the edges into a block, or the calls of a function, that can be taken have passed so far.
struct Arrivals {
  struct Argument {
    std::optional<Linear> form;  // Unset once two differ.
    Interval range;
  };

  uint32_t count = 0;
  ir::BlockId from = kNo<ir::BlockId>;
  std::vector<Argument> arguments;
};

// Visits the blocks of one function down its dominator tree, so that the constraints in force are those of
// the branches and checks that every path to a block has passed.
class Walk {
 public:
  Walk(const Survey& survey, ir::FunctionId id, Values& values, IdVector<ir::FunctionId, Arrivals>& calls,
       Ranges& ranges)
      : survey_(survey),
        id_(id),
        values_(values),
        structure_(values.structure()),
        constraints_(values.constraints()),
        calls_(calls),
        ranges_(ranges),
        arrivals_(structure_.function.blocks.size()),
        counters_(structure_.loops.all().size()) {
    arrivals_[ir::kEntryBlock] = calls[id];
  }

  void Run() {
    const size_t outermost = constraints_.Mark();
    std::vector<std::pair<ir::BlockId, size_t>> pending{{ir::kEntryBlock, outermost}};
    while (!pending.empty() && !values_.arithmetic().wanted_split()) {
      const auto [block, mark] = pending.back();
      pending.pop_back();
      constraints_.Rewind(mark);
      if (!Enter(block) || !RunInstructions(block)) continue;
      Leave(block);
      const std::vector<ir::BlockId>& below = structure_.cfg.Dominated(block);
      for (auto next = below.rbegin(); next != below.rend(); ++next) {
        pending.emplace_back(*next, constraints_.Mark());
      }
    }
    constraints_.Rewind(outermost);
    if (id_ != ir::kKernelFunction) return;
    ranges_.forms = std::move(values_.forms());
    ranges_.counters = std::move(counters_);
    FindCertainBlocks();
  }

 private:
  // In irreducible code, an edge can arrive after its target has been visited without being a loop's back
  // edge.
  bool HasLateArrival(ir::BlockId block) const {
    const ir::Cfg& cfg = structure_.cfg;
    const std::vector<ir::BlockId>& sources = cfg.Predecessors(block);
    return std::any_of(sources.begin(), sources.end(), [&](ir::BlockId from) {
      return cfg.PositionOf(from) > cfg.PositionOf(block) && !cfg.Dominates(block, from);
    });
  }

  bool Enter(ir::BlockId block) {
    const Arrivals& arrivals = arrivals_[block];
    const bool is_known = !HasLateArrival(block);
    if (is_known && arrivals.count == 0) return false;
    if (is_known && arrivals.count == 1 && block != ir::kEntryBlock &&
        arrivals.from == structure_.cfg.Dominator(block)) {
      const ir::Terminator& end = structure_.function.blocks[arrivals.from].terminator;
      if (end.exit == ir::Exit::kBranch && end.edges[0].target != end.edges[1].target &&
          !values_.Assume(end.operands[0], end.edges[0].target == block)) {
        return false;
      }
    }
    const std::vector<ir::ValueId>& parameters = structure_.function.blocks[block].parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!values_.IsWanted(parameters[i])) continue;
      const Interval whole = RangeOf(values_.TypeOf(parameters[i]));
      const auto [form, range] = is_known ? arrivals.arguments[i] : Arrivals::Argument{.range = whole};
      values_.forms()[parameters[i]] = form
                                           ? *form
                                           : values_.arithmetic().Unknown({std::max(range.low, whole.low),
                                                                           std::min(range.high, whole.high)});
    }
    const ir::LoopId loop = structure_.loops.Innermost(block);
    if (loop != kNo<ir::LoopId> && structure_.loops[loop].header == block) {
      counters_[loop] = EnterLoop(loop, values_);
    }
    if (ranges_.probe && id_ == ir::kKernelFunction && ranges_.probe->block == block)
      ranges_.probe->range = constraints_.Range(values_.FormOf(ranges_.probe->value));
    return true;
  }

  // False if no work item gets to the end of the block.
  bool RunInstructions(ir::BlockId block) {
    uint32_t check = survey_.first_check[id_][block];
    for (const ir::Instruction& instruction : structure_.function.blocks[block].instructions) {
      values_.Evaluate(instruction);
      if (ir::IsAccess(instruction.op)) {
        Record(instruction, block);
      } else if (instruction.op == Op::kCheck) {
        const bool may_fail = values_.Allows(instruction.operands[0], false);
        ranges_.proven[check++] = !may_fail;
        if (may_fail && !values_.Assume(instruction.operands[0], true)) return false;
      } else if (ir::IsComparison(instruction.op)) {
        if (id_ == ir::kKernelFunction && !ranges_.truths.empty()) Settle(instruction.result());
      } else if (instruction.op == Op::kRem) {
        if (id_ == ir::kKernelFunction && IsShort(instruction))
          ranges_.short_remainders.push_back(instruction.result());
      } else if (instruction.op == Op::kReserve) {
        const Wide length =
            std::min<Wide>(constraints_.Upper(values_.FormOf(instruction.operands[0])), INT32_MAX);
        Reservation& reservation = ranges_.reservations[instruction.As<ir::MemoryId>()];
        if (length > reservation.length) reservation = {static_cast<int64_t>(length), instruction.location};
      } else if (instruction.op == Op::kCall) {
        Arrive(calls_[instruction.As<ir::FunctionId>()], block, instruction.operands);
      }
    }
    return true;
  }

  bool IsShort(const ir::Instruction& remainder) {
    if (!values_.IsWanted(remainder.result())) return false;
    const Interval dividend = constraints_.Range(values_.FormOf(remainder.operands[0]));
    return dividend.low >= 0 &&
           dividend.high < 2 * constraints_.Range(values_.FormOf(remainder.operands[1])).low;
  }

  void Settle(ir::ValueId comparison) {
    if (!survey_.is_tracked[id_][comparison]) return;
    const bool may_hold = values_.Allows(comparison, true);
    if (may_hold != values_.Allows(comparison, false)) ranges_.truths[comparison] = may_hold;
  }

  void Record(const ir::Instruction& instruction, ir::BlockId block) {
    const auto memory = instruction.As<ir::MemoryId>();
    if (survey_.module.memories[memory].space != ir::Space::kGlobal) return;
    const Linear& index = values_.FormOf(instruction.operands[0]);
    Access access{&instruction, id_, block, index, constraints_.Range(index)};
    if (survey_.is_written[memory]) {
      for (const VariableId axis : IdRange<VariableId>(ranges_.grid.axes().size())) {
        access.axis_ranges.push_back(constraints_.Range(Linear::Of(axis)));
      }
      for (const Term& term : index.terms) {
        access.term_ranges.push_back(constraints_.Range(Linear::Of(term.variable)));
      }
    }
    ranges_.accesses.push_back(std::move(access));
  }

  void Leave(ir::BlockId block) {
    const ir::Terminator& end = structure_.function.blocks[block].terminator;
    if (end.exit == ir::Exit::kReturn) returns_.push_back(block);
    for (size_t i = 0; i < end.edges.size(); ++i) {
      const ir::Edge& edge = end.edges[i];
      if (structure_.cfg.PositionOf(edge.target) <= structure_.cfg.PositionOf(block)) continue;
      const size_t mark = constraints_.Mark();
      if (end.exit != ir::Exit::kBranch || values_.Assume(end.operands[0], i == 0)) {
        Arrive(arrivals_[edge.target], block, edge.arguments);
      }
      constraints_.Rewind(mark);
    }
  }

  void Arrive(Arrivals& arrivals, ir::BlockId from, const std::vector<ir::ValueId>& arguments) {
    arrivals.from = from;
    arrivals.arguments.resize(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!values_.IsWanted(arguments[i])) continue;
      const Linear& form = values_.FormOf(arguments[i]);
      Arrivals::Argument& argument = arrivals.arguments[i];
      if (arrivals.count == 0) {
        argument = {form, constraints_.Range(form)};
        continue;
      }
      if (argument.form != form) argument.form.reset();
      argument.range = Hull(argument.range, constraints_.Range(form));
    }
    ++arrivals.count;
  }

  // Those that dominate every return once the edges that are never taken are left out.
  void FindCertainBlocks() {
    IdVector<ir::BlockId, size_t> below(arrivals_.size());
    for (const ir::BlockId block : returns_) below[block] = 1;
    ranges_.is_certain.resize(arrivals_.size());
    const std::vector<ir::BlockId>& order = structure_.cfg.order();
    for (auto block = order.rbegin(); block != order.rend(); ++block) {
      ranges_.is_certain[*block] = !returns_.empty() && below[*block] == returns_.size();
      if (*block == ir::kEntryBlock) break;
      const bool has_one_way_in = arrivals_[*block].count == 1 && !HasLateArrival(*block);
      below[has_one_way_in ? arrivals_[*block].from : structure_.cfg.Dominator(*block)] += below[*block];
    }
  }

  const Survey& survey_;
  ir::FunctionId id_;
  Values& values_;
  const Structure& structure_;
  Constraints& constraints_;
  IdVector<ir::FunctionId, Arrivals>& calls_;
  Ranges& ranges_;
  IdVector<ir::BlockId, Arrivals> arrivals_;
  IdVector<ir::LoopId, Counter> counters_;
  std::vector<ir::BlockId> returns_;
};

Ranges NothingSeen(const Survey& survey, const Grid& grid) {
  // A check that the walk never reaches cannot fail.
  Ranges ranges{.grid = grid, .proven = std::vector<bool>(survey.checks.size(), true)};
  ranges.reservations.resize(survey.module.memories.size());
  return ranges;
}

void WalkAll(const Survey& survey, const LaunchFacts& facts, Constraints& constraints, Arithmetic& arithmetic,
             Ranges& ranges) {
  IdVector<ir::FunctionId, Arrivals> calls(survey.functions.size());
  calls[ir::kKernelFunction].count = 1;
  for (const ir::FunctionId function : survey.call_order) {
    Values values(survey, function, facts, ranges.grid, constraints, arithmetic);
    Walk(survey, function, values, calls, ranges).Run();
  }
}

// The range of an array's elements lets each row of a sparse matrix be as long as all of them together. That
// is true, but of no use as an estimate. So loops keep the bounds that `find` gives without such ranges.
template <typename Find>
void KeepBlindTrips(const LaunchFacts& facts, Ranges& ranges, const Find& find) {
  if (facts.element_ranges.empty() || ranges.counters.empty()) return;
  LaunchFacts blind_facts = facts;
  blind_facts.element_ranges.clear();
  const Ranges blind = find(blind_facts);
  for (const ir::LoopId loop : ranges.counters.ids()) {
    Counter& counter = ranges.counters[loop];
    if (!counter.most_trips || counter.trips) continue;
    counter.most_trips = std::max(*counter.most_trips, blind.counters[loop].most_trips.value_or(UINT32_MAX));
  }
}

}  // namespace

bool Ranges::CanFault() const { return std::find(proven.begin(), proven.end(), false) != proven.end(); }

Wide Ranges::StrideAlong(const Linear& index, VariableId variable) const {
  if (const Wide own = index.CoefficientOf(variable); own != 0 || IsRegular(index)) return Magnitude(own);
  bool runs_along_row = false;
  Wide width = INT64_MAX;
  for (const Term& term : index.terms) {
    const bool is_regular = IsRegular(Linear::Of(term.variable));
    runs_along_row |= is_regular && Magnitude(term.coefficient) == 1;
    if (!is_regular) width = std::min(width, Magnitude(term.coefficient));
  }
  return runs_along_row && width > 1 ? width : 0;
}

bool Ranges::IsRegular(const Linear& form) const {
  return std::ranges::all_of(form.terms, [&](const Term& term) {
    return grid.IsAxis(term.variable) || std::ranges::count(counters, term.variable, &Counter::variable) > 0;
  });
}

Ranges FindRanges(const Survey& survey, const LaunchFacts& facts) {
  Grid grid(facts, survey.observes_groups.has_value());
  while (true) {
    Ranges ranges = NothingSeen(survey, grid);
    Constraints constraints;
    Arithmetic arithmetic(grid, constraints, true);
    WalkAll(survey, facts, constraints, arithmetic, ranges);
    const std::optional<Arithmetic::Split>& split = arithmetic.wanted_split();
    if (!split) {
      KeepBlindTrips(facts, ranges, [&](const LaunchFacts& blind) { return FindRanges(survey, blind); });
      return ranges;
    }
    grid.Split(split->axis, split->radix);
  }
}

std::optional<Interval> FindRangeAt(const Survey& survey, const LaunchFacts& facts, const Grid& grid,
                                    ir::BlockId block, ir::ValueId value) {
  Ranges ranges = NothingSeen(survey, grid);
  const Ranges::Probe& probe = ranges.probe.emplace(Ranges::Probe{block, value});
  Constraints constraints;
  Arithmetic arithmetic(grid, constraints, false);
  WalkAll(survey, facts, constraints, arithmetic, ranges);
  return probe.range;
}

Ranges FindRangesWithin(const Survey& survey, const LaunchFacts& facts, const Grid& grid, const Box& box) {
  Ranges ranges = NothingSeen(survey, grid);
  ranges.truths.resize(survey.kernel().function.values.size());
  Constraints constraints;
  Arithmetic arithmetic(grid, constraints, false);
  for (const VariableId axis : IdRange<VariableId>(box.size())) {
    constraints.Assume(Linear::Of(axis) + -box[Index(axis)].low);
    constraints.Assume(Linear::Of(axis) * -1 + box[Index(axis)].high);
  }
  WalkAll(survey, facts, constraints, arithmetic, ranges);
  KeepBlindTrips(facts, ranges,
                 [&](const LaunchFacts& blind) { return FindRangesWithin(survey, blind, grid, box); });
  return ranges;
}

Span SpanOf(const Access& access, int64_t length) {
  return {static_cast<int64_t>(std::clamp<Wide>(access.span.low, 0, length)),
          static_cast<int64_t>(std::clamp<Wide>(access.span.high + 1, 0, length))};
}

}  // namespace kernlift::analysis
