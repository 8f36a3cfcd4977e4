#include "native/runtime/launch.h"

#include <algorithm>

#include "native/runtime/codes.h"
#include "native/runtime/execution.h"
#include "native/runtime/large_stack.h"
#include "native/runtime/lending.h"
#include "native/runtime/sliced_execution.h"
#include "translator/api/codes.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

/// Without regard to what is kept on the device.
Room BareRoom(const DeviceLimits& device, const Request& request) {
  // The rest is for the driver, and for the rounding of buffers' sizes.
  Room room{.memory_bytes = device.memory_bytes / 4 * 3};
  if (device.is_cpu && request.mode == LaneMode::kShared) {
    room.transport = Room::Transport::kInPlace;
  } else if (request.may_overlap && request.mode != LaneMode::kProfiled) {
    room.transport = Room::Transport::kOverlapped;
  }
  return room;
}

Room RoomFor(const DeviceLimits& device, const Request& request) {
  Room room = BareRoom(device, request);
  for (size_t i = 0; i < request.buffers.size(); ++i) {
    if (request.KeeperOf(i) == nullptr) continue;
    room.is_kept.resize(request.buffers.size());
    room.is_kept[i] = true;
  }
  return room;
}

/// A request that is only explained may have lengths and no buffers.
uint64_t TravellingBytes(const Program& program, const Request& request) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < request.facts.buffer_lengths.size(); ++i) {
    if (i < request.buffers.size() && request.KeeperOf(i) != nullptr) continue;
    bytes += request.facts.buffer_lengths[i] * SizeOf(program.binding().buffers[i].element);
  }
  return bytes;
}

bool MayNeedSlices(const Program& program, const DeviceLimits& device, const Request& request) {
  return TravellingBytes(program, request) >= Slicer::FewestBytes(device, BareRoom(device, request));
}

const DeviceContext* TryToOpen(const driver::Device& device) {
  try {
    return &DeviceContext::For(device);
  } catch (const cl::Error&) {
    return nullptr;  // The build meets the error again, and reports it.
  }
}

bool IsOutOfMemory(const Execution& execution) {
  return execution.failure && execution.failure->code == codes::kOutOfMemory && execution.lost_arrays.empty();
}

class Launcher {
 public:
  Launcher(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome)
      : executable_(executable), device_(device), request_(request), outcome_(outcome) {}

  void Run() {
    ChooseSlices();
    const Result<Route> route = Prepare(request_.options);
    if (!route) return Fail(route.errors());
    Execution execution = ExecuteMakingRoom(*route);
    if (IsOutOfMemory(execution)) TryInLessMemory(execution);
    if (execution.failure && execution.lost_arrays.empty() && route->IsTuned()) TryPlain(*route, execution);
    Conclude(std::move(execution));
  }

 private:
  void ChooseSlices() {
    if (!MayNeedSlices(executable_.program(), device_.limits, request_)) return;
    Room room = RoomFor(device_.limits, request_);
    slicing_ = executable_.Slice(device_, request_.facts, room, outcome_);
    if (!device_.has_unified_memory && !slicing_->is_in_place) return;
    const DeviceContext* context = TryToOpen(device_);
    if (context != nullptr && CanLendInstead(*slicing_, request_, *context, has_run_)) {
      slicing_ = nullptr;
    } else if (slicing_->is_in_place && (context == nullptr || !context->can_borrow())) {
      room.transport = Room::Transport::kCopies;
      slicing_ = executable_.Slice(device_, request_.facts, room, outcome_);
    }
  }

  Result<Route> Prepare(const Options& options) {
    return executable_.Prepare(device_, request_.facts, slicing_, options, outcome_);
  }

  Execution ExecuteOnce(const Route& route) {
    const Binding& binding = executable_.program().binding();
    Execution execution = route.HasSlices() ? ExecuteSlices(binding, route, request_)
                                            : Execute(binding, *route.steps.front(), request_, has_run_);
    for (std::string& name : execution.spoiled_arrays) outcome_.spoiled_arrays.push_back(std::move(name));
    return execution;
  }

  /// Runs the route, a second time if that fails for want of memory that the pool was holding.
  Execution ExecuteMakingRoom(const Route& route) {
    BufferPool& pool = route.steps.front()->context->pool();
    Execution execution = ExecuteOnce(route);
    if (execution.failure && pool.Empty() && IsOutOfMemory(execution)) {
      execution = ExecuteOnce(route);
      if (execution.failure) pool.Empty();
    }
    return execution;
  }

