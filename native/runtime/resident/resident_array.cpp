#include "native/runtime/resident/resident_array.h"

#include <ranges>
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

void ResidentArray::NoteUse(HostBuffer& array) {
  Residency::Copy* copy = residency_.only_copy();
  if (is_scratch || copy == nullptr) return;
  fingerprint_.Focus(array, copy->used, copy->unfetched.hull());
  for (const Span span : std::exchange(copy->newly_filled, {})) {
    // These are of launches that a batch has taken back.
    for (auto old = filled_.upper_bound(span.begin);
         old != filled_.end() && old->second.first.begin < span.end;)
      old = filled_.erase(old);
    filled_[span.end] = {span, HashOfSpan(array, span)};
  }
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
  if (Residency::Copy* copy = residency_.only_copy()) copy->used = {};
  filled_.clear();
  is_unsent_ = false;
  loss = {};
}

void ResidentArray::MakeWayForPart() {
  filled_.clear();
  residency_.BringHome(loss);
}

void ResidentArray::Close(Outcome& outcome) {
  // Only a block that was dropped can end on another thread than a confined arena's.
  if (Unfetched() != nullptr && host->BarredNow() == Barred::kWrongThread) {
    outcome.status = Status::kLost;
    outcome.lost_arrays.push_back(*Unfetched());
  }
  if (Unfetched() != nullptr && host->BarredNow() == Barred::kClosed) {
    outcome.diagnostics.push_back(
        {.code = codes::kNotFetched,
         .stage = Stage::kTransfer,
         .cause = Format("the arena of {} was closed before its results had been fetched", *Unfetched()),
         .remedy = "Close the Resident block before the arena, or first fetch or discard the results."});
  }
  BringHome(outcome);
  if (!is_unsent_ && !is_overwritten_) return;
  outcome.diagnostics.push_back(
      {.code = codes::kNotSent,
       .stage = Stage::kTransfer,
       .cause = Format("Java changed {} while it was resident, {}", name_,
                       is_overwritten_ ? "and results that had not been fetched have replaced the change"
                                       : "and never sent it, so launches may have used its old contents"),
       .remedy = "Inside the block, fetch an array before you change what a launch wrote, and send it after "
                 "every change: kept.send(array)."});
}

void ResidentArray::Inspect(Residency::Copy& copy) {
  const Span used = std::exchange(copy.used, {});
  const auto filled = std::exchange(filled_, {});
  if (is_scratch || (used.empty() && filled.empty()) || host->IsGone() || host->BarredNow() != Barred::kNo)
    return;
  for (const auto& [span, hash] : std::views::values(filled)) {
    if (!copy.unfetched.Contains(span) || HashOfSpan(*host, span) == hash) continue;
    name_ = copy.name;
    is_overwritten_ = true;
  }
  for (const Span change : fingerprint_.FindChanges(*host, used)) {
    name_ = copy.name;
    (copy.unfetched.Contains(change) ? is_overwritten_ : is_unsent_) = true;
  }
}

}  // namespace kernlift::runtime
