#include "native/runtime/sliced_execution.h"

#include <algorithm>
#include <list>
#include <utility>

#include "native/driver/signal_guard.h"
#include "native/runtime/failure.h"
#include "native/runtime/holdings.h"
#include "native/runtime/submission.h"
#include "native/runtime/traced_copy.h"

namespace kernlift::runtime {
namespace {

/// A window of one buffer, on the device for one slice.
struct Visit {
  Visit(size_t buffer, HostBuffer& whole, const Window& window) : buffer(buffer), view(whole, window) {}

  size_t buffer;
  WindowView view;
  Transfer transfer;
  Span written;
};

/// A lane, and the slice that it is working on.
struct Track {
  const RangeSlice* slice = nullptr;
  const Prepared* prepared = nullptr;
  std::vector<uint64_t> scalars;
  std::optional<Submission> submission;
  std::list<Visit> visits;
  std::vector<std::shared_ptr<std::byte>> loans;
  /// Last, so that the device is waited for before the rest goes.
  DeviceContext::LaneLease lane;
};

std::vector<BufferUse> UsesOf(const Slicing& slicing) {
  std::vector<BufferUse> uses;
  uses.reserve(slicing.buffers.size());
  for (const Slicing::Buffer& buffer : slicing.buffers) uses.push_back(buffer.use);
  return uses;
}

class SliceExecutor {
 public:
  SliceExecutor(const Binding& binding, const Route& route, const Request& request)
      : binding_(binding),
        route_(route),
        slicing_(*route.slicing),
        request_(request),
        context_(*route.steps.front()->context),
        uses_(UsesOf(slicing_)),
        holdings_(binding, request, context_, uses_, false),
        tracks_(slicing_.is_serial ? 1 : std::min(Slicing::kInFlight, slicing_.slices.size())) {}

  Execution Run() {
    std::optional<driver::SignalGuard> guard;
    if (!std::ranges::all_of(route_.steps, &Prepared::HasRun)) guard.emplace();
    try {
      for (Track& track : tracks_) track.lane = context_.AcquireLane(request_.mode);
      CopyIn();
      stage_ = Stage::kLaunch;
      const Traced running(Activity::kLaunch);
      for (int32_t pass = 0; MayStart(pass); ++pass) RunPass(pass);
      running.End(request_.Items());
      CopyOut();
    } catch (const cl::Error& error) {
      Stop();
      Execution failed{.failure = DescribeError(error, stage_, context_.device())};
      if (has_started_) holdings_.AssessDamage(failed);
      return failed;
    } catch (...) {
      Stop();
      if (has_started_) holdings_.NoteResidentResults();
      throw;
    }
    holdings_.NoteResidentResults();
    return std::move(done_);
  }

 private:
  bool IsLendable(size_t buffer) const {
    return borrows_ && request_.buffers[buffer]->IsOneArray() && request_.KeeperOf(buffer) == nullptr;
  }
  bool IsHeld(size_t buffer) const { return slicing_.buffers[buffer].is_shared && !IsLendable(buffer); }
  bool IsUpdated(size_t buffer) const {
    return !uses_[buffer].read.empty() && !uses_[buffer].written.empty();
  }

  /// Copies the shared buffers that are neither lent nor on the device yet.
  void CopyIn() {
    Lane& lane = *tracks_.front().lane;
    TracedCopy copying(Activity::kCopyIn);
    for (size_t i = 0; i < uses_.size(); ++i) {
      if (!IsHeld(i) || holdings_.transfers()[i].device) continue;
      HostBuffer& whole = *request_.buffers[i];
      const Window& window = slicing_.slices.front().windows[i];
      holdings_.CopyIn(i, LengthOf(window) == whole.length() ? whole : trimmed_.emplace_back(whole, window),
                       lane);
      // Queues know nothing of each other, so slices that share a result must be told to take turns.
      takes_turns_ |= tracks_.size() > 1 && !uses_[i].written.empty();
    }
    if (tracks_.size() > 1 && lane.IsBusy()) lane.Finish();
    copying.End(holdings_.transfers(), &lane);
  }

  bool MayStart(int32_t pass) const {
    return pass < request_.facts.passes && !done_.fault && request_.MayStart(pass);
  }

  void RunPass(int32_t pass) {
    const size_t count = slicing_.slices.size();
    for (size_t next = 0; next < count + tracks_.size(); ++next) {
      Track& track = tracks_[next % tracks_.size()];
      if (track.slice != nullptr) Retire(track);
      if (next < count) Start(track, next, pass);
    }
  }

