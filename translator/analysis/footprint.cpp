#include "translator/analysis/footprint.h"

#include <algorithm>

namespace kernlift::analysis {
namespace {

void Include(Span& span, const Interval& touched, int64_t length) {
  const Span added{static_cast<int64_t>(std::clamp<Wide>(touched.low, 0, length)),
                   static_cast<int64_t>(std::clamp<Wide>(touched.high + 1, 0, length))};
  if (added.empty()) return;
  span = span.empty() ? added : Span{std::min(span.begin, added.begin), std::max(span.end, added.end)};
}

// Whether the store happens for every combination of its index's variables.
bool SweepsItsAxes(const Access& access, const Ranges& ranges) {
  if (access.instruction->op != ir::Op::kStore || access.function != ir::kKernelFunction ||
      !ranges.is_certain[access.block]) {
    return false;
  }
  const Grid& grid = ranges.grid;
  return std::all_of(access.index.terms.begin(), access.index.terms.end(), [&](const Term& term) {
    return grid.IsAxis(term.variable) && !grid.IsRagged(grid.axes()[Index(term.variable)].dimension);
  });
}

// What `index` writes together with those of `stores` that follow it directly, if that has no gaps.
std::optional<Interval> Covered(const Linear& index, const std::vector<Linear>& stores, const Grid& grid) {
  Wide width = 1;
  while (std::find(stores.begin(), stores.end(), index + width) != stores.end()) ++width;
  std::vector<Term> terms = index.terms;
  std::sort(terms.begin(), terms.end(), [](const Term& left, const Term& right) {
    return Magnitude(left.coefficient) < Magnitude(right.coefficient);
  });
  Wide low = index.constant;
  for (const Term& term : terms) {
    if (Magnitude(term.coefficient) > width) return std::nullopt;
    const Wide reach = term.coefficient * (grid.axes()[Index(term.variable)].extent - 1);
    low += std::min<Wide>(reach, 0);
    width += Magnitude(reach);
  }
  return Interval{low, low + width - 1};
}

bool Fills(const std::vector<Linear>& stores, const Span& span, const Grid& grid) {
  constexpr size_t kMaxStores = 64;
  if (stores.size() > kMaxStores) return false;
  std::vector<Interval> parts;
  for (const Linear& index : stores) {
    if (const std::optional<Interval> part = Covered(index, stores, grid)) parts.push_back(*part);
  }
  std::sort(parts.begin(), parts.end(),
            [](const Interval& left, const Interval& right) { return left.low < right.low; });
  Wide end = span.begin;
  for (const Interval& part : parts) {
    if (part.low <= end) end = std::max(end, part.high + 1);
  }
  return end >= span.end;
}

}  // namespace

std::vector<BufferUse> FindFootprint(const Ranges& ranges, const std::vector<int64_t>& buffer_lengths) {
  std::vector<BufferUse> uses(buffer_lengths.size());
  std::vector<std::vector<Linear>> sweeps(uses.size());
  for (const Access& access : ranges.accesses) {
    const size_t buffer = Index(access.memory());
    if (access.reads()) Include(uses.at(buffer).read, access.span, buffer_lengths[buffer]);
    if (access.writes()) Include(uses.at(buffer).written, access.span, buffer_lengths[buffer]);
    if (SweepsItsAxes(access, ranges)) sweeps[buffer].push_back(access.index);
  }
  if (ranges.CanFault()) return uses;
  for (size_t buffer = 0; buffer < uses.size(); ++buffer) {
    BufferUse& use = uses[buffer];
    use.written_in_full = !use.written.empty() && Fills(sweeps[buffer], use.written, ranges.grid);
  }
  return uses;
}

}  // namespace kernlift::analysis
