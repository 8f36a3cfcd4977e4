#include "native/runtime/launch/submission.h"

#include <algorithm>
#include <utility>

#include "native/driver/signal_guard.h"
#include "native/runtime/base/cancellation.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/base/statistics.h"

namespace kernlift::runtime {
namespace {

using Kind = Parameter::Kind;

bool ChangesWithPass(Kind kind) {
  return kind == Kind::kPass || kind == Kind::kFault || kind == Kind::kEarlierFault;
}

int32_t WordOf(const LaunchPlan& plan, const WorkRange& range, uint32_t word) {
  const uint32_t dimension = word - plan.first_group_word;
  if (dimension >= range.offset.size()) return plan.words.at(word);
  return static_cast<int32_t>(range.offset.at(dimension) / range.local.at(dimension));
}

}  // namespace

Submission::Submission(const Binding& binding, const Prepared& prepared, const std::vector<uint64_t>& scalars,
                       Contention contention)
    : binding_(binding),
      prepared_(prepared),
      variant_(*prepared.variant),
      scalars_(scalars),
      contention_(contention) {
  for (const Prepared& producer : prepared.producers)
    producers_.emplace_back(binding, producer, scalars, contention);
}

void Submission::Open(Queue& queue) {
  const auto record_for = [&](Kind kind) -> PooledBuffer {
    if (!variant_.source.Takes(kind)) return nullptr;
    return records_.at(record_count_++).emplace(*variant_.context, queue).buffer();
  };
  PooledBuffer own = record_for(Kind::kFault);
  Open(queue, std::move(own), record_for(Kind::kEarlierFault));
}

void Submission::Open(Queue& queue, PooledBuffer own_record, PooledBuffer earlier_record) {
  record_buffers_ = {std::move(own_record), std::move(earlier_record)};
  for (Submission& producer : producers_) producer.Open(queue, nullptr, record_buffers_[1]);
  if (!variant_.source.Takes(Kind::kScalars)) return;
  std::vector<uint64_t> values = scalars_;
  MemoryView view(values.data(), sizeof(uint64_t), values.size());
  spilled_scalars_ = UploadWhole(view, "scalars", *variant_.context, queue);
}

void Submission::AllowFeeder() {
  may_use_feeder_ = prepared_.HasRun();
  std::ranges::for_each(producers_, &Submission::AllowFeeder);
}

void Submission::ReportProgress(const std::function<void(double)>& progress) {
  progress_ = progress;
  for (Submission& producer : producers_) producer.ReportProgress(progress);
}

void Submission::TakeOutputs(Queue& queue, size_t& next) {
  auto planned = prepared_.plan.producers.begin();
  for (Submission& producer : producers_) {
    producer.outputs_.clear();
    for (const uint64_t bytes : planned++->output_bytes) {
      if (next == queue.intermediates.size()) queue.intermediates.emplace_back();
      PooledBuffer& buffer = queue.intermediates[next++];
      if (!buffer || buffer->bytes < bytes)
        buffer = variant_.context->pool().Acquire(bytes, Storage::kDevice);
      producer.outputs_.push_back(buffer);
    }
    producer.TakeOutputs(queue, next);
  }
}

void Submission::Enqueue(Queue& queue, Buffers buffers, Span passes, Queue::Order* order) {
  if (prepared_.report_time) queue.Wait();
  size_t outputs = 0;
  TakeOutputs(queue, outputs);
  start_ = Clock::now();
  passes_ = LengthOf(passes);
  EnqueuePasses(queue, buffers, passes, order, start_);
  if (prepared_.report_time) {
    queue.Wait();
    prepared_.report_time(Seconds(Clock::now() - start_) / passes_);
  }
  for (std::optional<DeviceFaultRecord>& record : records_) {
    if (record) record->Download(queue);
  }
}

void Submission::EnqueuePasses(Queue& queue, Buffers buffers, Span passes, Queue::Order* order,
                               Clock::time_point now) {
  last_progress_ = now;
  if (producers_.empty()) return EnqueueOwn(queue, buffers, passes, order);
  pacer_.emplace(NewPacer());
  for (int64_t pass = passes.begin; pass < passes.end; ++pass) {
    std::vector<const PooledBuffer*> all(buffers.begin(), buffers.end());
    for (Submission& producer : producers_) {
      for (const PooledBuffer& output : producer.outputs_) all.push_back(&output);
      producer.EnqueuePasses(queue, all, {pass, pass + 1}, nullptr, Clock::now());
    }
    last_progress_ = Clock::now();
    EnqueueOwn(queue, all, {pass, pass + 1}, order);
  }
}

void Submission::EnqueueOwn(Queue& queue, Buffers buffers, Span passes, Queue::Order* order) {
  Count(Statistic::kLaunches, LengthOf(passes));
  if (!pacer_.emplace(NewPacer()).ShouldCut())
    return EnqueueRange(queue, buffers, passes, WorkRange::Of(prepared_.plan), order);
  for (int64_t pass = passes.begin; pass < passes.end; ++pass)
    EnqueueInParts(queue, buffers, static_cast<int32_t>(pass), order);
}

void Submission::EnqueueInParts(Queue& queue, Buffers buffers, int32_t pass, Queue::Order* order) {
  // A driver may compile again for each new size and offset.
  const driver::SignalGuard guard;
  pacer_.emplace(NewPacer());
  queue.Wait();
  last_progress_ = Clock::now();
  while (const std::optional<WorkRange> part = pacer_->Next()) {
    ThrowIfCancelled();
    EnqueueRange(queue, buffers, {pass, pass + 1}, *part, order);
    queue.Wait();
    const Clock::time_point before = std::exchange(last_progress_, Clock::now());
    pacer_->Note(last_progress_ - before);
    if (progress_) progress_(pacer_->ShareGiven());
  }
}

void Submission::EnqueueRange(Queue& queue, Buffers buffers, Span passes, const WorkRange& range,
                              Queue::Order* order) {
  const std::vector<Parameter>& parameters = variant_.source.parameters;
  Arguments arguments;
  arguments.resize(parameters.size());
  const auto is_allocated = [](const Argument& each) {
    return each.buffer == nullptr || each.buffer->is_allocated;
  };
  for (auto pass = static_cast<int32_t>(passes.begin); pass < passes.end; ++pass) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (pass == passes.begin || ChangesWithPass(parameters[i].kind))
        arguments[i] = ArgumentFor(parameters[i], buffers, pass, range, queue);
    }
    const bool are_allocated = std::ranges::all_of(arguments, is_allocated);
    if (may_use_feeder_ && are_allocated) {
      queue.EnqueueByFeeder(variant_.kernel->handle, range,
                            [variant = prepared_.variant, arguments] { return variant->Bind(arguments); });
    } else {
      // The feeder may need the lock first.
      queue.Drain();
      const std::unique_lock lock = variant_.Bind(arguments);
      queue.Enqueue(variant_.kernel->handle, range, order);
    }
    has_started_ = true;
    for (const Argument& each : arguments) {
      if (!are_allocated && each.buffer != nullptr) each.buffer->is_allocated = true;
    }
  }
}

