#include "native/runtime/resident/resident_array.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "native/runtime/base/codes.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

ResidentArray::ResidentArray(const HostBuffer& array, bool scratch)
    : host(array.Retain()),
      keys(array.Keys()),
      is_scratch(scratch),
      residency_(scratch ? Residency::Kind::kScratch : Residency::Kind::kShared) {}

Residency& ResidentArray::Provide(HostBuffer& array) {
  Residency::Copy* copy = residency_.only_copy();
  if (is_scratch || (copy != nullptr && !copy->is_stale)) return residency_;
  // A failed launch leaves a stale copy too, and earlier ones may have missed a change.
  if (copy != nullptr) Inspect(*copy);
  try {
    fingerprint_.Take(array, {0, array.length()});
  } catch (const cl::Error&) {  // NOLINT(bugprone-empty-catch): the upload fails alike, and is reported.
  }
  return residency_;
}

bool ResidentArray::SampleHasChanged(HostBuffer& array, const BufferUse& use) {
  const Residency::Copy* copy = residency_.only_copy();
  if (is_scratch || copy == nullptr || copy->is_stale) return false;
  return fingerprint_.SampleHasChanged(array, use.surely_read);
}

bool ResidentArray::IsSampleDue(uint64_t stretch) {
  constexpr uint32_t kFirst = 4;
  constexpr uint32_t kPeriod = 16;
  if (std::exchange(sampled_in_, stretch) == stretch) return false;
  if (is_used_by_java_) return true;
  ++stretches_;
  return stretches_ <= kFirst || stretches_ % kPeriod == 0;
}

bool ResidentArray::NoteMissedChange() {
  name_ = residency_.only_copy()->name;
  return std::exchange(harm_, std::max(harm_, Harm::kMissedByLaunch)) == Harm::kNone;
}

void ResidentArray::NoteUse(HostBuffer& array) {
  Residency::Copy* copy = residency_.only_copy();
  if (is_scratch || copy == nullptr) return;
  for (const Span span : std::exchange(copy->newly_filled, {})) fingerprint_.Take(array, span);
  const std::function<bool(Span)> is_needed = [copy](Span block) {
    return (copy->unfetched.Meets(block) && !copy->unfetched.Contains(block)) ||
           (!Meet(copy->used, block).empty() && !Covers(copy->used, block));
  };
  fingerprint_.Focus(array, copy->used, is_needed);
  fingerprint_.Focus(array, copy->last_written, is_needed);
  fingerprint_.Narrow(array, is_needed);
}

const std::string* ResidentArray::Unfetched() {
  const Residency::Copy* copy = residency_.only_copy();
  return copy != nullptr && !copy->unfetched.empty() ? &copy->name : nullptr;
}

void ResidentArray::Fetch(Outcome& outcome) {
  if (Unfetched() == nullptr) return;
  Residency::Copy& copy = *residency_.only_copy();
  const SpanSet fetched = copy.unfetched;
  Inspect(copy);
  residency_.FetchResults(outcome);
  if (is_scratch) return;
  for (const Span span : fetched.spans()) fingerprint_.Take(*host, span);
}

void ResidentArray::BringHome(Outcome& outcome) {
  if (Residency::Copy* copy = residency_.only_copy()) Inspect(*copy);
  residency_.BringHome(outcome);
}

void ResidentArray::Send(const HostBuffer& array) {
  residency_.Put(array);
  ExpectChange();
  if (Residency::Copy* copy = residency_.only_copy()) copy->used = {};
  is_unsent_ = false;
  loss = {};
  is_loss_unclaimed = false;
}

void ResidentArray::MakeWayForPart() { residency_.BringHome(loss); }

