#include "native/runtime/queue/queue.h"

#include <algorithm>
#include <utility>

#include "native/driver/vendors.h"
#include "native/os/os.h"
#include "native/runtime/base/statistics.h"

namespace kernlift::runtime {
namespace {

/// Large enough for several threads to share the copying of one chunk.
constexpr uint64_t kSlotBytes = uint64_t{16} << 20;
constexpr size_t kChunkAlignment = 256;
/// A driver may hold commands back until it is flushed. From this size on, starting early repays the call.
constexpr size_t kFlushBytes = size_t{128} << 10;

}  // namespace

Queue::Queue(const cl::Context& context, const driver::Device& device, QueueMode mode)
    : context_(context),
      queue_(context, device.handle,
             cl_command_queue_properties{mode == QueueMode::kProfiled ? CL_QUEUE_PROFILING_ENABLE : 0U}),
      mode_(mode),
      // NVIDIA's clFinish reports a failed kernel itself, and an event there costs a fifth of a launch.
      needs_events_(mode == QueueMode::kProfiled || device.vendor_id != driver::kNvidia),
      needs_mappings_(!device.target.architecture.is_host),
      poller_(device),
      slot_bytes_(std::min(kSlotBytes, device.target.max_buffer_bytes) / kChunkAlignment * kChunkAlignment) {}

Queue::~Queue() {
  if (feeder_) feeder_->Settle();
  for (const Slot& slot : slots_) {
    if (slot.memory != nullptr)
      clEnqueueUnmapMemObject(queue_(), slot.buffer(), slot.memory, 0, nullptr, nullptr);
  }
  clFinish(queue_());
}

// Only NVIDIA's launches need no event. They take its driver 5 microseconds, and the device under 2.
void Queue::StartFeeder() {
  if (!feeder_ && !needs_events_ && os::UsableCores() > 1) feeder_ = std::make_shared<Feeder>();
}

template <typename Command>
void Queue::Copy(Event::Kind kind, std::string_view label, Command enqueue) {
  const bool fills_slot = used_bytes_ == slot_bytes_;
  has_commands_ = true;
  cl::Event event;
  enqueue(fills_slot || needs_events_ ? &event : nullptr);
  if (mode_ == QueueMode::kProfiled) timed_.emplace_back(Event{kind, std::string(label)}, event);
  if (needs_events_) last_copy_.emplace(event);
  if (fills_slot) slots_.at(slot_).last_use.emplace(std::move(event));
}

void Queue::Upload(Transfer& transfer, Span span) {
  if (span.empty()) return;
  if (std::byte* storage = SharedStorage(transfer, span)) {
    transfer.Send(span, needs_mappings_ ? Map(transfer, span, true) : storage);
    if (needs_mappings_) mappings_.CloseLast();
    return;
  }
  UploadInOrder(transfer, span);
}

void Queue::UploadInOrder(Transfer& transfer, Span span) {
  const HostBuffer& host = *transfer.host;
  Use(transfer.device);
  while (!span.empty()) {
    const Chunk chunk = Stage(host, span);
    const size_t bytes = host.BytesOf(LengthOf(chunk.span));
    transfer.Send(chunk.span, chunk.memory);
    Copy(Event::Kind::kWrite, transfer.name, [&](cl::Event* event) {
      queue_.enqueueWriteBuffer(transfer.device->handle, CL_FALSE, host.BytesOf(chunk.span.begin), bytes,
                                chunk.memory, nullptr, event);
    });
    if (bytes >= kFlushBytes) queue_.flush();
    span.begin = chunk.span.end;
  }
}

void Queue::Fetch(Transfer& transfer, Span span, bool only_verifies) {
  if (span.empty()) return;
  Use(transfer.device);
  if (const std::byte* storage = SharedStorage(transfer, span)) {
    deliveries_.push_back(
        {&transfer, span, needs_mappings_ ? Map(transfer, span, false) : storage, nullptr, only_verifies});
    return;
  }
  const HostBuffer& host = *transfer.host;
  while (!span.empty()) {
    const Chunk chunk = Stage(host, span);
    Copy(Event::Kind::kRead, transfer.name, [&](cl::Event* event) {
      queue_.enqueueReadBuffer(transfer.device->handle, CL_FALSE, host.BytesOf(chunk.span.begin),
                               host.BytesOf(LengthOf(chunk.span)), chunk.memory, nullptr, event);
    });
    deliveries_.push_back({&transfer, chunk.span, chunk.memory, &slots_.at(slot_), only_verifies});
    span.begin = chunk.span.end;
  }
}

void Queue::CopyOnDevice(const PooledBuffer& from, size_t from_offset, const PooledBuffer& to,
                         size_t to_offset, size_t bytes) {
  Use(from);
  Use(to);
  Drain();
  has_commands_ = true;
  cl::Event event;
  queue_.enqueueCopyBuffer(from->handle, to->handle, from_offset, to_offset, bytes, nullptr,
                           needs_events_ ? &event : nullptr);
  if (needs_events_) last_copy_.emplace(std::move(event));
}

void Queue::Reveal(Transfer& transfer, Span span) {
  if (needs_mappings_ && !span.empty()) Map(transfer, span, false);
}

void Queue::Use(const PooledBuffer& buffer) {
  is_busy_ = true;
  in_use_.push_back(buffer);
}

void Queue::CallDriver(const cl::Kernel& kernel, const WorkRange& range, const cl_event* before,
                       cl_event* event) const {
  driver::RequireSuccess(
      clEnqueueNDRangeKernel(queue_(), kernel(), static_cast<cl_uint>(range.dimensions),
                             range.offset == decltype(range.offset){} ? nullptr : range.offset.data(),
                             range.global.data(), range.local.data(), before != nullptr ? 1 : 0, before,
                             event),
      "clEnqueueNDRangeKernel");
}

void Queue::Enqueue(const cl::Kernel& kernel, const WorkRange& range, Order* order) {
  Drain();
  is_busy_ = has_commands_ = true;
  CallDriver(kernel, range, order != nullptr && *order ? &(**order)() : nullptr,
             needs_events_ || order != nullptr ? &passes_.emplace_back()() : nullptr);
  if (order != nullptr) order->emplace(passes_.back());
  if (mode_ == QueueMode::kProfiled) timed_.emplace_back(Event{Event::Kind::kExecute, "run"}, passes_.back());
}

void Queue::Flush() {
  if (feeder_ && !feeder_->IsIdle()) return feeder_->Post([this] { queue_.flush(); });
  if (has_commands_) queue_.flush();
}

void Queue::Wait() {
  Drain();
  if (feeder_) feeder_->Settle();
  if (has_commands_ && !passes_.empty()) poller_.Poll(queue_, passes_.back());
  if (has_commands_) {
    Count(Statistic::kWaits);
    queue_.finish();
  }
  // In Mesa 22.3, `clFinish` after `clFlush` does not wait.
  if (last_copy_) AwaitSuccess(*last_copy_, "a copy");
  last_copy_.reset();
  mappings_.AwaitLast();
  CheckPasses();
  has_commands_ = false;
  in_use_.clear();
  intermediates.clear();
}

void Queue::Finish() {
  Wait();
  ReadTimes();
  Deliver(deliveries_.size());
  mappings_.CloseAll();
  for (Slot& slot : slots_) slot.last_use.reset();
  slot_ = 0;
  used_bytes_ = 0;
  is_busy_ = false;
}

void Queue::Abandon() noexcept {
  if (feeder_ && !feeder_->Settle()) feeder_ = nullptr;
  deliveries_.clear();
  check_ = nullptr;
  // What failed is of no more interest, but what is still running must end.
  const auto has_ended = [](const cl::Event& event) { return StatusOf(event) <= CL_COMPLETE; };
  std::erase_if(passes_, has_ended);
  if (last_copy_ && has_ended(*last_copy_)) last_copy_.reset();
  timed_.clear();
  events_.clear();
  try {
    Finish();
  } catch (...) {
    is_busy_ = true;
    // The kernel may be working on Java's own arrays, which the caller is about to give back.
    if (has_commands_) PollUntilIdle(queue_);
    passes_.clear();
    last_copy_.reset();
  }
}

std::vector<Event> Queue::TakeEvents() { return std::exchange(events_, {}); }

std::byte* Queue::SharedStorage(const Transfer& transfer, Span span) const {
  std::byte* storage = transfer.device->storage.get();
  return mode_ == QueueMode::kShared && storage != nullptr ? storage + transfer.host->BytesOf(span.begin)
                                                           : nullptr;
}

std::byte* Queue::Map(const Transfer& transfer, Span span, bool for_writing) {
  Drain();
  Use(transfer.device);
  has_commands_ = true;
  const HostBuffer& host = *transfer.host;
  return mappings_.Open(transfer.device, host.BytesOf(span.begin), host.BytesOf(LengthOf(span)), for_writing);
}

Queue::Chunk Queue::Stage(const HostBuffer& host, Span span) {
  Drain();
  if (used_bytes_ == slot_bytes_) MoveToNextSlot();
  Slot& slot = slots_.at(slot_);
  if (slot.memory == nullptr) {
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, slot_bytes_);
    slot.memory = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, slot_bytes_));
    slot.buffer = std::move(buffer);
  }
  const auto room = static_cast<int64_t>((slot_bytes_ - used_bytes_) / host.BytesOf(1));
  const Chunk chunk{{span.begin, std::min(span.end, span.begin + room)}, slot.memory + used_bytes_};
  used_bytes_ +=
      (host.BytesOf(LengthOf(chunk.span)) + kChunkAlignment - 1) / kChunkAlignment * kChunkAlignment;
  return chunk;
}

