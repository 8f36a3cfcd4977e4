#include "native/runtime/launch/element_ranges.h"

#include <optional>

#include "native/runtime/launch/resident_arrays.h"
#include "translator/analysis/index_arrays.h"

namespace kernlift::runtime {
namespace {

template <typename RangeOf>
void SetElementRanges(const Program& program, Request& request, const RangeOf& range_of) {
  request.facts.element_ranges.clear();
  if (program.index_arrays().empty()) return;
  // Proofs decide how a sum may be reordered, which may not rest on where the arrays are.
  if (!request.options.prove_checks || program.Effective(request.options).reorder) return;
  for (const IndexArray& array : program.index_arrays()) {
    try {
      if (const std::optional<IntRange> range = range_of(array.buffer))
        request.facts.element_ranges.push_back(
            {array.buffer, analysis::Coarsen(*range, array, request.facts)});
    } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch): the upload fails alike, and is reported.
    }
  }
}

}  // namespace

void ExpectElementRanges(const Program& program, Request& request) {
  SetElementRanges(program, request, [&](size_t buffer) {
    Residency* keeper = request.KeeperOf(buffer);
    return keeper != nullptr ? keeper->ExpectedRangeOf(*request.buffers[buffer]) : std::nullopt;
  });
}

void SupposeElementRanges(const Program& program, Request& request, bool is_explicit) {
  SetElementRanges(program, request, [&](size_t buffer) {
    HostBuffer& array = *request.buffers[buffer];
    const bool stays = is_explicit && array.IsOneArray() && !program.binding().buffers[buffer].is_volatile;
    return ExpectedRangeOfResident(array, stays);
  });
}

void ConfirmElementRanges(const Request& request) {
  for (const auto& [buffer, planned] : request.facts.element_ranges) {
    const Residency::Copy* copy = request.KeeperOf(buffer)->CopyOf(*request.buffers[buffer]);
    if (copy == nullptr || !copy->range || planned.With(*copy->range) != planned) throw RangeUnconfirmed();
  }
}

}  // namespace kernlift::runtime