  /// Other programs may hold most of a device that would be large enough.
  void TryInLessMemory(Execution& execution) {
    constexpr uint64_t kTooLittleToMatter = 16 << 20;
    const uint64_t bytes = TravellingBytes(executable_.program(), request_);
    if (bytes < kTooLittleToMatter || (slicing_ && slicing_->is_oversized)) return;
    const Room room{Room::Transport::kCopies, bytes / 2, RoomFor(device_.limits, request_).is_kept};
    slicing_ = executable_.Slice(device_, request_.facts, room, outcome_);
    if (slicing_->slices.empty()) return;
    if (const Result<Route> route = Prepare(request_.options)) execution = ExecuteMakingRoom(*route);
  }

  void TryPlain(const Route& tuned, Execution& execution) {
    const Diagnostic reason = *execution.failure;
    if (const Result<Route> plain = Prepare(request_.options.Plain())) execution = ExecuteMakingRoom(*plain);
    if (execution.failure) return;
    outcome_.diagnostics.push_back(DescribeDemotion(reason));
    if (reason.code != codes::kOutOfMemory) executable_.Reject(tuned, {reason});
  }

  /// Where the data was too large, adds what kept the launch from running in slices.
  void Fail(Diagnostics reasons) {
    const bool is_about_size = std::ranges::any_of(reasons, [](const Diagnostic& reason) {
      return reason.code == codes::kOutOfMemory || reason.code == codes::kBufferTooLarge;
    });
    if (is_about_size && slicing_ && slicing_->obstacle) {
      reasons.emplace_back(*slicing_->obstacle).device = device_.description;
    }
    outcome_.Fail(reasons);
  }

  void Conclude(Execution execution) {
    if (execution.failure) {
      Fail({*execution.failure});
      outcome_.Lose(execution.lost_arrays, device_);
      return;
    }
    executable_.NoteRunOn(device_);
    if (request_.facts.global != std::array{1, 1, 1})
      std::ranges::move(executable_.TakeWarnings(), std::back_inserter(outcome_.diagnostics));
    outcome_.events = std::move(execution.events);
    if (execution.fault) {
      outcome_.status = Status::kThrew;
      outcome_.fault = executable_.program().Describe(*execution.fault);
    }
  }

  Executable& executable_;
  const driver::Device& device_;
  const Request& request_;
  Outcome& outcome_;
  bool has_run_ = executable_.HasRunOn(device_);
  std::shared_ptr<const Slicing> slicing_;
};

Result<std::string> ExplainSlices(const Program& program, const DeviceLimits& device,
                                  const Request& request) {
  if (!MayNeedSlices(program, device, request))
    return program.Explain(request.facts, device, request.options);
  const std::shared_ptr<const Slicing> slicing =
      Slicer(program).Plan(request.facts, device, RoomFor(device, request));
  const bool is_cut = slicing->program != nullptr;
  Result<std::string> text =
      is_cut ? slicing->program->Explain(slicing->FactsOf(slicing->slices.front(), request.facts), device,
                                         request.options)
             : program.Explain(request.facts, device, request.options);
  if (text) {
    const bool may_lend = slicing->is_in_place && !slicing->is_oversized && is_cut;
    return Format("Slices: {}: {}.{}{}\n\n{}", slicing->slices.empty() ? "not applied" : "applied",
                  slicing->reason, is_cut ? " What follows describes the first." : "",
                  may_lend ? " Arrays that G1 lends for any time need no slices." : "", *text);
  }
  Diagnostics reasons = text.errors();
  if (slicing->obstacle) reasons.push_back(*slicing->obstacle);
  return reasons;
}

}  // namespace

void Launch(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome) {
  Residency* residency = request.residency;
  if (residency != nullptr) {
    if (residency->IsElsewhere(device)) residency->BringHome(outcome);
    residency->Select(request.buffers, request.series, outcome);
  }
  if (outcome.status == Status::kDone) Launcher(executable, device, request, outcome).Run();
  if (residency != nullptr && outcome.status != Status::kDone && outcome.status != Status::kThrew) {
    residency->BringHome(outcome);
  }
}

void Compile(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome) {
  const auto prepared = executable.whole().Prepare(device, request.facts, request.options.Plain(), outcome);
  if (!prepared) {
    outcome.Fail(prepared.errors());
    return;
  }
  const Variant& variant = *(*prepared)->variant;
  outcome.source = variant.source.text;
  outcome.limits = variant.kernel->limits;
}

void Explain(const Program& program, const DeviceLimits& device, const Request& request, Outcome& outcome) {
  LargeStack::Run([&](LargeStack&) {
    Result<std::string> text = ExplainSlices(program, device, request);
    if (text) {
      outcome.source = std::move(*text);
    } else {
      outcome.Fail(text.errors());
    }
  });
}

}  // namespace kernlift::runtime