std::optional<FaultRecord> Submission::Close(Queue& queue) {
  const bool has_run = prepared_.HasRun();
  // A CPU's driver compiles during the first launch of each size.
  if (has_run || pacer_->IsCut() || !variant_.context->device().target.architecture.is_host)
    NoteSpeed(passes_, Clock::now() - start_);
  if (!has_run && !pacer_->IsCut()) prepared_.NoteRun();
  std::optional<FaultRecord> found = fault();
  for (size_t i = 0; !found && i < record_count_; ++i) records_.at(i)->Recycle(queue);
  return found;
}

// The kernels of one launch are not timed apart, so each is taken to need all of its time.
void Submission::NoteSpeed(int64_t passes, Seconds time) const {
  variant_.speed->Note(prepared_.plan.effort.steps * static_cast<double>(passes), time);
  for (const Submission& producer : producers_) producer.NoteSpeed(passes, time);
}

bool Submission::has_started() const {
  return has_started_ || std::ranges::any_of(producers_, &Submission::has_started);
}

Seconds Submission::RunningTime() const {
  Seconds time = Clock::now() - last_progress_;
  for (const Submission& producer : producers_) {
    if (producer.has_started()) time = std::min(time, producer.RunningTime());
  }
  return time;
}

void Submission::NoteReset() const {
  if (RunningTime() < kWatchdogTime) return;
  variant_.speed->NoteReset(prepared_.plan, producers_.empty() && pacer_->IsSmallest());
  for (const Submission& producer : producers_) {
    if (producer.has_started()) producer.NoteReset();
  }
}

std::optional<FaultRecord> Submission::fault() const {
  for (const std::optional<DeviceFaultRecord>& record : records_) {
    if (record && record->contents().site > 0) return record->contents();
  }
  return std::nullopt;
}

Argument Submission::ArgumentFor(Parameter parameter, Buffers buffers, int32_t pass, const WorkRange& range,
                                 Queue& queue) const {
  const auto of_int = [](int32_t number) { return Argument{static_cast<uint32_t>(number), sizeof number}; };
  const auto of_buffer = [&](const PooledBuffer& buffer) {
    queue.Use(buffer);
    return Argument{.bits = buffer->number, .buffer = buffer.get()};
  };
  const size_t turn = record_count_ == 2 ? pass % 2 : 0;
  switch (parameter.kind) {
    case Kind::kBuffer: return of_buffer(*buffers[parameter.index]);
    case Kind::kScalars: return of_buffer(spilled_scalars_);
    case Kind::kFault: return of_buffer(record_buffers_.at(turn));
    case Kind::kEarlierFault: return of_buffer(record_buffers_.at(1 - turn));
    case Kind::kWord: return of_int(WordOf(prepared_.plan, range, parameter.index));
    case Kind::kPass: return of_int(pass);
    case Kind::kScalar:
      return {scalars_.at(parameter.index), SizeOf(binding_.scalars.at(parameter.index).type)};
  }
  KL_UNREACHABLE();
}

}  // namespace kernlift::runtime
