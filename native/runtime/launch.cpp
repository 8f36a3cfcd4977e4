#include "native/runtime/launch.h"

#include "native/runtime/codes.h"
#include "native/runtime/large_stack.h"

namespace kernlift::runtime {
namespace {

/// Runs the prepared launch, a second time if that fails for want of memory that the pool was holding.
Execution ExecuteMakingRoom(const Executable& executable, const Prepared& prepared, const Request& request,
                            Outcome& outcome) {
  const Stopwatch stopwatch(outcome.times.run);
  const Binding& binding = executable.program().binding();
  BufferPool& pool = prepared.context->pool();
  Execution execution = Execute(binding, prepared, request);
  if (execution.failure && pool.Empty() && execution.failure->code == codes::kOutOfMemory &&
      execution.lost_arrays.empty()) {
    execution = Execute(binding, prepared, request);
    if (execution.failure) pool.Empty();
  }
  return execution;
}

void Conclude(const Executable& executable, const driver::Device& device, Execution execution,
              Outcome& outcome) {
  if (execution.failure) {
    outcome.Fail({*execution.failure});
    outcome.Lose(execution.lost_arrays, device);
    return;
  }
  outcome.events = std::move(execution.events);
  if (execution.fault) {
    outcome.status = Status::kThrew;
    outcome.fault = executable.program().Describe(*execution.fault);
  }
}

void TryVariants(Executable& executable, const driver::Device& device, const Request& request,
                 Outcome& outcome) {
  const auto first = executable.Prepare(device, request.facts, request.options, outcome);
  if (!first) {
    outcome.Fail(first.errors());
    return;
  }
  Execution execution = ExecuteMakingRoom(executable, **first, request, outcome);
  if (execution.failure && execution.lost_arrays.empty() && (*first)->plan.is_tuned) {
    const Diagnostic reason = *execution.failure;
    const auto plain = executable.Prepare(device, request.facts, request.options.Plain(), outcome);
    if (plain) execution = ExecuteMakingRoom(executable, **plain, request, outcome);
    if (!execution.failure) {
      outcome.diagnostics.push_back(DescribeDemotion(reason));
      if (reason.code != codes::kOutOfMemory) executable.Reject(**first, {reason});
    }
  }
  Conclude(executable, device, std::move(execution), outcome);
}

}  // namespace

void Launch(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome) {
  Residency* residency = request.residency;
  if (residency != nullptr) {
    if (residency->IsElsewhere(device)) residency->BringHome(outcome);
    residency->Select(request.buffers, outcome);
  }
  if (outcome.status == Status::kDone) TryVariants(executable, device, request, outcome);
  if (residency != nullptr && outcome.status != Status::kDone && outcome.status != Status::kThrew) {
    residency->BringHome(outcome);
  }
}

void Compile(Executable& executable, const driver::Device& device, const Request& request, Outcome& outcome) {
  const auto prepared = executable.Prepare(device, request.facts, request.options.Plain(), outcome);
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
    Result<std::string> text = program.Explain(request.facts, device, request.options);
    if (text) {
      outcome.source = std::move(*text);
    } else {
      outcome.Fail(text.errors());
    }
  });
}

}  // namespace kernlift::runtime
