#include "translator/partition/windows.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/footprint.h"
#include "translator/analysis/ranges.h"
#include "translator/schedule/base/groups.h"

namespace kernlift::partition {

SliceProbe::SliceProbe(std::shared_ptr<const Program> program, int dimension, LaunchFacts facts)
    : program_(std::move(program)),
      dimension_(dimension),
      facts_(std::move(facts)),
      accesses_(GlobalAccesses(module())) {
  for (size_t i = 0; i < accesses_.size(); ++i) numbers_[accesses_[i]] = i;
}

const ir::Module& SliceProbe::module() const { return program_->survey()->module; }

Reach SliceProbe::ReachOf(int32_t origin, int32_t extent) const {
  LaunchFacts facts = facts_;
  facts.global.at(dimension_) = extent;
  for (const uint64_t scalar : SliceRewrite{dimension_}.ScalarsFor(origin, facts_))
    facts.scalars.push_back(scalar);
  Reach reach(accesses_.size());
  const analysis::Ranges ranges = analysis::FindRanges(*program_->survey(), facts);
  for (const analysis::Access& access : ranges.accesses) {
    Span& span = reach[numbers_.at(access.instruction)];
    span = Hull(span, analysis::SpanOf(access, facts.buffer_lengths.at(Index(access.memory()))));
  }
  return reach;
}

Window SliceProbe::WindowOf(size_t buffer, Coverage coverage, const Reach& reach) const {
  Window spans;
  for (size_t i = 0; i < reach.size(); ++i) {
    if (accesses_[i]->As<size_t>() == buffer && !reach[i].empty()) spans.push_back(reach[i]);
  }
  std::ranges::sort(spans, {}, &Span::begin);
  Window window;
  for (const Span span : spans) {
    if (!window.empty() && (coverage == Coverage::kSpan || span.begin <= window.back().end)) {
      window.back() = Hull(window.back(), span);
    } else {
      window.push_back(span);
    }
  }
  return window;
}

SliceRewrite SliceProbe::RewriteFor(const std::vector<Coverage>& coverages) const {
  SliceRewrite rewrite{dimension_};
  std::vector<int32_t> shift_of_buffer(coverages.size(), SliceRewrite::kUnshifted);
  int32_t shifts = 0;
  for (const ir::Instruction* access : accesses_) {
    const Coverage coverage = coverages.at(access->As<size_t>());
    int32_t& shift = shift_of_buffer[access->As<size_t>()];
    if (coverage == Coverage::kPieces ||
        (coverage != Coverage::kWhole && shift == SliceRewrite::kUnshifted)) {
      shift = shifts++;
    }
    rewrite.shift_of_access.push_back(shift);
  }
  if (shifts == 0) rewrite.shift_of_access.clear();
  return rewrite;
}

std::vector<uint64_t> SliceProbe::ScalarsFor(const RangeSlice& slice, const Reach& reach,
                                             const SliceRewrite& rewrite) const {
  std::vector<uint64_t> scalars = rewrite.ScalarsFor(slice.origin, facts_);
  const size_t first_shift = scalars.size() - rewrite.ShiftCount();
  for (size_t i = 0; i < rewrite.shift_of_access.size(); ++i) {
    if (rewrite.shift_of_access[i] == SliceRewrite::kUnshifted || reach[i].empty()) continue;
    int64_t start = 0;
    for (const Span span : slice.windows.at(accesses_[i]->As<size_t>())) {
      if (span.begin < reach[i].end && reach[i].begin < span.end) {
        scalars.at(first_shift + rewrite.shift_of_access[i]) = static_cast<uint64_t>(start - span.begin);
      }
      start += LengthOf(span);
    }
  }
  return scalars;
}

bool WindowsOverlap(const std::vector<RangeSlice>& slices, size_t buffer) {
  Window all;
  for (const RangeSlice& slice : slices)
    all.insert(all.end(), slice.windows[buffer].begin(), slice.windows[buffer].end());
  std::ranges::sort(all, {}, &Span::begin);
  return std::ranges::adjacent_find(all, [](Span one, Span next) { return next.begin < one.end; }) !=
         all.end();
}

}  // namespace kernlift::partition
