#include "native/runtime/batch/batch_queue.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "native/runtime/base/cancellation.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/batch/admission.h"
#include "native/runtime/launch/element_ranges.h"
#include "native/runtime/launch/sizes.h"
#include "native/runtime/launch/submission.h"
#include "native/runtime/queue/traced_copy.h"
#include "translator/support/format.h"
#include "translator/support/small_vector.h"

namespace kernlift::runtime {
namespace {

// The queue is waited for at any of these. That bounds its memory, the work that follows a fault, and the
// time for which a cancel or another thread's launch has to wait.
constexpr size_t kMostLaunches = 1024;
constexpr size_t kMostFaultRecords = 128;
constexpr double kMostSeconds = 0.2;
/// Each look-up of an array goes through all tables.
constexpr size_t kMostTables = 64;
/// These are compared without a call of the JVM.
constexpr size_t kMostNative = 2048;
/// A driver may hold commands back until it is flushed.
constexpr size_t kLaunchesToFlush = 16;
/// Fewer launches before a wait do not repay waking the feeder.
constexpr size_t kLaunchesToFeed = 4;

/// Takes the download of any one element of an array, in the array's place.
struct OneElement final : HostBuffer {
  explicit OneElement(const HostBuffer& array) : HostBuffer(array.BytesOf(1), array.length()) {}

  void Read(Span /*span*/, void* /*to*/) override { KL_UNREACHABLE(); }
  void Write(Span /*span*/, const void* from) override { std::memcpy(&bits, from, BytesOf(1)); }

  uint64_t bits = 0;
};

}  // namespace

/// One launch on its way into the queue.
class BatchQueue::Launch {
 public:
  Launch(BatchQueue& batch, const Program& program, const Prepared& prepared, const Request& request,
         const Role& role, const ResidentLock& lock)
      : batch_(batch),
        queue_(*batch.queue_),
        context_(*batch.context_),
        binding_(program.binding()),
        uses_(prepared.plan.buffers),
        request_(request),
        role_(role),
        lock_(lock),
        submission_(binding_, prepared, request.facts.scalars,
                    {context_.HasWatchdog(), context_.NoteCaller() || IsCancellable()}),
        buffers_(uses_.size()) {}

  /// Finds the arrays that are held already, or says why they cannot serve.
  std::optional<Diagnostic> FindArrays() {
    uint64_t bytes = batch_.arrays_.bytes();
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const HostBuffer& array = *request_.buffers[i];
      if (!IsMadeOfArrays(binding_, i)) continue;
      const bool is_resident = request_.KeeperOf(i) != nullptr;
      buffers_[i].held = is_resident ? nullptr : batch_.arrays_.Find(array);
      if (!is_resident && !HeldArray::CanMerge(buffers_[i].held, uses_[i])) {
        return NotQueued(Format("it uses the values of its atomic updates to {}, or mixes kinds of them, and "
                                "other threads may update that array too",
                                binding_.buffers[i].name),
                         "Keep the array in a Resident block.");
      }
      if (buffers_[i].held != nullptr) continue;
      if (batch_.arrays_.FindOverlapping(array) != nullptr) {
        return NotQueued(Format("an earlier launch reached {} in another way", binding_.buffers[i].name),
                         array.IsNative() ? "Give each launch the same view of it, with values of one size."
                                          : "Give each launch a matrix as a whole, or each its rows.");
      }
      const size_t most = array.IsNative() ? kMostNative : kMostTables;
      if (!is_resident && !array.IsOneArray() && batch_.arrays_.CountTables(array.IsNative()) >= most) {
        return NotQueued(
            Format("the batch has used {} {}", most, array.IsNative() ? "buffers and segments" : "matrices"),
            "Reuse them, or use arrays of one dimension.");
      }
      if (!is_resident) bytes += array.BytesOf(array.length());
    }
    if (bytes <= context_.device().target.memory_bytes / 2) return std::nullopt;
    return NotQueued("the batch's arrays would take more than half of the device's memory",
                     "Keep the arrays that are used most in a Resident block.");
  }