  void Start(Track& track, size_t number, int32_t pass) {
    const RangeSlice& slice = slicing_.slices[number];
    const Prepared& prepared = *route_.steps[number];
    Lane& lane = *track.lane;
    track.slice = &slice;
    track.prepared = &prepared;
    track.scalars = request_.facts.scalars;
    track.scalars.insert(track.scalars.end(), slice.scalars.begin(), slice.scalars.end());
    track.submission.emplace(slicing_.program ? slicing_.program->binding() : binding_, prepared,
                             track.scalars);
    track.submission->Open(lane);

    const bool may_lend = ClaimCores(prepared);
    std::vector<Transfer> buffers(holdings_.transfers().begin(), holdings_.transfers().end());
    TracedCopy copying(Activity::kCopyIn);
    for (size_t i = 0; i < buffers.size(); ++i) {
      const bool is_lent =
          may_lend && IsLendable(i) && slice.windows[i].size() == 1 && LengthOf(slice.windows[i]) > 0;
      if (!IsHeld(i) && !is_lent) copying.Add(buffers[i] = Bring(i, track));
    }
    copying.End();
    std::vector<size_t> lent_outputs;
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].device) continue;
      buffers[i].device = Lend(i, track);
      if (!uses_[i].written.empty()) lent_outputs.push_back(i);
    }
    track.submission->Enqueue(lane, buffers, {pass, pass + 1}, takes_turns_ ? &order_ : nullptr);
    has_started_ = true;
    for (const size_t buffer : lent_outputs) holdings_.NoteTouched(buffer);
    if (!track.loans.empty()) {
      buffers.clear();
      lane.Wait();
      track.loans.clear();
    }
    FetchResults(track);
  }

  /// Says whether the slice is sure to be over soon. A driver may compile during the first launch of a size.
  bool ClaimCores(const Prepared& prepared) {
    if (borrows_ && prepared.HasRun()) {
      shared_cores_ = {};
      reserved_cores_ = context_.TryReserveCores();
      if (!reserved_cores_) StopBorrowing();
    }
    if (!reserved_cores_ && !shared_cores_) shared_cores_ = context_.ShareCores();
    return reserved_cores_.owns_lock();
  }

  /// Otherwise every slice would wait for the busy device, and then copy the shared arrays anew.
  void StopBorrowing() {
    borrows_ = false;
    // What earlier slices wrote is in Java's arrays, and must outlast the copy out.
    for (BufferUse& use : uses_) use.written_in_full &= !has_started_;
    CopyIn();
  }

  Transfer Bring(size_t buffer, Track& track) {
    Visit& visit = track.visits.emplace_back(buffer, *request_.buffers[buffer], track.slice->windows[buffer]);
    const BufferUse& use = track.prepared->plan.buffers[buffer];
    visit.written = use.written;
    return visit.transfer = Provide(visit.view, binding_.buffers[buffer].name, use, context_, *track.lane);
  }

  PooledBuffer Lend(size_t buffer, Track& track) {
    HostBuffer& host = *request_.buffers[buffer];
    const Span span = track.slice->windows[buffer].front();
    const bool is_written = !uses_[buffer].written.empty();
    std::byte* elements = track.loans.emplace_back(host.Lend(is_written)).get();
    return context_.pool().Wrap(elements + host.BytesOf(span.begin), host.BytesOf(LengthOf(span)),
                                is_written);
  }

  /// Where there is room, results that replace the kernel's input wait on the device until every slice has
  /// run. A device that fails before that has then cost nothing.
  void FetchResults(Track& track) {
    const bool can_wait = !slicing_.is_oversized && !slicing_.is_serial;
    for (auto next = track.visits.begin(); next != track.visits.end();) {
      const auto visit = next++;
      if (can_wait && IsUpdated(visit->buffer)) {
        waiting_.splice(waiting_.end(), track.visits, visit);
      } else {
        track.lane->Download(visit->transfer, visit->written);
      }
    }
    track.lane->Flush();
  }

  void Retire(Track& track) {
    TracedCopy copying(Activity::kCopyOut);
    Finish(*track.lane);
    for (const Visit& visit : track.visits) copying.Add(visit.transfer);
    copying.End();
    reserved_cores_ = {};
    NoteDeliveries(track.visits);
    track.visits.clear();
    track.prepared->NoteRun();
    std::optional<FaultRecord> fault = track.submission->Close(*track.lane);
    if (fault && !done_.fault) {
      fault->item.at(slicing_.dimension) += track.slice->origin;
      done_.fault = fault;
    }
    track.slice = nullptr;
  }

  void CopyOut() {
    Lane& lane = *tracks_.front().lane;
    TracedCopy copying(Activity::kCopyOut);
    holdings_.CopyOut(lane);
    for (Visit& visit : waiting_) lane.Download(visit.transfer, visit.written);
    if (lane.IsBusy()) Finish(lane);
    for (const Visit& visit : waiting_) copying.Add(visit.transfer);
    copying.End(holdings_.transfers());
  }

  void Finish(Lane& lane) {
    lane.Finish();
    for (Event& event : lane.TakeEvents()) done_.events.push_back(std::move(event));
  }

  void NoteDeliveries(const std::list<Visit>& visits) {
    for (const Visit& visit : visits) {
      if (visit.transfer.is_touched) holdings_.NoteTouched(visit.buffer);
    }
  }

  void Stop() {
    for (Track& track : tracks_) {
      track.lane.reset();
      track.loans.clear();
      NoteDeliveries(track.visits);
    }
    NoteDeliveries(waiting_);
  }

  const Binding& binding_;
  const Route& route_;
  const Slicing& slicing_;
  const Request& request_;
  DeviceContext& context_;
  std::vector<BufferUse> uses_;
  std::list<WindowView> trimmed_;
  Holdings holdings_;
  std::list<Visit> waiting_;
  std::shared_lock<std::shared_timed_mutex> shared_cores_;
  std::unique_lock<std::shared_timed_mutex> reserved_cores_;
  std::vector<Track> tracks_;
  Lane::Order order_;
  bool borrows_ = slicing_.is_in_place;
  bool takes_turns_ = false;
  Stage stage_ = Stage::kTransfer;
  bool has_started_ = false;
  Execution done_;
};

}  // namespace

Execution ExecuteSlices(const Binding& binding, const Route& route, const Request& request) {
  return SliceExecutor(binding, route, request).Run();
}

}  // namespace kernlift::runtime
