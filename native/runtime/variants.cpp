#include "native/runtime/variants.h"

#include <algorithm>
#include <utility>

#include "native/runtime/codes.h"
#include "native/runtime/failure.h"
#include "native/runtime/inexact.h"
#include "native/runtime/large_stack.h"
#include "native/runtime/trace.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

/// Enough for the few sizes that a loop alternates between, on each of several threads.
constexpr size_t kMaxRecentPlans = 32;
constexpr size_t kMaxRememberedSizes = 1024;

size_t GroupSize(const LaunchPlan& plan) { return plan.local[0] * plan.local[1] * plan.local[2]; }

uint64_t GroupThatFitsStack(const Source& source, const driver::Device& device) {
  return device.limits.group_private_bytes / std::max<uint64_t>(source.private_bytes, 1);
}

/// Why a variant allows no larger groups, where that is not the driver's own limit. It continues a sentence.
std::string LimitOfStack(const Variant& variant, const driver::Device& device) {
  if (GroupThatFitsStack(variant.source, device) > variant.kernel->limits.max_group_size) return "";
  return Format(
      ", since each work item has {} bytes of its own and a group's must fit {} bytes of a thread's stack",
      variant.source.private_bytes, device.limits.group_private_bytes);
}

Diagnostics OnDevice(Diagnostics diagnostics, const driver::Device& device) {
  for (Diagnostic& diagnostic : diagnostics) diagnostic.device = device.description;
  return diagnostics;
}

Diagnostic GroupRejected(const Prepared& prepared, const driver::Device& device) {
  return {.code = codes::kGroupRejected,
          .stage = Stage::kLaunch,
          .cause = Format("the launch needs groups of {} work items, and the built kernel allows {}{}",
                          GroupSize(prepared.plan), prepared.variant->kernel->limits.max_group_size,
                          LimitOfStack(*prepared.variant, device)),
          .remedy = "Create the Range with a smaller group size, or with none.",
          .device = device.description};
}

}  // namespace

bool Prepared::HasRun() const {
  if (*is_known_to_have_run) return true;
  const std::lock_guard lock(variant->mutex);
  return *is_known_to_have_run = variant->launched.contains({plan.global, plan.local});
}

void Prepared::NoteRun() const {
  const std::lock_guard lock(variant->mutex);
  if (variant->launched.size() == kMaxRememberedSizes) variant->launched.clear();
  variant->launched.insert({plan.global, plan.local});
}

Diagnostic DescribeDemotion(Diagnostic reason) {
  reason.code = codes::kTunedVariantFailed;
  reason.cause =
      "the optimised kernel failed, so the plain one ran, which may be much slower: " + reason.cause;
  return reason;
}

Result<std::shared_ptr<const Prepared>> Variants::Prepare(const driver::Device& device,
                                                          const LaunchFacts& facts, const Options& options,
                                                          Outcome& outcome) {
  if (std::shared_ptr<const Prepared> recent = FindRecent(device, facts, options)) return recent;
  Result<Prepared> result;
  const Traced building(Activity::kBuild);
  const size_t builds_before = outcome.builds;
  LargeStack::Run([&](LargeStack&) { result = PlanAndBuild(device, facts, options, outcome); });
  if (outcome.builds > builds_before) building.End(static_cast<int64_t>(outcome.builds - builds_before));
  if (!result) return result.errors();
  RemarkOnFlaws(device, result->plan, outcome);
  auto prepared = std::make_shared<const Prepared>(std::move(*result));
  const std::lock_guard lock(mutex_);
  std::erase_if(recent_, [](const Recent& recent) { return recent.prepared->IsRetired(); });
  if (recent_.size() == kMaxRecentPlans) recent_.erase(recent_.begin());
  recent_.push_back({&device, facts, options, prepared});
  return prepared;
}

void Variants::Reject(const Prepared& prepared, const Diagnostics& reasons) {
  {
    const std::lock_guard lock(prepared.variant->mutex);
    prepared.variant->failure = reasons;
  }
  const std::lock_guard lock(mutex_);
  std::erase_if(recent_, [&](const Recent& recent) { return recent.prepared->variant == prepared.variant; });
}