  void CopyIn() {
    TracedCopy copying(Activity::kCopyIn);
    is_sure_to_run_ = !batch_.MayHaveFault() && !(IsCancellable() && submission_.WillCut());
    for (size_t i = 0; i < buffers_.size(); ++i) {
      Transfer transfer{.host = request_.buffers[i].get(), .name = binding_.buffers[i].name};
      if (request_.KeeperOf(i) != nullptr) {
        BindResident(i, transfer);
      } else if (IsMadeOfArrays(binding_, i) && transfer.host->length() > 0) {
        BindHeld(i, transfer);
      } else {
        transfer.device = context_.pool().Acquire(transfer.host->BytesOf(transfer.host->length()),
                                                  context_.StorageFor(queue_));
        queue_.Upload(transfer, uses_[i].read);
      }
      copying.Add(transfer);
      buffers_[i].device = std::move(transfer.device);
    }
    copying.End();
    ConfirmElementRanges(request_);
    for (const ElementRange& each : request_.facts.element_ranges)
      batch_.residents_.NoteReliance(*buffers_[each.buffer].copy, queue_);
  }

  void Enqueue(PooledBuffer own_record, PooledBuffer earlier_record) {
    submission_.Open(queue_, std::move(own_record), std::move(earlier_record));
    if (queue_.HasFeeder() && batch_.launches_ > kLaunchesToFeed) submission_.AllowFeeder();
    SmallVector<const PooledBuffer*, 16> arguments;
    for (const Buffer& buffer : buffers_) arguments.push_back(&buffer.device);
    submission_.Enqueue(queue_, arguments, {0, 1}, nullptr);
  }

  bool has_started() const { return submission_.has_started(); }

  void NoteResults(int32_t ticket) {
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].held != nullptr) buffers_[i].held->NoteLaunch(uses_[i], IsFilled(i));
      if (buffers_[i].copy == nullptr) continue;
      if (!is_sure_to_run_ && !uses_[i].written.empty())
        batch_.residents_.NoteUnsure(lock_.ArrayOf(i), ticket);
      buffers_[i].copy->NoteLaunch(uses_[i]);
    }
    lock_.NoteUse(request_);
  }

  /// As `ResidentLock::Sample`, but only for the arrays that are due.
  void SampleResidents() {
    const uint64_t stretch = batch_.residents_.stretch();
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].copy == nullptr || uses_[i].surely_read.empty()) continue;
      ResidentArray& array = *lock_.ArrayOf(i);
      if (!array.IsSampleDue(stretch) || !array.SampleHasChanged(*request_.buffers[i], uses_[i])) continue;
      // After a fault Java takes back what it has stored since.
      batch_.Wait();
      array.NoteMissedChange();
    }
  }

 private:
  struct Buffer {
    HeldArray* held = nullptr;
    Residency::Copy* copy = nullptr;
    PooledBuffer device;
  };

  bool IsFilled(size_t buffer) const {
    return role_.IsScratch(buffer) || (is_sure_to_run_ && uses_[buffer].IsFilled());
  }

  void BindHeld(size_t buffer, Transfer& transfer) {
    HeldArray*& held = buffers_[buffer].held;
    if (held == nullptr)
      held = &batch_.arrays_.Add(*transfer.host, binding_.buffers[buffer].name, context_, queue_);
    if (role_.IsScratch(buffer)) held->NoteLaunch(uses_[buffer], true);
    held->Provide(transfer, uses_[buffer], IsFilled(buffer), queue_);
  }

  void BindResident(size_t buffer, Transfer& transfer) {
    const BufferUse& use = uses_[buffer];
    Residency::Copy& copy =
        request_.KeeperOf(buffer)->Bind(*transfer.host, binding_.buffers[buffer].name, context_,
                                        context_.StorageFor(queue_), batch_.residents_.fence());
    buffers_[buffer].copy = &copy;
    transfer.device = copy.device;
    const bool needs_range = request_.facts.RangeOfElements(buffer) != nullptr;
    copy.holds_indices |= needs_range;
    if (needs_range && !copy.range && !copy.is_stale) {
      batch_.Wait();
      copy.Measure(context_);
    }
    if (!copy.is_stale && use.written.empty()) return;
    copy.PrepareChange(batch_.residents_.reliance());
    batch_.residents_.Note(lock_.ArrayOf(buffer), queue_);
    const Span all{0, transfer.host->length()};
    if (!copy.is_stale || (IsFilled(buffer) && use.read.empty() && use.written == all)) return;
    // After a fault Java takes back what it has stored since, which a resident copy must not have seen.
    batch_.Wait();
    copy.Upload(transfer, use, queue_);
  }

  BatchQueue& batch_;
  Queue& queue_;
  DeviceContext& context_;
  const Binding& binding_;
  const std::vector<BufferUse>& uses_;
  const Request& request_;
  const Role& role_;
  const ResidentLock& lock_;
  Submission submission_;
  std::vector<Buffer> buffers_;
  bool is_sure_to_run_ = false;  ///< With all its work items.
};

