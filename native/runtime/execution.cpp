#include "native/runtime/execution.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <utility>

#include "native/driver/signal_guard.h"
#include "native/runtime/failure.h"
#include "native/runtime/launch_buffers.h"
#include "native/runtime/submission.h"
#include "native/runtime/traced_copy.h"
#include "translator/support/small_vector.h"

namespace kernlift::runtime {
namespace {

using Visit = LaunchBuffers::Visit;

/// Passes are queued without a wait between them for about this long, which bounds the delay of a cancel.
constexpr std::chrono::milliseconds kBatchTime{4};
constexpr int32_t kMaxBatch = 128;

/// A lane, and the step that it is working on.
struct Track {
  const RangeSlice* slice = nullptr;  ///< Null in a launch without slices.
  std::vector<uint64_t> slice_scalars;
  std::optional<Submission> submission;
  std::list<Visit> visits;
  /// Last, so that the device is waited for before the rest goes.
  DeviceContext::LaneLease lane;
};

class Executor {
 public:
  Executor(const Program& program, const Route& route, const Request& request, bool has_run)
      : program_(program),
        route_(route),
        slicing_(route.HasSlices() ? route.slicing.get() : nullptr),
        request_(request),
        context_(*route.steps.front()->variant->context),
        patience_{context_.HasWatchdog(), context_.NoteCaller()},
        uses_(slicing_ != nullptr ? slicing_->uses : route.steps.front()->plan.buffers),
        buffers_(program.binding(), request, context_, uses_, has_run),
        tracks_(slicing_ == nullptr || slicing_->is_serial
                    ? 1
                    : std::min(Slicing::kInFlight, route.steps.size())) {}

  Execution Run() {
    const auto would_reset = [](const auto& step) { return step->variant->speed->WouldReset(step->plan); };
    if (std::ranges::any_of(route_.steps, would_reset))
      return {.failure = DescribeAvoidedReset(context_.device())};
    const std::shared_ptr<void> turn = request_.AwaitTurn(uses_);
    std::optional<driver::SignalGuard> guard;
    if (!std::ranges::all_of(route_.steps, &Prepared::HasRun)) guard.emplace();
    // A CPU's driver compiles most of a kernel at its first launch.
    const Variant& first = *route_.steps.front()->variant;
    const bool may_compile_long = guard && first.source.is_large && context_.device().limits.is_cpu;
    const std::shared_ptr<void> watch = may_compile_long ? first.WatchBuild() : nullptr;
    try {
      for (Track& track : tracks_) track.lane = context_.AcquireLane(request_.mode);
      CopyIn();
      RunPasses();
      if (MustRestart()) {
        buffers_.DiscardResults(*tracks_.front().lane);
        return std::move(done_);
      }
      CopyOut();
    } catch (const cl::Error& error) {
      return Fail(Explain(error), false);
    } catch (const AtomicConflict& conflict) {
      return GiveWay(conflict);
    } catch (...) {
      Stop();
      if (has_started_) buffers_.KeepResults();
      throw;
    }
    buffers_.KeepResults();
    return std::move(done_);
  }

 private:
  bool IsBroughtBySlices(size_t buffer) const { return slicing_ != nullptr && !slicing_->is_shared[buffer]; }

  bool IsFlag(size_t buffer) const {
    return program_.binding().buffers[buffer].is_volatile || !uses_[buffer].atomics.empty();
  }

  void CopyIn(size_t buffer, Lane& lane) {
    HostBuffer* host = request_.buffers[buffer].get();
    if (slicing_ != nullptr && LengthOf(slicing_->slices.front().windows[buffer]) != host->length())
      host = &trimmed_.emplace_back(*host, slicing_->slices.front().windows[buffer]);
    buffers_.CopyIn(
        buffer, *host, [this] { return HasFaulted(); }, lane);
    // Queues know nothing of each other, so slices that share a result must be told to take turns.
    takes_turns_ |= tracks_.size() > 1 && !uses_[buffer].written.empty();
  }

