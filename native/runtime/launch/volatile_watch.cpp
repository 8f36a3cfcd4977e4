#include "native/runtime/launch/volatile_watch.h"

#include <algorithm>
#include <functional>

#include "native/runtime/launch/sizes.h"
#include "native/runtime/queue/pacer.h"

namespace kernlift::runtime {
namespace {

constexpr Seconds kBetweenPolls{0.25};
/// A launch that will end sooner keeps the work that it has done.
constexpr Seconds kLongWait{5};
/// A value that keeps changing is no signal to stop.
constexpr int kMostRestartsToPoll = 3;
/// Passes go on for so many times as long as the upload, or the last look for changes, has taken.
constexpr int kRestShare = 8;

/// Whether an item may use a value that it finds in the buffer, and not just update it.
bool UsesValues(const BufferUse& use) {
  if (use.atomics.empty()) return !use.read.empty();
  return use.ObservesAtomics() || !Covers(use.atomics.front().span, use.read);
}

}  // namespace

VolatileWatch::VolatileWatch(const Binding& binding, const Request& request, std::span<const BufferUse> uses)
    : binding_(binding), request_(request), reads_flags_(binding.reads_volatile_fields) {
  if (request.source == nullptr) return;
  for (size_t i = 0; i < uses.size(); ++i) {
    const BufferUse& use = uses[i];
    if (!binding.buffers[i].holds_flags && use.atomics.empty()) continue;
    if (request.KeeperOf(i) != nullptr || binding.buffers[i].is_seed) continue;
    reads_flags_ |= use.atomics.empty() ? !use.read.empty() : use.ObservesAtomics();
    if (UsesValues(use)) (use.atomics.empty() ? buffers_ : updated_).push_back({i, {use.read}});
  }
}

void VolatileWatch::Start(bool will_poll) {
  if (will_poll || FollowsPasses()) start_ = last_poll_ = Clock::now();
  const auto record = [this](Buffer& buffer) {
    WindowView part(*request_.buffers[buffer.index], buffer.read);
    buffer.contents.Take(part, {0, part.length()});
  };
  if (FollowsPasses()) std::ranges::for_each(updated_, record);
  if (!buffers_.empty() && (will_poll || FollowsPasses() || NeedsOneMoment()))
    std::ranges::for_each(buffers_, record);
}

void VolatileWatch::ConfirmStart() const {
  if (!reads_flags_ || request_.source == nullptr) return;
  if (!request_.source->HasSameObjects() || !HasSameSizes(request_) || (NeedsOneMoment() && HasAnyChanged()))
    throw ReadingOutdated();
}

bool VolatileWatch::IsWatching() const {
  return request_.source != nullptr && (binding_.reads_volatile_fields || !buffers_.empty());
}

bool VolatileWatch::IsOutdated() const {
  return HasAnyChanged() || (binding_.reads_volatile_references && !request_.source->HasSameObjects());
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

// Other threads can follow the passes of a launch, so those cannot be taken back.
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
