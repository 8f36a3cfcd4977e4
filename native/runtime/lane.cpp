#include "native/runtime/lane.h"

#include <algorithm>
#include <utility>

#include "native/driver/vendors.h"

namespace kernlift::runtime {
namespace {

/// Large enough for several threads to share the copying of one chunk.
constexpr uint64_t kSlotBytes = uint64_t{8} << 20;
constexpr size_t kChunkAlignment = 256;
/// A driver may hold commands back until it is flushed. From this size on, starting early repays the call.
constexpr size_t kFlushBytes = size_t{128} << 10;
/// Results up to this size reach the host only once all have arrived, so they must be staged.
constexpr size_t kAllAtOnceBytes = 3 * kSlotBytes;
/// A mapping is waited for, and a smaller copy by the driver costs less than that.
constexpr size_t kFewestMappedBytes = size_t{256} << 10;

}  // namespace

Lane::Lane(const cl::Context& context, const driver::Device& device, LaneMode mode)
    : context_(context),
      queue_(context, device.handle,
             cl_command_queue_properties{mode == LaneMode::kProfiled ? CL_QUEUE_PROFILING_ENABLE : 0U}),
      mode_(mode),
      // NVIDIA's clFinish reports a failed kernel itself, and an event there costs a fifth of a launch.
      needs_pass_events_(mode == LaneMode::kProfiled || device.vendor_id != driver::kNvidia),
      // Its buffers over host memory pin that memory, and take none of the device's until they are used.
      can_pin_(mode == LaneMode::kCopies && device.vendor_id == driver::kNvidia &&
               !device.has_unified_memory),
      needs_mappings_(!device.limits.is_cpu),
      poller_(device),
      slot_bytes_(std::min(kSlotBytes, device.limits.max_buffer_bytes) / kChunkAlignment * kChunkAlignment) {}

Lane::~Lane() {
  for (const Slot& slot : slots_) {
    if (slot.memory != nullptr)
      clEnqueueUnmapMemObject(queue_(), slot.buffer(), slot.memory, 0, nullptr, nullptr);
  }
  clFinish(queue_());
}

bool Lane::SharesBuffersOf(size_t bytes) const {
  return mode_ == LaneMode::kShared && (!needs_mappings_ || bytes >= kFewestMappedBytes);
}

template <typename Command>
void Lane::Copy(Event::Kind kind, std::string_view label, Command enqueue) {
  const bool fills_slot = used_bytes_ == slot_bytes_;
  has_commands_ = true;
  cl::Event event;
  enqueue(fills_slot || mode_ == LaneMode::kProfiled ? &event : nullptr);
  if (mode_ == LaneMode::kProfiled) timed_.emplace_back(Event{kind, std::string(label)}, event);
  if (fills_slot) slots_.at(slot_).last_use.emplace(std::move(event));
}

void Lane::Upload(Transfer& transfer, Span span) {
  if (span.empty()) return;
  transfer.sent += LengthOf(span);
  HostBuffer& host = *transfer.host;
  if (std::byte* storage = SharedStorage(transfer, span)) {
    host.Read(span, needs_mappings_ ? Map(transfer, span, true) : storage);
    if (needs_mappings_) mappings_.CloseLast();
    return;
  }
  Use(transfer.device);
  if (const std::optional<PinnedSpan> pinned = FindPinned(transfer, span)) {
    direct_sources_.push_back(*pinned);
    pinned->ForEachPiece(false, [&](size_t done, size_t bytes, const std::shared_ptr<std::byte>& memory) {
      loans_.push_back(memory);
      has_commands_ = true;
      queue_.enqueueWriteBuffer(transfer.device->handle, CL_FALSE, host.BytesOf(span.begin) + done, bytes,
                                memory.get());
    });
    queue_.flush();
    return;
  }
  while (!span.empty()) {
    const Chunk chunk = Stage(host, span);
    const size_t bytes = host.BytesOf(LengthOf(chunk.span));
    host.Read(chunk.span, chunk.memory);
    Copy(Event::Kind::kWrite, transfer.name, [&](cl::Event* event) {
      queue_.enqueueWriteBuffer(transfer.device->handle, CL_FALSE, host.BytesOf(chunk.span.begin), bytes,
                                chunk.memory, nullptr, event);
    });
    if (bytes >= kFlushBytes) queue_.flush();
    span.begin = chunk.span.end;
  }
}

void Lane::Download(Transfer& transfer, Span span) {
  if (span.empty()) return;
  Use(transfer.device);
  if (const std::byte* storage = SharedStorage(transfer, span)) {
    deliveries_.push_back({&transfer, span, needs_mappings_ ? Map(transfer, span, false) : storage, nullptr});
    return;
  }
  const HostBuffer& host = *transfer.host;
  // A window's results arrive slice by slice in any case.
  if (!host.IsOneArray() || host.BytesOf(LengthOf(span)) > kAllAtOnceBytes) {
    if (std::optional<PinnedSpan> pinned = FindPinned(transfer, span)) {
      direct_deliveries_.push_back({&transfer, span, *std::move(pinned)});
      return;
    }
  }
  while (!span.empty()) {
    const Chunk chunk = Stage(host, span);
    Copy(Event::Kind::kRead, transfer.name, [&](cl::Event* event) {
      queue_.enqueueReadBuffer(transfer.device->handle, CL_FALSE, host.BytesOf(chunk.span.begin),
                               host.BytesOf(LengthOf(chunk.span)), chunk.memory, nullptr, event);
    });
    deliveries_.push_back({&transfer, chunk.span, chunk.memory, &slots_.at(slot_)});
    span.begin = chunk.span.end;
  }
}

void Lane::Reveal(Transfer& transfer, Span span) {
  if (needs_mappings_ && !span.empty()) Map(transfer, span, false);
}

void Lane::Use(const PooledBuffer& buffer) {
  is_busy_ = true;
  in_use_.push_back(buffer);
}

void Lane::Enqueue(const cl::Kernel& kernel, const LaunchPlan& plan, Order* order) {
  is_busy_ = has_commands_ = true;
  const cl_event* before = order != nullptr && *order ? &(**order)() : nullptr;
  cl::Event* pass = needs_pass_events_ || order != nullptr ? &passes_.emplace_back() : nullptr;
  driver::RequireSuccess(
      clEnqueueNDRangeKernel(queue_(), kernel(), static_cast<cl_uint>(plan.dimensions), nullptr,
                             plan.global.data(), plan.local.data(), before != nullptr ? 1 : 0, before,
                             pass != nullptr ? &(*pass)() : nullptr),
      "clEnqueueNDRangeKernel");
  if (order != nullptr) order->emplace(passes_.back());
  if (mode_ == LaneMode::kProfiled) timed_.emplace_back(Event{Event::Kind::kExecute, "run"}, passes_.back());
}

void Lane::Flush() {
  if (has_commands_) queue_.flush();
}

void Lane::Wait() {
  if (has_commands_ && !passes_.empty()) poller_.Poll(queue_, passes_.back());
  if (has_commands_) queue_.finish();
  has_commands_ = false;
  in_use_.clear();
  loans_.clear();
  direct_sources_.clear();
}

void Lane::Finish() {
  Wait();
  CheckPasses();
  ReadTimes();
  DeliverDirectly();
  Deliver(nullptr);
  mappings_.CloseAll();
  for (Slot& slot : slots_) slot.last_use.reset();
  slot_ = 0;
  used_bytes_ = 0;
  is_busy_ = false;
}

void Lane::Abandon() noexcept {
  deliveries_.clear();
  direct_deliveries_.clear();
  passes_.clear();
  timed_.clear();
  events_.clear();
  try {
    Finish();
  } catch (...) {
    is_busy_ = true;
    // The kernel may be working on Java's own arrays, which the caller is about to give back.
    if (has_commands_) PollUntilIdle(queue_);
    // A loan belongs to this thread. The pins keep the pages that the device may still read.
    loans_.clear();
  }
}

std::vector<Event> Lane::TakeEvents() { return std::exchange(events_, {}); }

std::byte* Lane::SharedStorage(const Transfer& transfer, Span span) const {
  std::byte* storage = transfer.device->shared.get();
  return mode_ == LaneMode::kShared && storage != nullptr ? storage + transfer.host->BytesOf(span.begin)
                                                          : nullptr;
}

std::byte* Lane::Map(const Transfer& transfer, Span span, bool for_writing) {
  Use(transfer.device);
  has_commands_ = true;
  const HostBuffer& host = *transfer.host;
  return mappings_.Open(transfer.device, host.BytesOf(span.begin), host.BytesOf(LengthOf(span)), for_writing);
}

std::optional<PinnedSpan> Lane::FindPinned(const Transfer& transfer, Span span) const {
  const std::optional<ArrayPart> part = can_pin_ ? transfer.host->Locate(span) : std::nullopt;
  return part ? PinnedSpan::Find(context_, *part) : std::nullopt;
}

Lane::Chunk Lane::Stage(const HostBuffer& host, Span span) {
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

void Lane::MoveToNextSlot() {
  queue_.flush();
  slot_ = (slot_ + 1) % slots_.size();
  used_bytes_ = 0;
  const Slot& next = slots_.at(slot_);
  if (!next.last_use) return;
  next.last_use->wait();
  // A download in the slot was queued after the passes, so they are over.
  if (std::ranges::any_of(deliveries_, [&](const Delivery& delivery) { return delivery.slot == &next; })) {
    CheckPasses();
    Deliver(&next);
  }
}

// `clFinish` need not report a command that failed after it was queued.
void Lane::CheckPasses() {
  for (const cl::Event& pass : passes_) {
    const cl_int status = pass.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status < 0) throw cl::Error(status, "the running kernel");
  }
  passes_.clear();
}

void Lane::ReadTimes() {
  for (auto& [event, handle] : timed_) {
    event.nanos = {handle.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                   handle.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
    events_.push_back(std::move(event));
  }
  timed_.clear();
}

void Lane::Deliver(const Slot* slot) {
  const auto is_due = [&](const Delivery& delivery) { return slot == nullptr || delivery.slot == slot; };
  for (const Delivery& delivery : deliveries_) {
    if (!is_due(delivery)) continue;
    delivery.transfer->is_touched = true;
    delivery.transfer->host->Write(delivery.span, delivery.from);
    delivery.transfer->delivered += LengthOf(delivery.span);
  }
  std::erase_if(deliveries_, is_due);
}

void Lane::DeliverDirectly() {
  for (const DirectDelivery& delivery : direct_deliveries_) {
    Transfer& transfer = *delivery.transfer;
    const size_t start = transfer.host->BytesOf(delivery.span.begin);
    transfer.is_touched = true;
    delivery.to.ForEachPiece(true, [&](size_t done, size_t bytes, const std::shared_ptr<std::byte>& memory) {
      queue_.enqueueReadBuffer(transfer.device->handle, CL_TRUE, start + done, bytes, memory.get());
    });
    transfer.delivered += LengthOf(delivery.span);
  }
  direct_deliveries_.clear();
}

}  // namespace kernlift::runtime