  void CopyIn() {
    Lane& lane = *tracks_.front().lane;
    TracedCopy copying(Activity::kCopyIn);
    // An item that sees a flag must see the data that another thread stored before it.
    for (const bool takes_flags : {true, false}) {
      for (size_t i = 0; i < uses_.size(); ++i) {
        if (!IsBroughtBySlices(i) && IsFlag(i) == takes_flags) CopyIn(i, lane);
      }
    }
    if (tracks_.size() > 1 && lane.IsBusy()) lane.Finish();
    copying.End(buffers_.transfers(), &lane);
  }

  /// With one track, the last step is left running, so that its results can be queued behind it.
  void RunPasses() {
    stage_ = Stage::kLaunch;
    const Traced running(Activity::kLaunch);
    const int32_t passes = request_.facts.passes;
    int32_t batch = 1;
    for (int32_t pass = 0; pass < passes && !done_.fault && request_.MayStart(pass);) {
      const Span next{pass, pass + std::min(batch, passes - pass)};
      for (size_t step = 0; step < route_.steps.size(); ++step) {
        Track& track = tracks_[step % tracks_.size()];
        Retire(track);
        Start(track, step, next);
      }
      pass = static_cast<int32_t>(next.end);
      if (pass == passes && slicing_ == nullptr && !running && !program_.binding().may_restart) return;
      Track& first = tracks_.front();
      const bool can_batch = slicing_ == nullptr && first.submission->CanQueuePasses();
      const auto start = first.submission->start();
      for (size_t i = 0; i < tracks_.size(); ++i) Retire(tracks_[(route_.steps.size() + i) % tracks_.size()]);
      const bool was_quick = std::chrono::steady_clock::now() - start < kBatchTime;
      batch = can_batch && was_quick ? std::min(2 * batch, kMaxBatch) : std::max(batch / 2, 1);
    }
    running.End(request_.Items());
  }

  void Start(Track& track, size_t step, Span passes) {
    const Prepared& prepared = *route_.steps[step];
    Lane& lane = *track.lane;
    if (slicing_ == nullptr) {
      track.submission.emplace(program_.binding(), prepared, request_.facts.scalars, patience_);
    } else {
      track.slice = &slicing_->slices[step];
      track.slice_scalars = request_.facts.scalars;
      track.slice_scalars.insert(track.slice_scalars.end(), track.slice->scalars.begin(),
                                 track.slice->scalars.end());
      track.submission.emplace(slicing_->program->binding(), prepared, track.slice_scalars, patience_);
    }
    track.submission->Open(lane);
    SmallVector<const PooledBuffer*, 16> arguments;
    for (const Transfer& transfer : buffers_.transfers()) arguments.push_back(&transfer.device);
    if (slicing_ != nullptr) BringWindows(track, prepared.plan, arguments);
    track.submission->Enqueue(lane, arguments, passes, takes_turns_ ? &order_ : nullptr);
    has_started_ = true;
    if (slicing_ != nullptr) FetchWindows(track);
  }

  void BringWindows(Track& track, const LaunchPlan& plan, std::span<const PooledBuffer*> arguments) {
    TracedCopy copying(Activity::kCopyIn);
    for (size_t i = 0; i < uses_.size(); ++i) {
      if (!IsBroughtBySlices(i)) continue;
      Visit& visit = track.visits.emplace_back(i, *request_.buffers[i], track.slice->windows[i]);
      buffers_.CopyIn(
          visit, plan.buffers[i], [this] { return HasFaulted(); }, *track.lane);
      arguments[i] = &visit.transfer.device;
      copying.Add(visit.transfer);
    }
    copying.End();
  }

  /// Where there is room, results that replace the kernel's input wait on the device until every slice has
  /// run. A device that fails before that has then cost nothing. So do those that may announce other results.
  void FetchWindows(Track& track) {
    const bool can_wait = !slicing_->is_oversized && !slicing_->is_serial;
    for (auto next = track.visits.begin(); can_wait && next != track.visits.end();) {
      const auto visit = next++;
      const BufferUse& use = uses_[visit->buffer];
      if (!use.written.empty() && (!use.read.empty() || IsFlag(visit->buffer)))
        waiting_.splice(waiting_.end(), track.visits, visit);
    }
    buffers_.CopyOut(track.visits, false, *track.lane);
    track.lane->Flush();
  }

