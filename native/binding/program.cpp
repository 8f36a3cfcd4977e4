#include "native/binding/program.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <optional>
#include <utility>

#include "native/binding/codes.h"
#include "native/driver/signal_guard.h"
#include "native/driver/text.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/compile/build_log.h"
#include "native/runtime/launch/resident_arrays.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::binding {
namespace {

using Clock = std::chrono::steady_clock;

/// Drivers count the terminating NUL in a text's length, and some pad it further.
std::string Clean(const std::string& text) { return driver::Trim(text.substr(0, text.find('\0'))); }

std::string SpaceName(cl_kernel_arg_address_qualifier space) {
  switch (space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return "global";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return "constant";
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return "local";
    default: return "private";
  }
}

Declaration DeclarationOf(const cl::Kernel& kernel, cl_uint index) {
  try {
    return {SpaceName(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index)),
            Clean(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)),
            Clean(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index))};
  } catch (const cl::Error&) {
    return {};
  }
}

std::vector<Entry> EntriesOf(cl::Program& program, const driver::Device& device, uint64_t private_bytes) {
  std::vector<cl::Kernel> kernels;
  // Some drivers refuse to make the kernels of a program that has none.
  if (!Clean(program.getInfo<CL_PROGRAM_KERNEL_NAMES>()).empty()) program.createKernels(&kernels);
  std::vector<Entry> entries;
  for (const cl::Kernel& kernel : kernels) {
    const uint64_t item_bytes = std::max<uint64_t>(
        {1, private_bytes, kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device.handle)});
    Entry entry{.name = Clean(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()),
                .max_group_size =
                    std::min<uint64_t>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle),
                                       device.target.group_private_bytes / item_bytes),
                .local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle),
                .handle = kernel};
    const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
    for (cl_uint i = 0; i < count; ++i) entry.parameters.push_back(DeclarationOf(kernel, i));
    entries.push_back(std::move(entry));
  }
  return entries;
}

Diagnostic BuildFailure(const cl::Program& program, const driver::Device& device, const Source& source) {
  const runtime::MappedLog log =
      runtime::MapLog(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle), source);
  return {.code = codes::kSourceDoesNotBuild,
          .stage = Stage::kBuild,
          .cause =
              Format("the OpenCL C does not build{}{}", log.first_error.empty() ? "" : ": ", log.first_error),
          .remedy = "Correct the source. The log's line numbers are those of the saved file.",
          .device = device.description,
          .log = log.text,
          .source_file = runtime::SaveSource(source)};
}

/// What a CPU's driver would end the process for, rather than report.
Diagnostics FindExcesses(const Entry& entry, const LaunchPlan& plan, const std::vector<Argument>& arguments,
                         const driver::Device& device) {
  Diagnostics excesses;
  if (const size_t group = plan.local[0] * plan.local[1] * plan.local[2]; group > entry.max_group_size) {
    excesses.push_back(
        {.code = codes::kGroupSize,
         .stage = Stage::kLaunch,
         .cause = Format("the range has groups of {} work items, and the device has room for {} with their "
                         "private arrays",
                         group, entry.max_group_size),
         .remedy = "Create the Range with a smaller group size, or make the private arrays smaller.",
         .device = device.description});
  }
  uint64_t local_bytes = entry.local_bytes;
  for (const Argument& argument : arguments)
    local_bytes += argument.kind == Argument::Kind::kLocal ? argument.bytes : 0;
  if (local_bytes > device.target.local_memory_bytes) {
    excesses.push_back({.code = codes::kNeedsLocalMemory,
                        .stage = Stage::kLaunch,
                        .cause = Format("the call needs {} bytes of local memory, and the device has {}",
                                        local_bytes, device.target.local_memory_bytes),
                        .remedy = "Make the local arrays smaller, or choose another device.",
                        .device = device.description});
  }
  return excesses;
}

/// One run of a kernel.
class Call {
 public:
  Call(runtime::DeviceContext& context, cl::Kernel& kernel) : context_(context), kernel_(kernel) {}

  runtime::Outcome Run(const LaunchPlan& plan, const std::vector<Argument>& arguments,
                       runtime::QueueMode mode) {
    runtime::Outcome outcome;
    std::string culprit;
    Stage stage = Stage::kTransfer;
    std::optional<Clock::time_point> start;
    try {
      const runtime::DeviceContext::QueueLease queue = context_.AcquireQueue(mode);
      for (cl_uint i = 0; i < arguments.size(); ++i) {
        culprit = Format(" for the argument {}", arguments[i].name);
        Pass(i, arguments[i], mode);
      }
      culprit.clear();
      for (runtime::Transfer& transfer : transfers_) {
        queue->Use(transfer.device);
        queue->Upload(transfer, {0, transfer.host->length()});
      }
      stage = Stage::kLaunch;
      queue->Enqueue(kernel_, runtime::WorkRange::Of(plan));
      start = Clock::now();
      for (runtime::Transfer* output : outputs_) queue->Download(*output, {0, output->host->length()});
      queue->Finish();
      outcome.events = queue->TakeEvents();
    } catch (const cl::Error& error) {
      const bool is_reset = start && runtime::IsReset(error, Clock::now() - *start, context_.device());
      if (is_reset) context_.Retire();
      Diagnostic failure = is_reset ? runtime::DescribeReset(error, Clock::now() - *start, context_.device())
                                    : runtime::DescribeError(error, stage, context_.device());
      failure.cause += culprit;
      outcome.Lose(PartlyUpdated(), context_.device());
      outcome.Fail({failure});
    }
    return outcome;
  }

