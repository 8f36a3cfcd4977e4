#include "native/runtime/memory/transfer.h"

#include <cstring>
#include <vector>

#include "native/runtime/base/statistics.h"
#include "native/runtime/base/workers.h"
#include "native/runtime/memory/int_range.h"

namespace kernlift::runtime {

void Transfer::Send(Span span, std::byte* to) {
  host->Read(span, to);
  sent += LengthOf(span);
  Count(Statistic::kBytesToDevice, host->BytesOf(LengthOf(span)));
  // Another thread may change the host's elements, but not these.
  if (range) range = range->With(ScanInts(to, LengthOf(span)));
  if (!twin) return;
  const Span kept = Meet(span, use->written);
  if (kept.empty()) return;
  ParallelCopy(twin->storage.get() + host->BytesOf(kept.begin - use->written.begin),
               to + host->BytesOf(kept.begin - span.begin), host->BytesOf(LengthOf(kept)));
}

void Transfer::Deliver(Span span, const std::byte* results) {
  using Merge = Placement::Merge;
  if (placement.merge == Merge::kAtomic) {
    DeliverAtomically(VersionsOf(span, results));
  } else if (placement.merge == Merge::kWhole ||
             (placement.merge == Merge::kWholeUnlessFault && !has_faulted())) {
    is_touched = true;
    host->Write(span, results);
  } else {
    is_touched = true;
    host->WriteChanges(VersionsOf(span, results));
  }
  delivered += LengthOf(span);
  Count(Statistic::kBytesFromDevice, host->BytesOf(LengthOf(span)));
}

void Transfer::Verify(Span span, const std::byte* results) const {
  const Versions versions = VersionsOf(span, results);
  std::vector<std::byte> current(host->BytesOf(LengthOf(span)));
  host->Read(span, current.data());
  for (Span run = NextChangedRun(versions, span.begin); !run.empty();
       run = NextChangedRun(versions, run.end)) {
    if (std::memcmp(&current[versions.OffsetOf(run.begin)], versions.Part(run).twin,
                    host->BytesOf(LengthOf(run))) != 0)
      throw AtomicConflict{name};
  }
}

Versions Transfer::VersionsOf(Span span, const std::byte* results) const {
  return {span, host->BytesOf(1), twin->storage.get() + host->BytesOf(span.begin - use->written.begin),
          results};
}

void Transfer::DeliverAtomically(const Versions& versions) {
  // The list of changes takes six times the room of the elements.
  constexpr int64_t kAtOnce = 1 << 14;
  for (const auto& [span, combiner] : use->atomics) {
    for (Span rest = Meet(span, versions.span); !rest.empty(); rest.begin += kAtOnce) {
      const std::vector<Change> changes =
          ListChanges(versions.Part(Meet(rest, {rest.begin, rest.begin + kAtOnce})));
      const size_t applied = changes.empty() ? 0 : host->Update(combiner, changes);
      is_touched |= applied > 0;
      if (applied < changes.size()) throw AtomicConflict{name};
    }
  }
}

}  // namespace kernlift::runtime
