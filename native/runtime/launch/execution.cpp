#include "native/runtime/launch/execution.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <utility>

#include "native/driver/signal_guard.h"
#include "native/runtime/base/cancellation.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/launch/element_ranges.h"
#include "native/runtime/launch/launch_buffers.h"
#include "native/runtime/launch/submission.h"
#include "native/runtime/launch/volatile_watch.h"
#include "native/runtime/queue/traced_copy.h"
#include "translator/support/small_vector.h"

namespace kernlift::runtime {
namespace {

using SliceBuffer = LaunchBuffers::SliceBuffer;

/// Passes are queued without a wait between them for about this long, which bounds the delay of a cancel.
constexpr std::chrono::milliseconds kBatchTime{4};
constexpr int32_t kMaxBatch = 128;

/// A queue, and the step that it is working on.
struct Stream {
  const RangeSlice* slice = nullptr;  ///< Null in a launch without slices.
  std::vector<uint64_t> slice_scalars;
  std::optional<Submission> submission;
  std::list<SliceBuffer> parts;
  /// Last, so that the device is waited for before the rest goes.
  DeviceContext::QueueLease queue;
};

class Executor {
 public:
  Executor(const Program& program, const PreparedLaunch& launch, const Request& request, bool has_run)
      : program_(program),
        launch_(launch),
        slicing_(launch.HasSlices() ? launch.slicing.get() : nullptr),
        request_(request),
        context_(*launch.steps.front()->variant->context),
        uses_(slicing_ != nullptr ? slicing_->uses : launch.steps.front()->plan.buffers),
        watch_(program.binding(), request, uses_, slicing_),
        contention_{context_.HasWatchdog(), context_.NoteCaller() || IsCancellable() || watch_.Polls()},
        polls_(slicing_ == nullptr && watch_.Polls() && WillCut()),
        buffers_(program.binding(), request, context_, uses_, has_run, polls_),
        streams_(slicing_ == nullptr || slicing_->is_serial
                     ? 1
                     : std::min(Slicing::kInFlight, launch.steps.size())) {}

  Execution Run() {
    const auto would_reset = [](const auto& step) { return step->variant->speed->WouldReset(step->plan); };
    if (std::ranges::any_of(launch_.steps, would_reset))
      return {.failure = DescribeAvoidedReset(context_.device())};
    const std::shared_ptr<void> turn = request_.AwaitTurn(uses_);
    std::optional<driver::SignalGuard> guard;
    if (!std::ranges::all_of(launch_.steps, &Prepared::HasRun)) guard.emplace();
    // A CPU's driver compiles most of a kernel at its first launch.
    const Variant& first = *launch_.steps.front()->variant;
    const bool may_compile_long =
        guard && first.source.is_large && context_.device().target.architecture.is_host;
    const std::shared_ptr<void> watch = may_compile_long ? first.WatchBuild() : nullptr;
    try {
      for (Stream& stream : streams_) stream.queue = context_.AcquireQueue(request_.mode);
      CopyIn();
      ConfirmElementRanges(request_);
      RunPasses();
      if (MustRestart() || IsLogRefused()) {
        buffers_.DiscardResults(*streams_.front().queue);
        return std::move(done_);
      }
      if (request_.meanwhile) request_.meanwhile(uses_);
      CopyOut();
    } catch (const ReadingOutdated&) {
      Stop();
      if (std::optional<Execution> failed = has_started_ ? Discard() : std::nullopt) return *failed;
      throw;
    } catch (const cl::Error& error) {
      return Fail(Explain(error), false);
    } catch (const AtomicConflict& conflict) {
      return GiveWay(conflict);
    } catch (const Cancelled&) {
      Stop();
      if (has_started_) buffers_.KeepPartialResults();
      throw;
    } catch (...) {
      Stop();
      if (has_started_) buffers_.KeepResults();
      throw;
    }
    buffers_.KeepResults();
    done_.next_pass = next_pass_;
    return std::move(done_);
  }

 private:
  bool WillCut() const {
    return Submission(program_.binding(), *launch_.steps.front(), request_.facts.scalars, contention_)
        .WillCut();
  }

  bool IsBroughtBySlices(size_t buffer) const {
    return request_.LifetimeOf(buffer, slicing_) == Placement::Lifetime::kSlice;
  }

  bool IsFlag(size_t buffer) const {
    return program_.binding().buffers[buffer].holds_flags || !uses_[buffer].atomics.empty();
  }

  void CopyIn(size_t buffer, Queue& queue) {
    HostBuffer* host = request_.buffers[buffer].get();
    if (slicing_ != nullptr && LengthOf(slicing_->slices.front().windows[buffer]) != host->length())
      host = &trimmed_.emplace_back(*host, slicing_->slices.front().windows[buffer]);
    buffers_.CopyIn(
        buffer, *host, [this] { return HasFaulted(); }, queue);
    // Queues know nothing of each other, so slices that share a result must be told to take turns.
    takes_turns_ |= streams_.size() > 1 && !uses_[buffer].written.empty();
  }

