#include "native/runtime/launch/volatile_watch.h"

#include <algorithm>
#include <utility>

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
/// Likewise for the copies of a stretch, whose results are stored whether or not anything has changed.
constexpr int kStretchShare = 32;
constexpr Seconds kShortestStretch{0.004};
constexpr double kStoredBytesPerSecond = 1e10;

/// Where in the host's buffer the spans of a launch's uses count from.
int64_t OriginOf(size_t buffer, const Slicing* slicing) {
  if (slicing == nullptr || !slicing->is_shared[buffer]) return 0;
  return slicing->slices.front().windows[buffer].front().begin;
}

}  // namespace

VolatileWatch::VolatileWatch(const Binding& binding, const Request& request, std::span<const BufferUse> uses,
                             const Slicing* slicing)
    : binding_(binding), request_(request) {
  if (request.source == nullptr) return;
  reads_late_ = binding.reads_fields_late;
  const SharedReads reads(binding, uses, request.facts.passes);
  for (size_t i = 0; i < uses.size(); ++i) {
    Window read = reads.Of(i);
    if (read.empty() || request.KeeperOf(i) != nullptr) continue;
    for (Span& span : read) span = Shifted(span, OriginOf(i, slicing));
    buffers_.push_back({.index = i,
                        .read = std::move(read),
                        .is_updated = !uses[i].atomics.empty(),
                        .needs_confirming = reads.NeedConfirming(i)});
    reads_late_ |= reads.AreLate(i);
  }
}

void VolatileWatch::Start(bool will_poll) {
  if (will_poll || FollowsPasses()) start_ = last_poll_ = Clock::now();
  if (buffers_.empty()) return;
  const bool may_look = will_poll || FollowsPasses() || NeedsOneMoment();
  for (Buffer& buffer : buffers_) {
    if (!buffer.needs_confirming && (buffer.is_updated || !may_look)) continue;
    WindowView part(*request_.buffers[buffer.index], buffer.read);
    buffer.contents.Take(part, {0, part.length()});
  }
}

void VolatileWatch::ConfirmStart() const {
  if (request_.source == nullptr || (!binding_.reads_volatile_fields && buffers_.empty())) return;
  if (!request_.source->HasSameObjects() || !HasSameSizes(request_) || (NeedsOneMoment() && HasAnyChanged()))
    throw ReadingOutdated();
}

bool VolatileWatch::IsWatching() const {
  return request_.source != nullptr &&
         (binding_.reads_volatile_fields || !std::ranges::all_of(buffers_, &Buffer::is_updated));
}

bool VolatileWatch::IsOutdated() const { return HasAnyChanged() || !HasSameReferences(); }

void VolatileWatch::NoteUpload(std::span<const BufferUse> uses) {
  double result_bytes = 0;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (request_.KeeperOf(i) == nullptr)
      result_bytes += static_cast<double>(request_.buffers[i]->BytesOf(LengthOf(uses[i].written)));
  }
  const Clock::time_point now = Clock::now();
  const Seconds upload = now - start_;
  const Seconds copies = upload + Seconds(result_bytes / kStoredBytesPerSecond);
  const Seconds rest = reads_late_ ? std::max(kStretchShare * copies, kShortestStretch) : kRestShare * upload;
  next_look_ = now + std::chrono::duration_cast<Clock::duration>(rest);
}

bool VolatileWatch::ShouldPause() {
  if (!FollowsPasses()) return false;
  const Clock::time_point start = Clock::now();
  if (start < next_look_) return false;
  if (reads_late_ || IsOutdated()) return true;
  const Clock::time_point end = Clock::now();
  next_look_ = end + kRestShare * (end - start);
  return false;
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

void VolatileWatch::ConfirmEnd() const {
  if (binding_.reads_fields_late && !(request_.source->HasSameVolatiles() && HasSameReferences()))
    throw ReadingOutdated();
  for (const Buffer& buffer : buffers_) {
    if (buffer.needs_confirming && HasChanged(buffer))
      throw AtomicConflict{binding_.buffers[buffer.index].name};
  }
}

// An item that reads just one value cannot tell at which moment the others were taken.
bool VolatileWatch::NeedsOneMoment() const {
  if (!binding_.orders_reads && request_.facts.passes == 1) return false;
  int64_t values = std::ranges::count(binding_.scalars, true, &ScalarArgument::is_volatile);
  for (const Buffer& buffer : buffers_) values += buffer.is_updated ? 0 : LengthOf(buffer.read);
  return values > 1;
}

bool VolatileWatch::HasAnyChanged() const {
  return !request_.source->HasSameVolatiles() || std::ranges::any_of(buffers_, [&](const Buffer& buffer) {
    return !buffer.is_updated && HasChanged(buffer);
  });
}

bool VolatileWatch::HasChanged(const Buffer& buffer) const {
  WindowView part(*request_.buffers[buffer.index], buffer.read);
  return !buffer.contents.FindChanges(part, {0, part.length()}).empty();
}

bool VolatileWatch::HasSameReferences() const {
  return !binding_.reads_volatile_references || request_.source->HasSameObjects();
}

}  // namespace kernlift::runtime
