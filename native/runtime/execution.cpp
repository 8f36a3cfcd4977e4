#include "native/runtime/execution.h"

#include <algorithm>
#include <chrono>

#include "native/driver/signal_guard.h"
#include "native/runtime/failure.h"
#include "native/runtime/holdings.h"
#include "native/runtime/submission.h"
#include "native/runtime/traced_copy.h"

namespace kernlift::runtime {
namespace {

using Clock = std::chrono::steady_clock;

/// Passes are queued without a wait between them for about this long, which bounds the delay of a cancel.
constexpr std::chrono::milliseconds kBatchTime{4};
constexpr int32_t kMaxBatch = 128;

class Executor {
 public:
  Executor(const Binding& binding, const Prepared& prepared, const Request& request, bool has_run)
      : prepared_(prepared),
        request_(request),
        holdings_(binding, request, *prepared.context, prepared.plan.buffers, has_run),
        submission_(binding, prepared, request.facts.scalars) {}

  Execution Run() {
    std::optional<driver::SignalGuard> guard;
    if (!prepared_.HasRun()) guard.emplace();
    const auto cores = prepared_.context->ShareCores();
    try {
      lane_ = prepared_.context->AcquireLane(request_.mode);
      CopyIn();
      const Traced running(Activity::kLaunch);
      submission_.Open(*lane_);
      RunPasses();
      if (running) lane_->Finish();
      running.End(request_.Items());
      CopyOut();
    } catch (const cl::Error& error) {
      lane_.reset();
      Execution failed{.failure = DescribeError(error, stage_, prepared_.context->device())};
      if (submission_.has_started()) holdings_.AssessDamage(failed);
      return failed;
    } catch (...) {
      lane_.reset();
      if (submission_.has_started()) holdings_.NoteResidentResults();
      throw;
    }
    holdings_.NoteResidentResults();
    if (guard) prepared_.NoteRun();
    return {.fault = submission_.Close(*lane_), .events = lane_->TakeEvents()};
  }

 private:
  void CopyIn() {
    TracedCopy copying(Activity::kCopyIn);
    for (size_t i = 0; i < request_.buffers.size(); ++i) holdings_.CopyIn(i, *request_.buffers[i], *lane_);
    copying.End(holdings_.transfers(), &*lane_);
  }

  void CopyOut() {
    TracedCopy copying(Activity::kCopyOut);
    holdings_.CopyOut(*lane_);
    lane_->Finish();
    copying.End(holdings_.transfers());
  }

  void RunPasses() {
    stage_ = Stage::kLaunch;
    const int32_t passes = request_.facts.passes;
    int32_t batch = 1;
    for (int32_t pass = 0; request_.MayStart(pass);) {
      const int32_t count = std::min(batch, passes - pass);
      const auto start = pass + count < passes ? Clock::now() : Clock::time_point();
      submission_.Enqueue(*lane_, holdings_.transfers(), {pass, pass + count});
      pass += count;
      if (pass == passes) break;
      lane_->Finish();
      if (submission_.fault()) break;
      const bool was_quick = Clock::now() - start < kBatchTime;
      batch =
          was_quick && submission_.CanQueuePasses() ? std::min(2 * batch, kMaxBatch) : std::max(batch / 2, 1);
    }
  }

  const Prepared& prepared_;
  const Request& request_;
  Holdings holdings_;
  Submission submission_;
  Stage stage_ = Stage::kTransfer;
  DeviceContext::LaneLease lane_;
};

}  // namespace

Execution Execute(const Binding& binding, const Prepared& prepared, const Request& request, bool has_run) {
  return Executor(binding, prepared, request, has_run).Run();
}

}  // namespace kernlift::runtime
