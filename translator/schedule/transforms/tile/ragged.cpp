#include "translator/schedule/transforms/tile/ragged.h"

#include <algorithm>

namespace kernlift::schedule {
namespace {

using analysis::Linear;

constexpr analysis::Interval kSharedCounts{-(1 << 28), 1 << 28};

// The start that makes an induction such as `j = i + 1 + counter` the same for all items.
std::optional<Linear> BeginFor(const Linear& induction, analysis::VariableId counter,
                               const analysis::Grid& grid) {
  const analysis::Wide step = induction.CoefficientOf(counter);
  Linear begin;
  for (const analysis::Term& term : induction.terms) {
    if (term.variable == counter) continue;
    if (step == 0 || !grid.IsAxis(term.variable) || term.coefficient % step != 0) return std::nullopt;
    begin.terms.push_back({term.variable, term.coefficient / step});
  }
  return begin;
}

}  // namespace

std::optional<LinearIterations> FindIterations(const analysis::Structure& kernel,
                                               const analysis::Ranges& ranges, ir::LoopId loop) {
  const analysis::Counter& counter = ranges.counters[loop];
  if (!counter.count || !ranges.grid.RangeOf(*counter.count)) return std::nullopt;
  std::vector<LinearIterations> choices{{{}, *counter.count}};
  for (const ir::ValueId parameter : kernel.function.blocks[kernel.loops[loop].header].parameters) {
    const std::optional<Linear>& form = ranges.forms[parameter];
    if (const auto begin = form ? BeginFor(*form, counter.variable, ranges.grid) : std::nullopt)
      choices.push_back({*begin, *begin + *counter.count});
  }
  std::erase_if(choices, [&](const LinearIterations& choice) {
    return !kSharedCounts.Contains(
        Hull(*ranges.grid.RangeOf(choice.begin), *ranges.grid.RangeOf(choice.end)));
  });
  if (choices.empty()) return std::nullopt;
  return std::ranges::min(choices, {}, [&](const LinearIterations& choice) {
    size_t terms = 0;
    for (const analysis::Access& access : ranges.accesses)
      terms += choice.Rebase(access.index, counter.variable).terms.size();
    return terms;
  });
}

}  // namespace kernlift::schedule