void Queue::MoveToNextSlot() {
  queue_.flush();
  slot_ = (slot_ + 1) % slots_.size();
  used_bytes_ = 0;
  const Slot& next = slots_.at(slot_);
  if (!next.last_use) return;
  next.last_use->wait();
  const auto last = std::find_if(deliveries_.rbegin(), deliveries_.rend(),
                                 [&](const Delivery& delivery) { return delivery.slot == &next; });
  if (last == deliveries_.rend()) return;
  // That download was queued after the passes and the earlier downloads, so those are over too.
  CheckPasses();
  Deliver(static_cast<size_t>(deliveries_.rend() - last));
}

// `clFinish` need not report a command that failed after it was queued.
void Queue::CheckPasses() {
  for (const cl::Event& pass : passes_) AwaitSuccess(pass, "the running kernel");
  passes_.clear();
}

void Queue::ReadTimes() {
  for (auto& [event, handle] : timed_) {
    event.nanos = {handle.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
    events_.push_back(std::move(event));
  }
  timed_.clear();
}

void Queue::Deliver(size_t count) {
  if (check_) std::exchange(check_, nullptr)();
  for (const auto& [transfer, span, from, slot, only_verifies] : std::span(deliveries_).first(count))
    only_verifies ? transfer->Verify(span, from) : transfer->Deliver(span, from);
  deliveries_.erase(deliveries_.begin(), deliveries_.begin() + static_cast<ptrdiff_t>(count));
}

}  // namespace kernlift::runtime