void BatchQueue::Enqueue(Executable& executable, Request& request, const Ticket& ticket, const Role& role,
                         Outcome& outcome) {
  if (IsBacklogFull()) Wait();
  const ResidentLock lock(request, device_, outcome);
  if (outcome.status != Status::kDone) return;
  if (!lock.ServesAll(request)) {
    return outcome.Refuse(
        {NotQueued("it reaches a resident array in another way than Resident.of was given it",
                   "Give Resident.of the arrays that the launches use.")});
  }
  Executable& sized = TakeSizes(executable, request, [this](const HostBuffer& array) {
    const HeldArray* held = arrays_.FindOverlapping(array);
    return held != nullptr && held->HasResults();
  });
  WithElementRanges(sized.program(), request, [&] {
    request.facts.may_follow_fault = MayHaveFault();
    PlanAndEnqueue(sized, request, ticket, role, lock, outcome);
  });
}

void BatchQueue::PlanAndEnqueue(Executable& sized, const Request& request, const Ticket& ticket,
                                const Role& role, const ResidentLock& lock, Outcome& outcome) {
  const auto found = sized.whole().Prepare(device_, request.facts, request.options, outcome);
  if (!found) return outcome.Refuse(found.errors());
  const Prepared& prepared = **found;
  const LaunchPlan& plan = prepared.plan;
  const std::shared_ptr<DeviceContext>& context = prepared.variant->context;
  if (const auto obstacle =
          ObstacleToQueueing(sized.program().binding(), plan, request, context->HasWatchdog()))
    return outcome.Refuse({*obstacle});
  const bool is_independent =
      std::ranges::all_of(plan.shared_buffers, [&](size_t i) { return role.IsScratch(i); });
  if ((role.proof != Proof::kNone && !plan.cannot_fault) ||
      (role.proof == Proof::kIndependence && !is_independent))
    return outcome.Refuse({NotQueued("fusing it may change its results", "")});
  if (context_ && context_ != context) return outcome.Refuse({NotQueued("the device has been reset", "")});

  const Source& source = prepared.variant->source;
  if (MayHaveFault() && !source.Takes(Parameter::Kind::kEarlierFault)) Wait();
  std::optional<Launch> launch;
  bool has_record = false;
  try {
    Open(context, request.mode);
    if (const auto obstacle =
            launch.emplace(*this, sized.program(), prepared, request, role, lock).FindArrays())
      return outcome.Refuse({*obstacle});
    launch->CopyIn();
    PooledBuffer earlier = faults_.latest();
    if (!earlier && source.Takes(Parameter::Kind::kEarlierFault))
      earlier = DeviceFaultRecord(*context_, *queue_).buffer();
    PooledBuffer own;
    if (source.Takes(Parameter::Kind::kFault))
      own = faults_.Add(ticket, sized.whole().shared_program(), *context_, *queue_);
    has_record = own != nullptr;
    if (!prepared.HasRun()) {
      if (!guard_) guard_.emplace();
      first_runs_.push_back(*found);
    }
    if (launches_++ == 0) first_queued_ = std::chrono::steady_clock::now();
    seconds_ += plan.seconds;
    launch->Enqueue(std::move(own), std::move(earlier));
    if (launches_ % kLaunchesToFlush == 1) queue_->Flush();
  } catch (const cl::Error& error) {
    if (has_failed_ || (launch && launch->has_started())) throw;
    // The launches before this one stand if the queue still works.
    if (has_record) faults_.RemoveLatest();
    Wait();
    return outcome.Refuse({DescribeError(error, Stage::kLaunch, device_)});
  } catch (const Cancelled&) {
    if (launch->has_started()) launch->NoteResults(ticket.number);
    throw;
  }
  launch->NoteResults(ticket.number);
  launch->SampleResidents();
  if (role.proof == Proof::kNone)
    std::ranges::move(sized.TakeWarnings(request.facts), std::back_inserter(outcome.diagnostics));
}

