#include "native/runtime/launch/launch.h"

#include <algorithm>

#include "native/runtime/base/codes.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/launch/element_ranges.h"
#include "native/runtime/launch/execution.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::runtime {
namespace {

/// Without regard to what is kept on the device.
Room BareRoom(const Target& device, const Request& request) {
  // A CPU that shares the host's memory has no link to keep busy.
  const bool has_link = request.mode == QueueMode::kCopies ||
                        (request.mode == QueueMode::kShared && !device.architecture.is_host);
  // The rest of the memory is for the driver, and for the rounding of buffers' sizes.
  return {.may_overlap = request.may_overlap && has_link, .memory_bytes = device.memory_bytes / 4 * 3};
}

Room RoomFor(const Target& device, const Request& request) {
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

bool MayNeedSlices(const Program& program, const Target& device, const Request& request) {
  return TravellingBytes(program, request) >= Slicer::FewestBytes(device, BareRoom(device, request));
}

/// Whether the execution failed in this way, and may be repeated.
bool FailedWith(Code code, const Execution& execution) {
  return execution.failure && execution.failure->code == code && execution.lost_arrays.empty();
}

bool IsOutOfMemory(const Execution& execution) { return FailedWith(codes::kOutOfMemory, execution); }

/// Whether the variant may be to blame. After a reset a slower one would only cause another.
bool MayBeVariantsFault(const Execution& execution) {
  return execution.failure && FailedWith(execution.failure->code, execution) &&
         execution.failure->code != codes::kDeviceReset && execution.failure->code != codes::kAtomicChanged;
}

class Launcher {
 public:
  Launcher(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome)
      : executable_(executable), device_(device), request_(request), outcome_(outcome) {}

  void Run() {
    ChooseSlices();
    const Result<PreparedLaunch> launch = Prepare(request_.options);
    if (!launch) return Fail(launch.errors());
    Execution execution = ExecuteWithRetry(*launch);
    if (IsOutOfMemory(execution)) TryInLessMemory(execution);
    if (MayBeVariantsFault(execution) && launch->IsTuned()) TryPlain(*launch, execution);
    Conclude(std::move(execution));
  }

 private:
  void ChooseSlices() {
    if (!MayNeedSlices(executable_.program(), device_.target, request_)) return;
    Room room = RoomFor(device_.target, request_);
    // How a sum is reordered follows from the number of items, which may not rest on where the arrays are.
    room.may_overlap &= !executable_.program().Effective(request_.options).reorder;
    room.may_overlap &= request_.mode != QueueMode::kShared || !device_.has_unified_memory;
    slicing_ = executable_.Slice(device_, request_.facts, room, outcome_);
  }

  Result<PreparedLaunch> Prepare(const Options& options) {
    return executable_.Prepare(device_, request_.facts, slicing_, options, outcome_);
  }

  Execution ExecuteOnce(const PreparedLaunch& launch) {
    Execution execution = Execute(executable_.program(), launch, request_, executable_.HasRunOn(device_));
    for (std::string& name : execution.spoiled_arrays) outcome_.spoiled_arrays.push_back(std::move(name));
    return execution;
  }

  /// Runs the launch. It runs a second time if that fails for want of memory that the pool was holding, or
  /// because another thread changed an atomic meanwhile.
  Execution ExecuteWithRetry(const PreparedLaunch& launch) {
    BufferPool& pool = launch.steps.front()->variant->context->pool();
    Execution execution = ExecuteOnce(launch);
    if (FailedWith(codes::kAtomicChanged, execution)) return ExecuteOnce(launch);
    if (execution.failure && pool.Empty() && IsOutOfMemory(execution)) {
      execution = ExecuteOnce(launch);
      if (execution.failure) pool.Empty();
    }
    return execution;
  }

  /// Other programs may hold most of a device that would be large enough.
  void TryInLessMemory(Execution& execution) {
    constexpr uint64_t kTooLittleToMatter = 16 << 20;
    const uint64_t bytes = TravellingBytes(executable_.program(), request_);
    if (bytes < kTooLittleToMatter || (slicing_ && slicing_->is_oversized)) return;
    const Room room{false, bytes / 2, RoomFor(device_.target, request_).is_kept};
    slicing_ = executable_.Slice(device_, request_.facts, room, outcome_);
    if (slicing_->slices.empty()) return;
    if (const Result<PreparedLaunch> launch = Prepare(request_.options))
      execution = ExecuteWithRetry(*launch);
  }

  void TryPlain(const PreparedLaunch& tuned, Execution& execution) {
    const Diagnostic reason = *execution.failure;
    if (const Result<PreparedLaunch> plain = Prepare(request_.options.Plain()))
      execution = ExecuteWithRetry(*plain);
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
    if (execution.failure && execution.failure->code == codes::kAtomicChanged) {
      // Any other device would meet the same thread.
      outcome_.Refuse({*execution.failure});
      if (!execution.lost_arrays.empty()) outcome_.status = Status::kLost;
      outcome_.lost_arrays = std::move(execution.lost_arrays);
      return;
    }
    if (execution.failure) {
      Fail({*execution.failure});
      outcome_.Lose(execution.lost_arrays, device_);
      return;
    }
    executable_.NoteRunOn(device_);
    std::ranges::move(executable_.TakeWarnings(request_.facts), std::back_inserter(outcome_.diagnostics));
    std::ranges::move(execution.events, std::back_inserter(outcome_.events));
    outcome_.next_pass = execution.next_pass;
    if (execution.fault) {
      outcome_.status = Status::kThrew;
      outcome_.fault = executable_.program().Describe(*execution.fault);
    }
  }

  Executable& executable_;
  const driver::Device& device_;
  const Request& request_;
  Outcome& outcome_;
  std::shared_ptr<const Slicing> slicing_;
};

/// `rules` are null without a device.
Result<std::string> ExplainSlices(const Program& program, const Target& device, const PlacementRules* rules,
                                  const Request& request, LargeStack& stack) {
  std::shared_ptr<const Slicing> slicing;
  if (MayNeedSlices(program, device, request))
    slicing = Slicer(program).Plan(request.facts, device, RoomFor(device, request));
  const bool is_cut = slicing && slicing->program != nullptr;
  const auto placement = [&](size_t buffer, std::span<const BufferUse> uses) -> std::string {
    if (rules == nullptr) return "";
    PlacementRules own = *rules;
    own.is_tentative |= request.MayBeDiscarded(program.binding(), uses);
    const Placement::Lifetime lifetime = request.LifetimeOf(buffer, is_cut ? slicing.get() : nullptr);
    Placement placed;
    stack.OnOwnStack([&] { placed = Place(*request.buffers[buffer], uses[buffer], lifetime, own); });
    return "; " + ToString(placed);
  };
  Result<std::string> text =
      is_cut ? slicing->program->Explain(slicing->FactsOf(slicing->slices.front(), request.facts), device,
                                         request.options, placement)
             : program.Explain(request.facts, device, request.options, placement);
  if (!slicing) return text;
  if (text) {
    return Format("Slices: {}: {}.{}\n\n{}", is_cut ? "applied" : "not applied", slicing->reason,
                  is_cut ? " What follows describes the first." : "", *text);
  }
  Diagnostics reasons = text.errors();
  if (slicing->obstacle) reasons.push_back(*slicing->obstacle);
  return reasons;
}

void ExplainWith(const Program& program, const Target& target, const PlacementRules* rules,
                 const Request& request, Outcome& outcome) {
  LargeStack::Run([&](LargeStack& stack) {
    Result<std::string> text = ExplainSlices(program, target, rules, request, stack);
    if (text) {
      outcome.source = std::move(*text);
    } else {
      outcome.Fail(text.errors());
    }
  });
}

}  // namespace

void Launch(Executable& executable, const driver::Device& device, Request& request, Outcome& outcome) {
  Residency* residency = request.residency;
  if (residency != nullptr) {
    if (residency->IsElsewhere(device)) residency->BringHome(outcome);
    residency->Select(request.buffers, request.series, outcome);
  }
  if (outcome.status == Status::kDone) {
    WithElementRanges(executable.program(), request,
                      [&] { Launcher(executable, device, request, outcome).Run(); });
  }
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

void Explain(const Program& program, const Target& target, const Request& request, Outcome& outcome) {
  ExplainWith(program, target, nullptr, request, outcome);
}

void Explain(const Executable& executable, const driver::Device& device, const Request& request,
             Outcome& outcome) {
  PlacementRules rules;
  try {
    LargeStack::Run([&](LargeStack&) { rules = DeviceContext::For(device)->RulesFor(request.mode); });
  } catch (const cl::Error& error) {
    return outcome.Fail({DescribeError(error, Stage::kBuild, device)});
  }
  rules.is_tentative = !executable.HasRunOn(device);
  ExplainWith(executable.program(), device.target, &rules, request, outcome);
}

}  // namespace kernlift::runtime