  /// Waits for the track's step, if it has one.
  void Retire(Track& track) {
    if (!track.submission) return;
    TracedCopy copying(Activity::kCopyOut);
    Finish(*track.lane);
    for (const Visit& visit : track.visits) copying.Add(visit.transfer);
    copying.End();
    buffers_.NoteDeliveries(track.visits);
    track.visits.clear();
    std::optional<FaultRecord> fault = track.submission->Close(*track.lane);
    track.submission.reset();
    if (!fault || done_.fault) return;
    if (track.slice != nullptr) fault->item.at(slicing_->dimension) += track.slice->origin;
    done_.fault = fault;
  }

  bool HasFaulted() const {
    return done_.fault || std::ranges::any_of(tracks_, [](const Track& track) {
             return track.submission && track.submission->fault();
           });
  }

  bool MustRestart() const {
    return program_.binding().may_restart && done_.fault && program_.Describe(*done_.fault).IsStop();
  }

  void CopyOut() {
    Track& track = tracks_.front();
    TracedCopy copying(Activity::kCopyOut);
    buffers_.CopyOut(waiting_, true, *track.lane);
    if (track.submission) {
      Retire(track);
    } else if (track.lane->IsBusy()) {
      Finish(*track.lane);
    }
    for (const Visit& visit : waiting_) copying.Add(visit.transfer);
    copying.End(buffers_.transfers());
  }

  void Finish(Lane& lane) {
    lane.Finish();
    for (Event& event : lane.TakeEvents()) done_.events.push_back(std::move(event));
  }

  Diagnostic Explain(const cl::Error& error) {
    for (const Track& track : tracks_) {
      if (!track.submission || !track.submission->has_started()) continue;
      const Seconds time = track.submission->RunningTime();
      if (!IsReset(error, time, context_.device())) continue;
      track.submission->NoteReset();
      context_.Retire();
      return DescribeReset(error, time, context_.device());
    }
    if (context_.IsRetired()) return DescribeOthersReset(error, context_.device());
    return DescribeError(error, stage_, context_.device());
  }

  /// A conflict that is noticed before any result has reached Java leaves no trace.
  Execution GiveWay(const AtomicConflict& conflict) {
    Stop();
    if (buffers_.HasDelivered()) return Fail(DescribeConflict(conflict.name, context_.device()), true);
    try {
      buffers_.DiscardResults(*context_.AcquireLane(request_.mode));
    } catch (const cl::Error& error) {
      return Fail(DescribeError(error, Stage::kTransfer, context_.device()), true);
    }
    return {.failure = DescribeConflict(conflict.name, context_.device())};
  }

  Execution Fail(Diagnostic reason, bool would_differ) {
    Stop();
    Execution failed{.failure = std::move(reason)};
    if (has_started_) buffers_.AssessDamage(would_differ, failed);
    return failed;
  }

  void Stop() {
    for (Track& track : tracks_) {
      has_started_ |= track.submission && track.submission->has_started();
      track.lane.reset();
      buffers_.NoteDeliveries(track.visits);
    }
    buffers_.NoteDeliveries(waiting_);
  }

  const Program& program_;
  const Route& route_;
  const Slicing* slicing_;  ///< Null for a launch without slices.
  const Request& request_;
  DeviceContext& context_;
  const Patience patience_;
  const std::vector<BufferUse>& uses_;
  std::list<WindowView> trimmed_;
  LaunchBuffers buffers_;
  std::list<Visit> waiting_;
  std::vector<Track> tracks_;
  Lane::Order order_;
  bool takes_turns_ = false;
  Stage stage_ = Stage::kTransfer;
  bool has_started_ = false;
  Execution done_;
};

}  // namespace

Execution Execute(const Program& program, const Route& route, const Request& request, bool has_run) {
  return Executor(program, route, request, has_run).Run();
}

}  // namespace kernlift::runtime