void BatchQueue::Open(const std::shared_ptr<DeviceContext>& context, QueueMode mode) {
  if (queue_) return;
  queue_ = context->AcquireQueue(mode);
  queue_->StartFeeder();
  context_ = context;
}

bool BatchQueue::IsBacklogFull() const {
  return launches_ >= kMostLaunches || faults_.size() >= kMostFaultRecords || seconds_ >= kMostSeconds;
}

void BatchQueue::Wait() {
  if (!queue_ || !queue_->IsBusy()) return;
  has_failed_ = true;
  std::optional<QueuedFault> fault = faults_.Finish(*queue_);
  has_failed_ = false;
  for (const auto& prepared : std::exchange(first_runs_, {})) prepared->NoteRun();
  guard_.reset();
  launches_ = 0;
  seconds_ = 0;
  if (fault) throw std::move(*fault);
  residents_.Confirm();
}

BatchQueue::Whereabouts BatchQueue::Locate(const HostBuffer& array, int64_t index) {
  if (const HeldArray* held = arrays_.Find(array))
    return held->HasResultsIn({index, index + 1}) ? Whereabouts::kResult : Whereabouts::kCopy;
  ExpectChange(array);
  const HeldArray* table = arrays_.FindOverlapping(array);
  return table == nullptr      ? Whereabouts::kAbsent
         : table->HasResults() ? Whereabouts::kRowOfResults
                               : Whereabouts::kRowOfCopy;
}

void BatchQueue::Fetch(const HostBuffer& array, int64_t index, HostBuffer& one) {
  OneElement element(array);
  Transfer transfer{.host = &element, .device = arrays_.Find(array)->device()};
  queue_->Download(transfer, {index, index + 1});
  Wait();
  one.Write({0, 1}, &element.bits);
}

void BatchQueue::Forget(const HostBuffer& array, int64_t index) {
  // A fault would take Java's store back, and need the result that it replaces.
  if (MayHaveFault()) Wait();
  arrays_.Find(array)->Forget({index, index + 1});
}

void BatchQueue::Commit() {
  if (!queue_) return;
  Wait();
  TracedCopy copying(Activity::kCopyOut);
  // A thread that sees an atomic update must see the stores that came before it.
  for (const bool atomics : {false, true}) {
    arrays_.ForEach([&](HeldArray& held) {
      if (held.HasAtomics() == atomics) held.Download(downloads_, *queue_);
    });
  }
  Wait();
  for (const Transfer& transfer : std::exchange(downloads_, {})) copying.Add(transfer);
  copying.End();
  arrays_.ForEach([](HeldArray& held) { held.NoteDownload(); });
  residents_.Clear();
}

void BatchQueue::Fail(const cl::Error& error, Outcome& outcome) {
  const Seconds time = launches_ == 0 ? Seconds() : std::chrono::steady_clock::now() - first_queued_;
  const bool is_reset = IsReset(error, time, device_);
  queue_.reset();
  if (is_reset) context_->Retire();
  outcome.Fail(
      {is_reset ? DescribeReset(error, time, device_) : DescribeError(error, Stage::kLaunch, device_)});
  Abandon(outcome);
}

void BatchQueue::Abandon(Outcome& outcome) {
  queue_.reset();
  if (outcome.status == Status::kDone) outcome.status = Status::kFailedPassing;
  std::vector<std::string> lost = residents_.Undo();
  // Once some results have replaced what the launches started from, they cannot be repeated.
  if (std::ranges::any_of(downloads_, &Transfer::is_touched)) {
    arrays_.ForEach([&](const HeldArray& held) {
      if (held.HasResults()) lost.push_back(held.name());
    });
  }
  outcome.Lose(lost, device_);
}

}  // namespace kernlift::runtime
