#include "native/runtime/compile/variants.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "native/os/os.h"
#include "native/runtime/base/background.h"
#include "native/runtime/base/codes.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/base/trace.h"
#include "native/runtime/compile/inexact.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kMaxWishes = 256;
/// Launches that have lost this share of a build's time are likely to go on.
constexpr double kLossToBuild = 0.25;

Diagnostic GroupRejected(const Prepared& prepared, const driver::Device& device) {
  return {.code = codes::kGroupRejected,
          .stage = Stage::kLaunch,
          .cause = Format("the launch needs groups of {} work items, and the built kernel allows {}{}",
                          prepared.plan.GroupSize(), prepared.variant->kernel->limits.max_group_size,
                          prepared.variant->LimitOfStack()),
          .remedy = "Create the Range with a smaller group size, or with none.",
          .device = device.description};
}

}  // namespace

Diagnostic DescribeDemotion(Diagnostic reason) {
  reason.code = codes::kTunedVariantFailed;
  reason.cause =
      "the optimised kernel failed, so the plain one ran, which may be much slower: " + reason.cause;
  return reason;
}

Variants::Variants(std::shared_ptr<const Program> program, BinaryCache cache)
    : program_(std::move(program)),
      cache_(std::move(cache)),
      forecast_(*program_, std::bind_front(&Variants::PlanLikeEarlier, this)) {}

Result<std::shared_ptr<const Prepared>> Variants::Prepare(const driver::Device& device,
                                                          const LaunchFacts& facts, const Options& options,
                                                          Outcome& outcome) {
  const size_t hash = HashOf(device, facts, options);
  std::shared_ptr<const KnownPlan> known = FindPlan(hash);
  const bool is_known = known && known->Serves(*program_, device, facts, options);
  const bool is_repeated = is_known && known->DeservesSearch();
  if (!is_known || is_repeated || known->IsOutdated()) {
    known = is_repeated ? nullptr : PlanQuickly(device, facts, options);
    if (!known) {
      auto planned = Plan(device, facts, options, is_repeated, outcome);
      if (!planned) return planned.errors();
      known = std::move(*planned);
    }
    KeepPlan(hash, known);
  }
  if (known->wish) CountLoss(known->wish, *known->prepared, facts.passes, options);
  return known->tuner ? known->tuner->Next(facts.passes, [&] { return RivalsOf(*known); }) : known->prepared;
}

std::shared_ptr<const KnownPlan> Variants::PlanQuickly(const driver::Device& device, const LaunchFacts& facts,
                                                       const Options& options) {
  if (std::shared_ptr<const KnownPlan> foreseen = forecast_.Next(device, facts, options)) return foreseen;
  // The move to a large stack takes system calls, or even a thread.
  return os::FreeStackBytes() >= Program::kStackToPlanLikeEarlier ? PlanLikeEarlier(device, facts, options)
                                                                  : nullptr;
}

Result<std::shared_ptr<const KnownPlan>> Variants::Plan(const driver::Device& device,
                                                        const LaunchFacts& facts, const Options& options,
                                                        bool is_repeated, Outcome& outcome) {
  LaunchFacts planned = facts;
  planned.is_repeated = is_repeated;
  const Traced building(Activity::kBuild);
  const size_t builds_before = outcome.builds;
  Result<Prepared> result = PlanAndBuild(device, std::move(planned), options, outcome);
  if (outcome.builds > builds_before) building.End(static_cast<int64_t>(outcome.builds - builds_before));
  if (!result) return result.errors();
  RemarkOnFlaws(device, result->plan, outcome);
  return Complete(std::move(*result), facts, options);
}

size_t Variants::HashOf(const driver::Device& device, const LaunchFacts& facts,
                        const Options& options) const {
  return program_->HashForPlanning(facts) + 2 * std::hash<const void*>()(&device) +
         (options.fast_math ? 1 : 0);
}