std::shared_ptr<const Prepared> Variants::FindRecent(const driver::Device& device, const LaunchFacts& facts,
                                                     const Options& options) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(recent_.rbegin(), recent_.rend(), [&](const Recent& recent) {
    return recent.device == &device && recent.options == options && !recent.prepared->IsRetired() &&
           program_->ArePlannedAlike(recent.facts, facts);
  });
  return found == recent_.rend() ? nullptr : found->prepared;
}

Result<Prepared> Variants::PlanAndBuild(const driver::Device& device, LaunchFacts facts,
                                        const Options& options, Outcome& outcome) {
  std::string why_limited;
  // Each round lowers `group_limit`, so there is a last one.
  while (true) {
    const Result<LaunchPlan> plan = [&] {
      const Stopwatch stopwatch(outcome.times.generate);
      return program_->Plan(facts, device.limits, options);
    }();
    if (!plan) {
      Diagnostics lacks = OnDevice(plan.errors(), device);
      lacks.front().cause += why_limited;
      return lacks;
    }
    const size_t builds_before = outcome.builds;
    Result<Prepared> prepared = BuildOnce(device, *plan, options, outcome);
    if (prepared) {
      const size_t allowed = prepared->variant->kernel->limits.max_group_size;
      if (GroupSize(*plan) <= allowed) return prepared;
      if (allowed > 0 && allowed < facts.group_limit) {
        facts.group_limit = static_cast<uint32_t>(allowed);
        why_limited = LimitOfStack(*prepared->variant, device);
        continue;
      }
      prepared = GroupRejected(*prepared, device);
    }
    if (!plan->is_tuned || options == options.Plain()) return prepared;
    if (outcome.builds > builds_before)
      outcome.diagnostics.push_back(DescribeDemotion(prepared.errors().front()));
    return PlanAndBuild(device, facts, options.Plain(), outcome);
  }
}

Result<Prepared> Variants::BuildOnce(const driver::Device& device, const LaunchPlan& plan,
                                     const Options& options, Outcome& outcome) {
  Prepared prepared{.plan = plan};
  std::shared_ptr<DeviceContext> context;
  try {
    const Stopwatch stopwatch(outcome.times.build);
    context = DeviceContext::For(device);
  } catch (const cl::Error& error) {
    return DescribeError(error, Stage::kBuild, device);
  }
  {
    const std::array switches{options.fast_math, options.prove_checks, options.permute, options.block,
                              options.vectorize};
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Variant>& slot = variants_[{&device, switches, plan.key}];
    if (!slot || slot->context != context) {
      const std::shared_ptr<Variant> retired = std::exchange(slot, std::make_shared<Variant>());
      slot->context = context;
      if (retired) slot->speed = retired->speed;
    }
    prepared.variant = slot;
  }
  Variant& variant = *prepared.variant;
  const std::lock_guard lock(variant.mutex);
  if (!variant.failure.empty()) return variant.failure;
  if (variant.kernel) return prepared;
  const Result<> built = BuildVariant(variant, prepared, options, outcome);
  if (built) return prepared;
  // One call that fails may work the next time, and memory may come free. A compiler does not change its
  // mind.
  const Code code = built.errors().front().code;
  if (code != codes::kDeviceFailed && code != codes::kOutOfMemory) variant.failure = built.errors();
  return built.errors();
}

Result<> Variants::BuildVariant(Variant& variant, const Prepared& prepared, const Options& options,
                                Outcome& outcome) const {
  const driver::Device& device = variant.context->device();
  ++outcome.builds;
  {
    const Stopwatch stopwatch(outcome.times.generate);
    Result<Source> source = program_->Generate(prepared.plan, device.limits, options);
    if (!source) return OnDevice(source.errors(), device);
    variant.source = std::move(*source);
  }
  const Stopwatch stopwatch(outcome.times.build);
  Result<BuiltKernel> kernel = Build(*variant.context, variant.source, cache_);
  if (!kernel) return kernel.errors();
  variant.kernel = std::move(*kernel);
  size_t& group_limit = variant.kernel->limits.max_group_size;
  group_limit = std::min<uint64_t>(group_limit, GroupThatFitsStack(variant.source, device));
  variant.arguments.resize(variant.source.parameters.size());
  variant.source.lines = {};
  const bool wants_exactness = !options.fast_math && !program_->binding().fast_math;
  if (wants_exactness && !outcome.source) RemarkIfInexact(device, variant.source, outcome);
  outcome.source = variant.source.text;
  return {};
}

}  // namespace kernlift::runtime
