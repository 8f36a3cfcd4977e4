#include "translator/analysis/footprint.h"

#include <algorithm>

namespace kernlift::analysis {
namespace {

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

Span SpanOf(const Access& access, int64_t length) {
  return {static_cast<int64_t>(std::clamp<Wide>(access.span.low, 0, length)),
          static_cast<int64_t>(std::clamp<Wide>(access.span.high + 1, 0, length))};
}

std::vector<BufferUse> FindFootprint(const Ranges& ranges, const std::vector<int64_t>& buffer_lengths) {
  std::vector<BufferUse> uses(buffer_lengths.size());
  std::vector<std::vector<Linear>> sweeps(uses.size());
  for (const Access& access : ranges.accesses) {
    const size_t buffer = Index(access.memory());
    const Span span = SpanOf(access, buffer_lengths.at(buffer));
    if (span.empty()) continue;
    if (access.reads()) uses[buffer].read = Hull(uses[buffer].read, span);
    if (access.writes()) uses[buffer].written = Hull(uses[buffer].written, span);
    if (SweepsItsAxes(access, ranges)) sweeps[buffer].push_back(access.index);
  }
  // A fault, or a cancel between passes, stops items short of their stores.
  if (ranges.CanFault() || ranges.grid.SizeOf(Axis::kPass) > 1) return uses;
  for (size_t buffer = 0; buffer < uses.size(); ++buffer) {
    BufferUse& use = uses[buffer];
    use.written_in_full = !use.written.empty() && Fills(sweeps[buffer], use.written, ranges.grid);
  }
  return uses;
}

}  // namespace kernlift::analysis