  void CopyIn() {
    Queue& queue = *streams_.front().queue;
    TracedCopy copying(Activity::kCopyIn);
    watch_.Start(polls_);
    // An item that sees a flag must see the data that another thread stored before it.
    for (const bool takes_flags : {true, false}) {
      for (size_t i = 0; i < uses_.size(); ++i) {
        if (!IsBroughtBySlices(i) && IsFlag(i) == takes_flags) CopyIn(i, queue);
      }
      if (takes_flags) watch_.ConfirmStart();
    }
    const bool times_upload = watch_.FollowsPasses() && watch_.ChecksEnd();
    if ((streams_.size() > 1 || times_upload) && queue.IsBusy()) queue.Finish();
    copying.End(buffers_.transfers(), &queue);
    if (watch_.FollowsPasses()) watch_.NoteUpload(uses_);
  }

  /// No thread may learn of a pass that can still be taken back.
  bool MayStart(int32_t pass) const {
    const bool is_first = pass == request_.first_pass;
    return !request_.gate || request_.gate(is_first || !watch_.ChecksEnd() ? pass : -1) || is_first;
  }

  /// With one stream, the last step is left running, so that its results can be queued behind it.
  void RunPasses() {
    stage_ = Stage::kLaunch;
    const Traced running(Activity::kLaunch);
    const int32_t passes = request_.facts.passes;
    int32_t batch = 1;
    for (int32_t pass = request_.first_pass; pass < passes && !done_.fault && MayStart(pass);) {
      if (pass > request_.first_pass && watch_.ShouldPause()) {
        next_pass_ = pass;
        break;
      }
      const Span next{pass, pass + std::min(batch, passes - pass)};
      for (size_t step = 0; step < launch_.steps.size(); ++step) {
        Stream& stream = streams_[step % streams_.size()];
        Retire(stream);
        ThrowIfCancelled();
        Start(stream, step, next);
      }
      pass = static_cast<int32_t>(next.end);
      if (pass == passes && slicing_ == nullptr && !running && !program_.binding().may_restart) return;
      Stream& first = streams_.front();
      const bool can_batch = slicing_ == nullptr && first.submission->CanQueuePasses();
      const auto start = first.submission->start();
      for (size_t i = 0; i < streams_.size(); ++i)
        Retire(streams_[(launch_.steps.size() + i) % streams_.size()]);
      const bool was_quick = std::chrono::steady_clock::now() - start < kBatchTime;
      batch = can_batch && was_quick ? std::min(2 * batch, kMaxBatch) : std::max(batch / 2, 1);
    }
    running.End(request_.Items());
  }

  void Start(Stream& stream, size_t step, Span passes) {
    const Prepared& prepared = *launch_.steps[step];
    Queue& queue = *stream.queue;
    if (slicing_ == nullptr) {
      stream.submission.emplace(program_.binding(), prepared, request_.facts.scalars, contention_);
    } else {
      stream.slice = &slicing_->slices[step];
      stream.slice_scalars = request_.facts.scalars;
      stream.slice_scalars.insert(stream.slice_scalars.end(), stream.slice->scalars.begin(),
                                  stream.slice->scalars.end());
      stream.submission.emplace(slicing_->program->binding(), prepared, stream.slice_scalars, contention_);
    }
    stream.submission->Open(queue);
    if (polls_) stream.submission->ReportProgress([this](double share) { watch_.Poll(share); });
    SmallVector<const PooledBuffer*, 16> arguments;
    for (const Transfer& transfer : buffers_.transfers()) arguments.push_back(&transfer.device);
    if (slicing_ != nullptr) BringWindows(stream, prepared.plan, arguments);
    stream.submission->Enqueue(queue, arguments, passes, takes_turns_ ? &order_ : nullptr);
    has_started_ = true;
    if (slicing_ != nullptr) FetchWindows(stream);
  }

  void BringWindows(Stream& stream, const LaunchPlan& plan, std::span<const PooledBuffer*> arguments) {
    TracedCopy copying(Activity::kCopyIn);
    for (size_t i = 0; i < uses_.size(); ++i) {
      if (!IsBroughtBySlices(i)) continue;
      SliceBuffer& part = stream.parts.emplace_back(i, *request_.buffers[i], stream.slice->windows[i]);
      buffers_.CopyIn(
          part, plan.buffers[i], [this] { return HasFaulted(); }, *stream.queue);
      arguments[i] = &part.transfer.device;
      copying.Add(part.transfer);
    }
    copying.End();
  }