std::shared_ptr<const KnownPlan> Variants::Complete(Prepared prepared, LaunchFacts facts,
                                                    const Options& options) {
  const driver::Device& device = prepared.variant->context->device();
  const auto known = std::make_shared<KnownPlan>();
  known->device = &device;
  known->facts = std::move(facts);
  known->options = options;
  known->prepared = std::make_shared<const Prepared>(std::move(prepared));
  known->wish = WishFor(device, known->prepared->plan, options);
  if (Tuner::Suits(*known->prepared, program_->Effective(options)))
    known->tuner = std::make_shared<Tuner>(program_, known->prepared, options, cache_);
  return known;
}

std::shared_ptr<const KnownPlan> Variants::PlanLikeEarlier(const driver::Device& device, LaunchFacts facts,
                                                           const Options& options) {
  const std::optional<LaunchPlan> plan = program_->PlanLikeEarlier(facts, device.target, options);
  const std::shared_ptr<DeviceContext> context = KnownContext(device);
  // A launch is told of flaws when it is planned.
  if (!plan || !plan->flaws.empty() || !context) return nullptr;
  Prepared prepared = SlotsFor(context, options, *plan);
  if (!prepared.IsReady() || prepared.FindOversized() != nullptr) return nullptr;
  return Complete(std::move(prepared), std::move(facts), options);
}

std::vector<Prepared> Variants::RivalsOf(const KnownPlan& known) {
  std::vector<LaunchPlan> plans;
  LargeStack::Run([&](LargeStack&) {
    plans = program_->RivalsOf(known.prepared->plan, known.facts, known.device->target, known.options);
  });
  std::vector<Prepared> rivals;
  rivals.reserve(plans.size());
  for (const LaunchPlan& plan : plans)
    rivals.push_back(SlotsFor(known.prepared->variant->context, known.options, plan));
  return rivals;
}

std::shared_ptr<const KnownPlan> Variants::FindPlan(size_t hash) {
  const std::lock_guard lock(mutex_);
  const auto found = plans_.find(hash);
  return found == plans_.end() ? nullptr : found->second;
}

void Variants::KeepPlan(size_t hash, std::shared_ptr<const KnownPlan> plan) {
  std::unique_lock lock(mutex_);
  if (plans_.insert_or_assign(hash, std::move(plan)).second) arrivals_.push(hash);
  if (arrivals_.size() <= kKnownPlans) return;
  const auto oldest = plans_.extract(arrivals_.front());
  arrivals_.pop();
  lock.unlock();
  if (oldest) forecast_.Discard(std::move(oldest.mapped()));
}

std::shared_ptr<Wish> Variants::WishFor(const driver::Device& device, const LaunchPlan& plan,
                                        const Options& options) {
  if (!plan.shortfall) return nullptr;
  const std::lock_guard lock(mutex_);
  if (wishes_.size() == kMaxWishes) wishes_.clear();
  std::shared_ptr<Wish>& wish = wishes_[{&device, options.fast_math, plan.shortfall->best.Key()}];
  if (!wish) wish = std::make_shared<Wish>();
  return wish->is_settled ? nullptr : wish;
}

// Variants give the same bits, unless fast math lets the driver fuse what it likes. Then the clock must have
// no say in which one runs: the loss is the estimated one, and the launch that decides waits for the build.
void Variants::CountLoss(const std::shared_ptr<Wish>& wish, const Prepared& instead, int32_t passes,
                         const Options& options) {
  const bool is_exact = !options.fast_math && !program_->binding().fast_math;
  const Shortfall& shortfall = *instead.plan.shortfall;
  const Seconds measured =
      instead.variant->speed->StepTime().value_or(Seconds()) * instead.plan.effort.steps * passes;
  const double lost = shortfall.lost_share * std::max(shortfall.seconds, is_exact ? measured.count() : 0);
  const double total = wish->lost_seconds += lost;
  if (total < kLossToBuild * shortfall.build_seconds || wish->is_granted.exchange(true)) return;

  const auto upgrade = [wish, options, program = program_, cache = cache_,
                        best = SlotsFor(instead.variant->context, options, shortfall.best)] {
    const Traced building(Activity::kBuild);
    Outcome unheard;
    if (best.Build(*program, options, cache, unheard)) program->Adopt(best.plan);
    building.End(static_cast<int64_t>(unheard.builds));
    wish->is_settled = true;
  };
  if (!is_exact || background == nullptr || !background->Start(upgrade)) upgrade();
}

