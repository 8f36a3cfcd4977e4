#include "native/runtime/resident/residency.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

#include "native/runtime/base/failure.h"
#include "native/runtime/memory/int_range.h"
#include "native/runtime/queue/traced_copy.h"
#include "translator/support/invariant.h"

namespace kernlift::runtime {
namespace {

std::atomic<uint64_t> held_bytes{0};

/// Takes a download of ints in their array's place.
struct RangeFinder final : HostBuffer {
  explicit RangeFinder(int64_t length) : HostBuffer(sizeof(int32_t), length) {}

  void Read(Span /*span*/, void* /*to*/) override { KL_UNREACHABLE(); }
  void Write(Span span, const void* from) override {
    range = range.With(ScanInts(static_cast<const std::byte*>(from), LengthOf(span)));
  }

  IntRange range;
};

QueueMode ModeFor(const PooledBuffer& buffer) {
  return buffer->kind == Storage::kShared ? QueueMode::kShared : QueueMode::kCopies;
}

}  // namespace

Residency::Copy::Copy(const HostBuffer& array, PooledBuffer storage)
    : host(array.Retain()), device(std::move(storage)) {
  held_bytes += device->bytes;
}

Residency::Copy::~Copy() { held_bytes -= device->bytes; }

void Residency::Copy::PrepareChange(const Fence* own) {
  for (const std::weak_ptr<Fence>& each : reliant) {
    if (const std::shared_ptr<Fence> batch = each.lock(); batch && batch.get() != own) batch->Await();
  }
  reliant.clear();
  range.reset();
  is_as_uploaded = false;
}

void Residency::Copy::Upload(Transfer& transfer, const BufferUse& use, Queue& queue) {
  is_as_uploaded = use.written.empty();
  if (is_as_uploaded && holds_indices) transfer.range.emplace();
  queue.Upload(transfer, {0, transfer.host->length()});
  range = transfer.range;
}

void Residency::Copy::Measure(DeviceContext& context) {
  RangeFinder finder(host->length());
  Transfer transfer{.host = &finder, .device = device, .name = name};
  const DeviceContext::QueueLease queue = context.AcquireQueue(ModeFor(device));
  queue->Download(transfer, {0, finder.length()});
  queue->Finish();
  range = finder.range;
}

void Residency::Copy::NoteReliance(const std::shared_ptr<Fence>& batch) {
  std::erase_if(reliant,
                [&](const std::weak_ptr<Fence>& each) { return each.expired() || each.lock() == batch; });
  reliant.push_back(batch);
}

void Residency::Copy::NoteLaunch(const BufferUse& use) {
  used = Hull(used, Hull(use.read, use.Preserved()));
  newly_filled.clear();
  if (!is_stale && use.IsFilled()) {
    const Span cut = used.empty() ? Span{} : used;
    for (const Span side : {Span{0, cut.begin}, Span{cut.end, host->length()}})
      std::ranges::copy(unfetched.GapsIn(Meet(side, use.written)), std::back_inserter(newly_filled));
  }
  is_stale = false;
  last_written = use.written;
  unfetched.Add(use.written);
}

uint64_t Residency::HeldBytes() { return held_bytes; }

bool Residency::IsElsewhere(const driver::Device& device) const {
  return !copies_.empty() && (&context_->device() != &device || context_->IsRetired());
}

void Residency::Select(const HostBuffers& buffers, uint64_t series, Outcome& outcome) {
  const bool is_repeat = std::exchange(selected_series_, series) == series && series != 0;
  if (is_repeat && std::ranges::all_of(copies_, [](const Copy& copy) { return copy.user != nullptr; }))
    return;
  size_t next = 0;
  for (Copy& copy : copies_) {
    const std::optional<size_t> found =
        FindBuffer(buffers, next, [&](const HostBuffer& buffer) { return buffer.Includes(*copy.host); });
    const HostBuffer* user = found ? buffers[*found].get() : nullptr;
    copy.user = user != nullptr && user->IsOneArray() ? user : nullptr;
    if (user != copy.user) {
      Fetch(copy, outcome);
      copy.unfetched = {};
    }
  }
  copies_.remove_if([](const Copy& copy) {
    return copy.user == nullptr && (copy.unfetched.empty() || copy.host->IsGone());
  });
}

Residency::Copy& Residency::Bind(HostBuffer& array, const std::string& name, DeviceContext& context,
                                 Storage storage, const Fence* own) {
  if (context_.get() != &context) context_ = context.shared_from_this();
  Copy* copy = CopyOf(array);
  if (copy == nullptr) {
    copy = &copies_.emplace_back(array, context.pool().Acquire(array.BytesOf(array.length()), storage));
    copy->is_stale = kind_ != Kind::kScratch;
    if (kind_ == Kind::kScratch) kind_ = Kind::kShared;
  }
  if (const std::shared_ptr<Fence> fence = copy->fence.lock(); fence && fence.get() != own) fence->Await();
  if (copy->name != name) {
    // A field that has come to refer to another array takes that array's contents, wherever they are newest.
    copy->is_stale |= kind_ == Kind::kExplicit && copy->unfetched.empty();
    copy->name = name;
  }
  if (copy->is_stale && array.BytesOf(1) == sizeof(int32_t)) copy->leading = ReadLeadingInts(array);
  return *copy;
}

Residency::Copy* Residency::CopyOf(const HostBuffer& array) {
  const auto selected =
      kind_ == Kind::kExplicit ? std::ranges::find(copies_, &array, &Copy::user) : copies_.begin();
  return selected != copies_.end() ? &*selected : Find(array);
}

std::optional<IntRange> Residency::ExpectedRangeOf(HostBuffer& array) {
  if (kind_ == Kind::kScratch) return std::nullopt;
  const Copy* copy = CopyOf(array);
  if (copy != nullptr && copy->range) return copy->range;
  if (copy != nullptr && !copy->is_stale && !copy->is_as_uploaded) return std::nullopt;
  return ScanInts(array);
}

std::optional<LeadingInts> Residency::LeadingIntsOf(HostBuffer& array, const std::string& name) {
  const Copy* copy = Find(array);
  if (copy == nullptr || copy->is_stale) return ReadLeadingInts(array);
  if (!copy->unfetched.empty()) return std::nullopt;
  return kind_ == Kind::kExplicit && copy->name != name ? ReadLeadingInts(array) : copy->leading;
}

void Residency::Put(const HostBuffer& array) {
  if (Copy* copy = Find(array)) {
    copy->is_stale = true;
    copy->unfetched = {};
  }
}

void Residency::Get(const HostBuffer& array, Outcome& outcome) {
  if (Copy* copy = Find(array)) Fetch(*copy, outcome);
}

void Residency::FetchResults(Outcome& outcome) {
  for (Copy& copy : copies_) {
    if (!copy.host->IsGone()) Fetch(copy, outcome);
  }
}

void Residency::BringHome(Outcome& outcome) {
  FetchResults(outcome);
  copies_.clear();
}

bool Residency::Surrender(const HostBuffer& array, Outcome& outcome) {
  bool had_results = false;
  copies_.remove_if([&](Copy& copy) {
    if (!array.Includes(*copy.host)) return false;
    had_results |= !copy.unfetched.empty();
    Fetch(copy, outcome);
    return true;
  });
  return had_results;
}

Residency::Copy* Residency::Find(const HostBuffer& array) {
  const auto found =
      std::ranges::find_if(copies_, [&](const Copy& copy) { return array.Includes(*copy.host); });
  return found == copies_.end() ? nullptr : &*found;
}

void Residency::Fetch(Copy& copy, HostBuffer& target, Outcome& outcome) {
  if (copy.unfetched.empty()) return;
  copy.leading.reset();
  Transfer transfer{.host = &target, .device = copy.device, .name = copy.name};
  try {
    if (const std::shared_ptr<Fence> fence = copy.fence.lock()) fence->Await();
    const DeviceContext::QueueLease queue = context_->AcquireQueue(ModeFor(copy.device));
    TracedCopy copying(Activity::kCopyOut);
    for (const Span span : copy.unfetched.spans()) queue->Download(transfer, span);
    queue->Finish();
    copying.End({&transfer, 1});
    copy.unfetched = {};
  } catch (const cl::Error& error) {
    outcome.Lose({copy.name}, context_->device());
    outcome.Fail({DescribeError(error, Stage::kTransfer, context_->device())});
  }
}

}  // namespace kernlift::runtime
