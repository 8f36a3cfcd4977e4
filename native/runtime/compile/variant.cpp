#include "native/runtime/compile/variant.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "native/runtime/base/background.h"
#include "native/runtime/base/codes.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/base/statistics.h"
#include "native/runtime/compile/inexact.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kMaxRememberedSizes = 1024;

uint64_t GroupThatFitsStack(const Source& source, const driver::Device& device) {
  return device.target.group_private_bytes / std::max<uint64_t>(source.private_bytes, 1);
}

// A driver may compile again for each size of group, and for ranges that need wider ids.
std::pair<std::array<size_t, 3>, size_t> SizeClassOf(const LaunchPlan& plan) {
  return {plan.local, std::bit_width(std::ranges::max(plan.global) + 1)};
}

std::string BuildNotice(const Source& source, const driver::Device& device, const BinaryCache& cache) {
  return Format("The driver of {} is still building {}: {} lines of OpenCL C. {}", device.name,
                ToString(source.place), source.lines.size(),
                cache.IsOn() ? "The result is cached, so later runs do not wait."
                             : "With kernlift.cache on, later runs would not wait.");
}

Result<> GenerateAndBuild(Variant& variant, const Program& program, const LaunchPlan& plan,
                          const Options& options, const BinaryCache& cache, Outcome& outcome) {
  const driver::Device& device = variant.context->device();
  Result<Source> source;
  LargeStack::Run([&](LargeStack&) {
    const Stopwatch stopwatch(outcome.times.generate);
    source = program.Generate(plan, device.target, options);
  });
  if (!source) return OnDevice(source.errors(), device);
  variant.source = std::move(*source);
  variant.build_notice = BuildNotice(variant.source, device, cache);

  const Stopwatch stopwatch(outcome.times.build);
  const std::shared_ptr<void> watch = variant.WatchBuild();
  Result<BuiltKernel> kernel;
  LargeStack::Run([&](LargeStack&) { kernel = Build(*variant.context, variant.source, cache); });
  if (!kernel) return kernel.errors();
  variant.kernel = std::move(*kernel);
  return {};
}

}  // namespace

Result<> Variant::Build(const Program& program, const LaunchPlan& plan, const Options& options,
                        const BinaryCache& cache, Outcome& outcome) {
  if (is_ready) return {};
  const std::lock_guard lock(mutex);
  if (!failure.empty()) return failure;
  if (kernel) return {};
  ++outcome.builds;
  Count(Statistic::kBuilds);
  if (Result<> built = GenerateAndBuild(*this, program, plan, options, cache, outcome); !built) {
    // One call that fails may work the next time, and memory may come free. A compiler does not change its
    // mind.
    const Code code = built.errors().front().code;
    if (code != codes::kDeviceFailed && code != codes::kOutOfMemory) failure = built.errors();
    return built;
  }
  size_t& group_limit = kernel->limits.max_group_size;
  group_limit = std::min<uint64_t>(group_limit, GroupThatFitsStack(source, context->device()));
  arguments.resize(source.parameters.size());
  source.lines = {};
  const bool wants_exactness = !options.fast_math && !program.binding().fast_math;
  if (wants_exactness && !outcome.source) RemarkIfInexact(context->device(), source, outcome);
  outcome.source = source.text;
  is_ready = true;
  return {};
}

std::shared_ptr<void> Variant::WatchBuild() const {
  return background != nullptr ? background->LogIfSlow(build_notice) : nullptr;
}

std::string Variant::LimitOfStack() const {
  const driver::Device& device = context->device();
  if (GroupThatFitsStack(source, device) > kernel->limits.max_group_size) return "";
  return Format(
      ", since each work item has {} bytes of its own and a group's must fit {} bytes of a thread's stack",
      source.private_bytes, device.target.group_private_bytes);
}

Result<> Prepared::Build(const Program& program, const Options& options, const BinaryCache& cache,
                         Outcome& outcome) const {
  for (const Prepared& producer : producers) {
    if (Result<> built = producer.Build(program, options, cache, outcome); !built) return built;
  }
  return variant->Build(program, plan, options, cache, outcome);
}

bool Prepared::IsReady() const {
  return variant->is_ready && std::ranges::all_of(producers, &Prepared::IsReady);
}

const Prepared* Prepared::FindOversized() const {
  for (const Prepared& producer : producers) {
    if (const Prepared* oversized = producer.FindOversized()) return oversized;
  }
  return plan.GroupSize() > variant->kernel->limits.max_group_size ? this : nullptr;
}

std::unique_lock<std::mutex> Variant::Bind(const Arguments& values) {
  std::unique_lock lock(mutex);
  for (cl_uint i = 0; i < values.size(); ++i) {
    const auto& [bits, bytes, buffer] = values[i];
    if (arguments[i] == bits) continue;
    arguments[i].reset();
    if (buffer != nullptr) {
      kernel->handle.setArg(i, buffer->handle);
    } else {
      bytes == sizeof bits ? kernel->handle.setArg(i, bits)
                           : kernel->handle.setArg(i, static_cast<uint32_t>(bits));
    }
    arguments[i] = bits;
  }
  return lock;
}

bool Prepared::HasRun() const {
  if (*is_known_to_have_run) return true;
  if (!std::ranges::all_of(producers, &Prepared::HasRun)) return false;
  const std::lock_guard lock(variant->history_mutex);
  return *is_known_to_have_run = variant->launched.contains(SizeClassOf(plan));
}

void Prepared::NoteRun() const {
  std::ranges::for_each(producers, &Prepared::NoteRun);
  const std::lock_guard lock(variant->history_mutex);
  if (variant->launched.size() == kMaxRememberedSizes) variant->launched.clear();
  variant->launched.insert(SizeClassOf(plan));
}

Diagnostics OnDevice(Diagnostics diagnostics, const driver::Device& device) {
  for (Diagnostic& diagnostic : diagnostics) diagnostic.device = device.description;
  return diagnostics;
}

}  // namespace kernlift::runtime