void Variants::Reject(const Prepared& prepared, const Diagnostics& reasons) {
  {
    const std::lock_guard lock(prepared.variant->mutex);
    prepared.variant->failure = reasons;
    prepared.variant->is_ready = false;
  }
  const std::lock_guard lock(mutex_);
  std::erase_if(plans_, [&](const auto& each) {
    const KnownPlan& known = *each.second;
    return known.prepared->variant == prepared.variant ||
           (known.tuner && known.tuner->Uses(*prepared.variant));
  });
}

Result<Prepared> Variants::PlanAndBuild(const driver::Device& device, LaunchFacts facts,
                                        const Options& options, Outcome& outcome) {
  std::string why_limited;
  // Each round lowers `group_limit`, so there is a last one.
  while (true) {
    Result<LaunchPlan> plan;
    LargeStack::Run([&](LargeStack&) {
      const Stopwatch stopwatch(outcome.times.generate);
      plan = program_->Plan(facts, device.target, options);
    });
    if (!plan) {
      Diagnostics lacks = OnDevice(plan.errors(), device);
      lacks.front().cause += why_limited;
      return lacks;
    }
    const size_t builds_before = outcome.builds;
    Result<Prepared> prepared = BuildOnce(device, *plan, options, outcome);
    if (prepared) {
      const Prepared* oversized = prepared->FindOversized();
      if (oversized == nullptr) return prepared;
      const size_t allowed = oversized->variant->kernel->limits.max_group_size;
      if (allowed > 0 && allowed < facts.group_limit) {
        facts.group_limit = static_cast<uint32_t>(allowed);
        why_limited = oversized->variant->LimitOfStack();
        continue;
      }
      prepared = GroupRejected(*oversized, device);
    }
    if (!plan->is_tuned || options == options.Plain()) return prepared;
    if (outcome.builds > builds_before)
      outcome.diagnostics.push_back(DescribeDemotion(prepared.errors().front()));
    return PlanAndBuild(device, facts, options.Plain(), outcome);
  }
}

Result<Prepared> Variants::BuildOnce(const driver::Device& device, const LaunchPlan& plan,
                                     const Options& options, Outcome& outcome) {
  std::shared_ptr<DeviceContext> context = KnownContext(device);
  try {
    if (!context) {
      const Stopwatch stopwatch(outcome.times.build);
      LargeStack::Run([&](LargeStack&) { context = DeviceContext::For(device); });
    }
  } catch (const cl::Error& error) {
    return DescribeError(error, Stage::kBuild, device);
  }
  Prepared prepared = SlotsFor(context, options, plan);
  const Result<> built = prepared.Build(*program_, options, cache_, outcome);
  if (!built) return built.errors();
  return prepared;
}

std::shared_ptr<DeviceContext> Variants::KnownContext(const driver::Device& device) {
  const std::lock_guard lock(mutex_);
  const auto found = variants_.lower_bound({&device, false, ""});
  if (found == variants_.end()) return nullptr;
  const std::shared_ptr<DeviceContext>& context = found->second->context;
  return &context->device() == &device && !context->IsRetired() ? context : nullptr;
}

Prepared Variants::SlotsFor(const std::shared_ptr<DeviceContext>& context, const Options& options,
                            const LaunchPlan& plan) {
  Prepared prepared{plan, SlotFor(context, options, plan.schedule)};
  for (const Producer& producer : plan.producers)
    prepared.producers.push_back(SlotsFor(context, options, producer.plan));
  return prepared;
}

std::shared_ptr<Variant> Variants::SlotFor(const std::shared_ptr<DeviceContext>& context,
                                           const Options& options, const std::string& key) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Variant>& slot = variants_[{&context->device(), options.fast_math, key}];
  if (!slot || slot->context != context) {
    std::erase_if(plans_, [](const auto& each) { return each.second->IsOutdated(); });
    const std::shared_ptr<Variant> retired = std::exchange(slot, std::make_shared<Variant>());
    slot->context = context;
    if (retired) slot->speed = retired->speed;
  }
  return slot;
}

}  // namespace kernlift::runtime
