#include "native/runtime/launch/volatile_watch.h"

#include <algorithm>
#include <functional>

#include "native/runtime/launch/sizes.h"
#include "native/runtime/memory/transfer.h"
#include "native/runtime/queue/pacer.h"
#include "translator/types/shared_reads.h"

namespace kernlift::runtime {
namespace {

constexpr Seconds kBetweenPolls{0.25};
/// A launch that will end sooner keeps the work that it has done.
constexpr Seconds kLongWait{5};
/// A value that keeps changing is no signal to stop.
constexpr int kMostRestartsToPoll = 3;
/// Passes go on for so many times as long as the upload, or the last look for changes, has taken.
constexpr int kRestShare = 8;

/// Where in the host's buffer the spans of a launch's uses count from.
int64_t OriginOf(size_t buffer, const Slicing* slicing) {
  return slicing != nullptr && slicing->is_shared[buffer]
             ? slicing->slices.front().windows[buffer].front().begin
             : 0;
}

}  // namespace

VolatileWatch::VolatileWatch(const Binding& binding, const Request& request, std::span<const BufferUse> uses,
                             const Slicing* slicing)
    : binding_(binding), request_(request), reads_flags_(binding.reads_volatile_fields) {
  if (request.source == nullptr) return;
  // Other threads can follow the passes of a launch, so those cannot be taken back.
  const bool can_take_back = request.facts.passes == 1;
  reads_late_ = can_take_back && binding.reads_fields_late;
  for (size_t i = 0; i < uses.size(); ++i) {
    const Span read = SharedReads(binding.buffers[i], uses[i]);
    if (read.empty() || request.KeeperOf(i) != nullptr) continue;
    const bool is_late = can_take_back && binding.buffers[i].is_read_late;
    (uses[i].atomics.empty() ? buffers_ : updated_)
        .push_back({i, {Shifted(read, OriginOf(i, slicing))}, is_late});
    reads_flags_ = true;
    reads_late_ |= is_late;
  }
}

void VolatileWatch::Start(bool will_poll) {
  if (will_poll || FollowsPasses()) start_ = last_poll_ = Clock::now();
  const auto record = [this](std::vector<Buffer>& buffers, bool all) {
    for (Buffer& buffer : buffers) {
      if (!all && !buffer.is_read_late) continue;
      WindowView part(*request_.buffers[buffer.index], buffer.read);
      buffer.contents.Take(part, {0, part.length()});
    }
  };
  record(updated_, FollowsPasses());
  if (!buffers_.empty()) record(buffers_, will_poll || FollowsPasses() || NeedsOneMoment());
}

void VolatileWatch::ConfirmStart() const {
  if (!reads_flags_ || request_.source == nullptr) return;
  if (!request_.source->HasSameObjects() || !HasSameSizes(request_) || (NeedsOneMoment() && HasAnyChanged()))
    throw ReadingOutdated();
}

bool VolatileWatch::IsWatching() const {
  return request_.source != nullptr && (binding_.reads_volatile_fields || !buffers_.empty());
}

bool VolatileWatch::IsOutdated() const { return HasAnyChanged() || !HasSameReferences(); }

bool VolatileWatch::HasSameReferences() const {
  return !binding_.reads_volatile_references || request_.source->HasSameObjects();
}

void VolatileWatch::NoteUpload() {
  if (FollowsPasses()) RestAfter(start_);
}

bool VolatileWatch::ShouldPause() {
  if (!FollowsPasses()) return false;
  const Clock::time_point now = Clock::now();
  if (now < next_look_) return false;
  const bool is_outdated =
      IsOutdated() || std::ranges::any_of(updated_, std::bind_front(&VolatileWatch::HasChanged, this));
  RestAfter(now);
  return is_outdated;
}

void VolatileWatch::RestAfter(Clock::time_point start) {
  const Clock::time_point now = Clock::now();
  next_look_ = now + kRestShare * (now - start);
}

bool VolatileWatch::Polls() const {
  return IsWatching() && request_.facts.passes == 1 && request_.restarts < kMostRestartsToPoll;
}

void VolatileWatch::Poll(double share_done) {
  const Clock::time_point now = Clock::now();
  if (now - last_poll_ < kBetweenPolls) return;
  last_poll_ = now;
  const Seconds spent = now - start_;
  const Seconds left = spent * (1 / share_done - 1);
  if (left > std::max(kLongWait, 2 * spent) && IsOutdated()) throw ReadingOutdated();
}

void VolatileWatch::ConfirmEnd(bool can_start_again) const {
  if (!reads_late_) return;
  for (const std::vector<Buffer>* buffers : {&buffers_, &updated_}) {
    for (const Buffer& buffer : *buffers) {
      if (buffer.is_read_late && HasChanged(buffer))
        throw AtomicConflict{binding_.buffers[buffer.index].name};
    }
  }
  if (!binding_.reads_fields_late || (request_.source->HasSameVolatiles() && HasSameReferences())) return;
  if (can_start_again) throw ReadingOutdated();
  throw AtomicConflict{"a volatile field"};
}

// An item that reads just one value cannot tell at which moment the others were taken.
bool VolatileWatch::NeedsOneMoment() const {
  int64_t values = std::ranges::count(binding_.scalars, true, &ScalarArgument::is_volatile);
  for (const Buffer& buffer : buffers_) values += LengthOf(buffer.read);
  return values > 1 && (binding_.orders_reads || request_.facts.passes > 1);
}

bool VolatileWatch::HasAnyChanged() const {
  return !request_.source->HasSameVolatiles() ||
         std::ranges::any_of(buffers_, std::bind_front(&VolatileWatch::HasChanged, this));
}

bool VolatileWatch::HasChanged(const Buffer& buffer) const {
  WindowView part(*request_.buffers[buffer.index], buffer.read);
  return !buffer.contents.FindChanges(part, {0, part.length()}).empty();
}

}  // namespace kernlift::runtime