  /// Where there is room, results that replace the kernel's input wait on the device until every slice has
  /// run. A device that fails before that has then cost nothing. So do those that may announce other results.
  void FetchWindows(Stream& stream) {
    const bool can_wait = !slicing_->is_oversized && !slicing_->is_serial;
    for (auto next = stream.parts.begin(); can_wait && next != stream.parts.end();) {
      const auto part = next++;
      const BufferUse& use = uses_[part->buffer];
      if (!use.written.empty() && (!use.read.empty() || IsFlag(part->buffer)))
        waiting_.splice(waiting_.end(), stream.parts, part);
    }
    buffers_.CopyOut(stream.parts, false, *stream.queue);
    stream.queue->Flush();
  }

  /// Waits for the stream's step, if it has one.
  void Retire(Stream& stream) {
    if (!stream.submission) return;
    TracedCopy copying(Activity::kCopyOut);
    Finish(*stream.queue);
    for (const SliceBuffer& part : stream.parts) copying.Add(part.transfer);
    copying.End();
    buffers_.NoteDeliveries(stream.parts);
    stream.parts.clear();
    std::optional<FaultRecord> fault = stream.submission->Close(*stream.queue);
    stream.submission.reset();
    if (!fault || done_.fault) return;
    if (stream.slice != nullptr) fault->item.at(slicing_->dimension) += stream.slice->origin;
    done_.fault = fault;
  }

  bool HasFaulted() const {
    return done_.fault || std::ranges::any_of(streams_, [](const Stream& stream) {
             return stream.submission && stream.submission->fault();
           });
  }

  bool MustRestart() const {
    return program_.binding().may_restart && done_.fault && program_.Describe(*done_.fault).IsStop();
  }

  bool IsLogRefused() {
    if (!request_.accepts_log) return false;
    buffers_.FetchLog(*streams_.front().queue);
    return !request_.accepts_log();
  }

  void CopyOut() {
    Stream& stream = streams_.front();
    TracedCopy copying(Activity::kCopyOut);
    if (watch_.ChecksEnd()) stream.queue->CheckBeforeDelivery([this] { watch_.ConfirmEnd(); });
    buffers_.CopyOut(waiting_, true, *stream.queue);
    if (stream.submission) {
      Retire(stream);
    } else if (stream.queue->IsBusy()) {
      Finish(*stream.queue);
    }
    for (const SliceBuffer& part : waiting_) copying.Add(part.transfer);
    copying.End(buffers_.transfers());
  }

  void Finish(Queue& queue) {
    queue.Finish();
    for (Event& event : queue.TakeEvents()) done_.events.push_back(std::move(event));
  }

  Diagnostic Explain(const cl::Error& error) {
    for (const Stream& stream : streams_) {
      if (!stream.submission || !stream.submission->has_started()) continue;
      const Seconds time = stream.submission->RunningTime();
      if (!IsReset(error, time, context_.device())) continue;
      stream.submission->NoteReset();
      context_.Retire();
      return DescribeReset(error, time, context_.device());
    }
    if (context_.IsRetired()) return DescribeOthersReset(error, context_.device());
    return DescribeError(error, stage_, context_.device());
  }

  /// A conflict that is noticed before any result has reached Java leaves no trace.
  Execution GiveWay(const AtomicConflict& conflict) {
    Stop();
    Diagnostic reason = DescribeConflict(conflict.name, context_.device());
    if (buffers_.HasDelivered()) return Fail(std::move(reason), true);
    return Discard().value_or(Execution{.failure = std::move(reason)});
  }

  /// Gives the failure if the device cannot take its results back.
  std::optional<Execution> Discard() {
    try {
      buffers_.DiscardResults(*context_.AcquireQueue(request_.mode));
    } catch (const cl::Error& error) {
      return Fail(DescribeError(error, Stage::kTransfer, context_.device()), true);
    }
    return std::nullopt;
  }

  Execution Fail(Diagnostic reason, bool would_differ) {
    Stop();
    Execution failed{.failure = std::move(reason)};
    if (has_started_) buffers_.AssessDamage(would_differ, failed);
    return failed;
  }

  void Stop() {
    for (Stream& stream : streams_) {
      has_started_ |= stream.submission && stream.submission->has_started();
      stream.queue.reset();
      buffers_.NoteDeliveries(stream.parts);
    }
    buffers_.NoteDeliveries(waiting_);
  }

  const Program& program_;
  const PreparedLaunch& launch_;
  const Slicing* slicing_;  ///< Null for a launch without slices.
  const Request& request_;
  DeviceContext& context_;
  const std::vector<BufferUse>& uses_;
  VolatileWatch watch_;
  const Contention contention_;
  const bool polls_;
  std::list<WindowView> trimmed_;
  LaunchBuffers buffers_;
  std::list<SliceBuffer> waiting_;
  std::vector<Stream> streams_;
  Queue::Order order_;
  bool takes_turns_ = false;
  Stage stage_ = Stage::kTransfer;
  bool has_started_ = false;
  std::optional<int32_t> next_pass_;
  Execution done_;
};

}  // namespace

Execution Execute(const Program& program, const PreparedLaunch& launch, const Request& request,
                  bool has_run) {
  return Executor(program, launch, request, has_run).Run();
}

}  // namespace kernlift::runtime