 private:
  void Pass(cl_uint position, const Argument& argument, runtime::QueueMode mode) {
    if (argument.kind == Argument::Kind::kScalar) {
      kernel_.setArg(position, argument.bytes, &argument.bits);
    } else if (argument.kind == Argument::Kind::kLocal) {
      kernel_.setArg(position, cl::Local(std::max<size_t>(argument.bytes, 1)));
    } else {
      runtime::Transfer& transfer = TransferOf(argument, mode);
      kernel_.setArg(position, transfer.device->handle);
      if (argument.kind == Argument::Kind::kOutput && !transfer.twin) MakeOutput(transfer);
    }
  }

  /// Nothing is known of what the kernel stores, so only the elements that it changes come back.
  void MakeOutput(runtime::Transfer& transfer) {
    const runtime::HostBuffer& host = *transfer.host;
    transfer.placement.merge = runtime::Placement::Merge::kChanges;
    transfer.use = &uses_.emplace_back(BufferUse{.written = {0, host.length()}});
    transfer.twin = context_.host_pool().Acquire(host.BytesOf(host.length()), runtime::Storage::kHost);
    outputs_.push_back(&transfer);
  }

  runtime::Transfer& TransferOf(const Argument& argument, runtime::QueueMode mode) {
    runtime::HostBuffer& host = *argument.array;
    const std::unique_ptr<runtime::HostBuffer> identity = host.Retain();
    for (runtime::Transfer& earlier : transfers_) {
      if (earlier.host->Includes(*identity)) return earlier;
    }
    const size_t bytes = host.BytesOf(host.length());
    const bool is_shared = bytes >= context_.RulesFor(mode).shared_from_bytes;
    transfers_.push_back(
        {&host,
         context_.pool().Acquire(bytes, is_shared ? runtime::Storage::kShared : runtime::Storage::kDevice),
         argument.name});
    return transfers_.back();
  }

  /// Once any result has reached Java, every output that is incomplete is at odds with it.
  std::vector<std::string> PartlyUpdated() const {
    std::vector<std::string> names;
    if (std::ranges::none_of(outputs_, [](const runtime::Transfer* output) { return output->is_touched; })) {
      return names;
    }
    for (const runtime::Transfer* output : outputs_) {
      if (output->delivered < output->host->length()) names.emplace_back(output->name);
    }
    return names;
  }

  runtime::DeviceContext& context_;
  cl::Kernel& kernel_;
  std::deque<BufferUse> uses_;
  std::deque<runtime::Transfer> transfers_;
  std::vector<runtime::Transfer*> outputs_;
};

}  // namespace

Result<Program> Program::Build(const driver::Device& device, const std::string& source,
                               uint64_t private_bytes) {
  const driver::SignalGuard guard;
  try {
    const auto context = runtime::DeviceContext::For(device);
    cl::Program program(context->handle(), source);
    const cl_int status =
        clBuildProgram(program(), 1, &device.handle(), "-cl-kernel-arg-info", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) return BuildFailure(program, device, {.text = source});
    driver::RequireSuccess(status, "clBuildProgram");
    return Program(context, source, private_bytes, EntriesOf(program, device, private_bytes));
  } catch (const cl::Error& error) {
    return runtime::DescribeError(error, Stage::kBuild, device);
  }
}

runtime::Outcome Program::Run(size_t entry, const LaunchPlan& plan, const std::vector<Argument>& arguments,
                              runtime::QueueMode mode) {
  runtime::Outcome outcome;
  if (context_->IsRetired()) {
    Result<Program> rebuilt = Build(context_->device(), source_, private_bytes_);
    if (!rebuilt) {
      outcome.Fail(rebuilt.errors());
      return outcome;
    }
    *this = std::move(*rebuilt);
  }
  const Diagnostics excesses = FindExcesses(entries_.at(entry), plan, arguments, context_->device());
  if (!excesses.empty()) outcome.Fail(excesses);
  const runtime::HostAccess access(outcome, [&](const runtime::HostBuffer& kept) {
    return std::ranges::any_of(
        arguments, [&](const Argument& each) { return each.array && each.array->Includes(kept); });
  });
  if (outcome.status != runtime::Status::kDone) return outcome;
  // A driver may compile again for each new size.
  const driver::SignalGuard guard;
  return Call(*context_, entries_.at(entry).handle).Run(plan, arguments, mode);
}

}  // namespace kernlift::binding