void ResidentArray::Close(Outcome& outcome) {
  // Only a block that was dropped can end on another thread than a confined arena's.
  if (Unfetched() != nullptr && host->BarredNow() == Barred::kWrongThread) {
    outcome.status = Status::kLost;
    outcome.lost_arrays.push_back(*Unfetched());
    outcome.diagnostics.push_back(
        {.code = codes::kNotFetched,
         .stage = Stage::kTransfer,
         .cause = Format("the block of {} was dropped unclosed, and only the thread that owns its confined "
                         "arena could have fetched its results",
                         *Unfetched()),
         .remedy =
             "Close the Resident block on that thread, as try (var kept = Resident.of(segment)) does."});
  }
  if (Unfetched() != nullptr && host->BarredNow() == Barred::kClosed) {
    outcome.diagnostics.push_back(
        {.code = codes::kNotFetched,
         .stage = Stage::kTransfer,
         .cause = Format("the arena of {} was closed before its results had been fetched", *Unfetched()),
         .remedy = "Close the Resident block before the arena, or first fetch or discard the results."});
  }
  BringHome(outcome);
  if (!is_unsent_ && harm_ == Harm::kNone) return;
  outcome.diagnostics.push_back(
      {.code = codes::kNotSent,
       .stage = Stage::kTransfer,
       .cause = Format("Java changed {} while it was resident, {}", name_, DescribeChange()),
       .remedy = "Inside the block, fetch an array before you change what a launch wrote, and send it after "
                 "every change: kept.send(array). The block lasts until you close it."});
}

void ResidentArray::Rescue(Outcome& outcome) {
  if (Unfetched() == nullptr || !CanInspect()) return;
  Residency::Copy& copy = *residency_.only_copy();
  const SpanSet results = copy.unfetched;
  // Java may be storing meanwhile, so each block is compared only when its results are at hand.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it first.
  const auto contents = std::make_unique_for_overwrite<std::byte[]>(host->BytesOf(host->length()));
  MemoryView view(contents.get(), host->BytesOf(1), static_cast<size_t>(host->length()));
  residency_.FetchResultsInto(view, outcome);
  const bool have_arrived = std::exchange(copy.unfetched, {}).empty();
  copy.used = Hull(copy.used, results.hull());
  Inspect(copy);
  for (const Span span : results.spans()) {
    if (have_arrived && !fingerprint_.StoreWhereUnchanged(*host, span, contents.get())) {
      name_ = copy.name;
      harm_ = Harm::kResultsDropped;
    }
  }
  residency_.BringHome(outcome);
}

void ResidentArray::Abandon(Outcome& outcome) {
  Rescue(outcome);
  Close(outcome);
  if (outcome.status == Status::kLost || harm_ != Harm::kNone) loss = outcome;
  if (loss.status != Status::kLost && harm_ != Harm::kNone) {
    loss.status = Status::kLost;
    loss.lost_arrays = {name_};
  }
  is_loss_unclaimed = loss.status == Status::kLost;
  is_unsent_ = false;
  harm_ = Harm::kNone;
}

const char* ResidentArray::DescribeChange() const {
  if (harm_ == Harm::kResultsDropped)
    return "and its block was dropped unclosed, so the results within 4 KB of each change were left out";
  if (harm_ == Harm::kOverwritten) return "and results that had not been fetched have replaced the change";
  return is_unsent_ ? "and never sent it, so launches may have used its old contents"
                    : "and a launch that came before any send used its old contents";
}

void ResidentArray::Inspect(Residency::Copy& copy) {
  const Span used = std::exchange(copy.used, {});
  if ((used.empty() && copy.unfetched.empty()) || !CanInspect()) return;
  const auto inspect = [&](Span span) {
    for (const Span change : fingerprint_.FindChanges(*host, span)) {
      name_ = copy.name;
      if (copy.unfetched.Contains(change)) {
        harm_ = std::max(harm_, Harm::kOverwritten);
      } else {
        is_unsent_ = true;
      }
    }
  };
  std::ranges::for_each(copy.unfetched.spans(), inspect);
  std::ranges::for_each(copy.unfetched.GapsIn(used), inspect);
}

}  // namespace kernlift::runtime
