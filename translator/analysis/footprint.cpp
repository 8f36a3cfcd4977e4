#include "translator/analysis/footprint.h"

#include <algorithm>
#include <optional>

#include "translator/analysis/atomic_use.h"
#include "translator/types/printing.h"

namespace kernlift::analysis {
namespace {

/// An access that is made for every combination of its index's variables. Each runs from 0 up to its extent.
struct Sweep {
  Linear index;
  std::vector<Wide> extents;  ///< One for each term.
};

/// Whether every item that enters the loop and does not fault leaves it by the test that counts it.
bool RunsToItsEnd(const Structure& kernel, ir::LoopId loop, const Counter& counter) {
  const auto stays = [&](const ir::Edge& edge) {
    return kernel.loops.Contains(loop, edge.target) ||
           kernel.function.blocks[edge.target].terminator.exit == ir::Exit::kUnreachable;
  };
  return counter.trips && std::ranges::all_of(kernel.loops[loop].blocks, [&](ir::BlockId block) {
           return block == counter.test ||
                  std::ranges::all_of(kernel.function.blocks[block].terminator.edges, stays);
         });
}

/// The variables whose every value the block certainly sees, each with its extent as the coefficient: the
/// axes of the range, and the counters of the loops around the block. Nothing if an item may miss the block.
std::optional<std::vector<Term>> SweptBy(ir::BlockId block, const Structure& kernel, const Ranges& ranges) {
  std::vector<Term> swept;
  bool is_reached = ranges.is_certain[block];
  for (ir::LoopId loop = kernel.loops.Innermost(block); loop != kNo<ir::LoopId>;) {
    const Counter& counter = ranges.counters[loop];
    if (!RunsToItsEnd(kernel, loop, counter) || !kernel.RunsEveryIteration(loop, block)) break;
    const int64_t runs = *counter.trips + (kernel.cfg.Dominates(block, counter.test) ? 1 : 0);
    if (runs == 0) return std::nullopt;
    swept.push_back({counter.variable, runs});
    block = kernel.loops[loop].header;
    is_reached = ranges.is_certain[block];
    loop = kernel.loops[loop].parent;
  }
  if (!is_reached) return std::nullopt;
  // A cancel may come after any pass, so the passes are not swept.
  for (const VariableId id : IdRange<VariableId>(ranges.grid.axes().size())) {
    const Axis& axis = ranges.grid.axes()[Index(id)];
    if (!axis.IsPass() && !ranges.grid.IsRagged(axis.dimension)) swept.push_back({id, axis.extent});
  }
  return swept;
}

std::optional<Sweep> SweepOf(const Access& access, const Survey& survey, const Ranges& ranges) {
  if (access.function != ir::kKernelFunction) return std::nullopt;
  const std::optional<std::vector<Term>> swept = SweptBy(access.block, survey.kernel(), ranges);
  if (!swept) return std::nullopt;
  Sweep sweep{access.index};
  for (const Term& term : access.index.terms) {
    const auto found = std::ranges::find(*swept, term.variable, &Term::variable);
    if (found == swept->end()) return std::nullopt;
    sweep.extents.push_back(found->coefficient);
  }
  return sweep;
}

/// What `sweep` reaches together with those of `sweeps` that follow it directly, if that has no gaps.
std::optional<Interval> Covered(const Sweep& sweep, const std::vector<Sweep>& sweeps) {
  Wide width = 1;
  const auto follows = [&](const Sweep& other) {
    return other.index == sweep.index + width && other.extents == sweep.extents;
  };
  while (std::ranges::any_of(sweeps, follows)) ++width;
  std::vector<std::pair<Wide, Wide>> steps;  // The length of each, and how far all of them lead.
  for (size_t i = 0; i < sweep.extents.size(); ++i) {
    const Wide coefficient = sweep.index.terms[i].coefficient;
    if (sweep.extents[i] > 1)
      steps.emplace_back(Magnitude(coefficient), coefficient * (sweep.extents[i] - 1));
  }
  std::ranges::sort(steps);
  Wide low = sweep.index.constant;
  for (const auto& [step, reach] : steps) {
    if (step > width) return std::nullopt;
    low += std::min<Wide>(reach, 0);
    width += Magnitude(reach);
  }
  return Interval{low, low + width - 1};
}

bool Fills(const std::vector<Sweep>& sweeps, const Span& span) {
  constexpr size_t kMaxStores = 64;
  if (span.empty() || sweeps.size() > kMaxStores) return false;
  std::vector<Interval> parts;
  for (const Sweep& sweep : sweeps) {
    if (const std::optional<Interval> part = Covered(sweep, sweeps)) parts.push_back(*part);
  }
  std::ranges::sort(parts, {}, &Interval::low);
  Wide end = span.begin;
  for (const Interval& part : parts) {
    if (part.low <= end) end = std::max(end, part.high + 1);
  }
  return end >= span.end;
}

/// The longest run of the span that the sweeps reach without a gap.
Span LongestCovered(const std::vector<Sweep>& sweeps, const Span& span) {
  Span longest;
  for (const Sweep& sweep : sweeps) {
    const std::optional<Interval> part = Covered(sweep, sweeps);
    if (!part || part->low < span.begin || part->high >= span.end) continue;
    const Span run{static_cast<int64_t>(part->low), static_cast<int64_t>(part->high + 1)};
    if (LengthOf(run) > LengthOf(longest)) longest = run;
  }
  return longest;
}

}  // namespace

std::vector<BufferUse> FindFootprint(const Survey& survey, const Ranges& ranges,
                                     const std::vector<int64_t>& buffer_lengths) {
  std::vector<BufferUse> uses(buffer_lengths.size());
  constexpr size_t kMaxLoads = 8;
  std::vector<std::vector<Sweep>> stores(uses.size());
  std::vector<std::vector<Sweep>> loads(uses.size());
  for (const Access& access : ranges.accesses) {
    const size_t buffer = Index(access.memory());
    const Span span = SpanOf(access, buffer_lengths.at(buffer));
    if (span.empty()) continue;
    if (access.reads()) uses[buffer].read = Hull(uses[buffer].read, span);
    if (access.writes()) uses[buffer].written = Hull(uses[buffer].written, span);
    const bool is_store = access.instruction->op == ir::Op::kStore;
    // A load that follows a store may read only what the launch has stored.
    const bool is_early_load = uses[buffer].written.empty() && loads[buffer].size() < kMaxLoads;
    if (std::optional<Sweep> sweep =
            is_store || is_early_load ? SweepOf(access, survey, ranges) : std::nullopt)
      (is_store ? stores : loads)[buffer].push_back(*std::move(sweep));
  }
  const BufferUse::Fill fill = ranges.CanFault() ? BufferUse::Fill::kUnlessFault : BufferUse::Fill::kSure;
  for (size_t buffer = 0; buffer < uses.size(); ++buffer) {
    if (survey.module.memories[static_cast<ir::MemoryId>(buffer)].is_log && !uses[buffer].written.empty()) {
      uses[buffer] = {.read = {0, PrintLog::kRecords},
                      .written = {0, buffer_lengths[buffer]},
                      .fill = BufferUse::Fill::kSure};
      continue;
    }
    if (Fills(stores[buffer], uses[buffer].written)) uses[buffer].fill = fill;
    uses[buffer].surely_read = LongestCovered(loads[buffer], uses[buffer].read);
    if (survey.uses_atomics) FindAtomicUse(survey, ranges, static_cast<ir::MemoryId>(buffer), uses[buffer]);
  }
  return uses;
}

}  // namespace kernlift::analysis
