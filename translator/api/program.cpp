#include "translator/api/program.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "translator/api/codes.h"
#include "translator/emit/emit.h"
#include "translator/schedule/apply.h"
#include "translator/schedule/explain.h"
#include "translator/schedule/sizes.h"
#include "translator/support/format.h"

namespace kernlift {
namespace {

constexpr size_t kRememberedPlans = 8;
// Each variant costs a build. Beyond this many, launches that would need another get the plain one.
constexpr size_t kMaxVariants = 48;
// Beyond this many, no new variant is tied to the length of a loop.
constexpr size_t kMaxFixedVariants = 12;
// From then on, a variant that exists also serves a launch for which it is estimated to be this much slower.
constexpr double kToleratedShare = 1.15;
constexpr double kToleratedMicroseconds = 3;

double TimeOf(const schedule::Choice& choice) {
  return choice.offers.at(choice.taken).schedule.estimate.microseconds;
}

template <typename Work>
auto Guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::logic_error& error) {
    return Diagnostic{.code = codes::kInternalError,
                      .cause = Format("Kernlift failed while scheduling the kernel: {}", error.what()),
                      .remedy = "This is a bug in Kernlift. Please report it with the kernel's source."};
  }
}

}  // namespace

struct Program::State {
  struct Request {
    LaunchFacts facts;
    DeviceLimits device;
    Options options;

    bool operator==(const Request&) const = default;
  };

  State(Binding binding, ir::Module module)
      : binding(std::move(binding)),
        subject(std::move(module)),
        size_elements(this->binding.has_sizes ? std::vector<SizeElement>()
                                              : schedule::FindSizeElements(subject.survey)) {}

  Result<schedule::Choice> Choose(const Request& request) {
    const auto choose = [&](const Options& options, bool may_fix_sizes) {
      return schedule::Choose(subject, request.facts, request.device, options, may_fix_sizes);
    };
    auto choice = choose(request.options, true);
    if (!choice || Admit(*choice, kMaxFixedVariants)) return choice;
    choice = choose(request.options, false);
    if (!choice || Admit(*choice, 0)) return choice;
    std::optional<schedule::Choice> known = CheapestKnown(request, choice->offers);
    if (known && TimeOf(*known) <= kToleratedShare * TimeOf(*choice) + kToleratedMicroseconds)
      return std::move(*known);
    if (Admit(*choice, kMaxVariants)) return choice;
    if (known) return std::move(*known);
    choice = choose(request.options.Plain(), false);
    if (choice) {
      for (schedule::Note& note : choice->notes) {
        note.reason = Format("the kernel already has {} variants", kMaxVariants);
      }
    }
    return choice;
  }

  // The cheapest of the offers whose variant has been admitted.
  std::optional<schedule::Choice> CheapestKnown(const Request& request,
                                                const std::vector<schedule::Offer>& offers) {
    std::multimap<double, size_t> likely;
    for (size_t i = 0; i < offers.size(); ++i) {
      const std::scoped_lock lock(mutex);
      if (names.contains(NameOf(offers[i].schedule)))
        likely.emplace(offers[i].schedule.estimate.microseconds, i);
    }
    for (const auto& [time, offer] : likely) {
      auto choice = schedule::Choose(subject, request.facts, request.device, request.options, false, offer);
      if (!choice || !Admit(*choice, 0)) continue;
      choice->notes.push_back(
          {"reuse", true, "the kernel has many variants, so this launch takes one of them"});
      return std::move(*choice);
    }
    return std::nullopt;
  }

  // Whether the choice's variant is among the admitted ones, which it joins if there are fewer than `limit`.
  bool Admit(const schedule::Choice& choice, size_t limit) {
    const std::scoped_lock lock(mutex);
    if (keys.size() < limit) {
      keys.insert(choice.plan.key);
      if (!choice.offers.empty()) names.insert(NameOf(choice.offers[choice.taken].schedule));
    }
    return keys.contains(choice.plan.key);
  }

  const Binding binding;
  const schedule::Subject subject;
  const std::vector<SizeElement> size_elements;

  std::mutex mutex;
  std::set<std::string> keys;
  std::set<std::string> names;                       ///< Of their schedules.
  std::deque<std::pair<Request, LaunchPlan>> plans;  ///< The newest first.
};

Program::Program(Binding binding, ir::Module module)
    : state_(std::make_unique<State>(std::move(binding), std::move(module))) {}

Program::~Program() = default;

const Binding& Program::binding() const { return state_->binding; }

const schedule::Subject& Program::subject() const { return state_->subject; }

const std::vector<SizeElement>& Program::size_elements() const { return state_->size_elements; }

std::shared_ptr<const Program> Program::WithSizesAsScalars() const {
  ir::Module module = schedule::WithSizesAsScalars(state_->subject.survey, state_->size_elements);
  Binding binding = state_->binding;
  binding.has_sizes = true;
  return WithMoreScalars(std::move(binding), std::move(module));
}

std::shared_ptr<const Program> WithMoreScalars(Binding binding, ir::Module module) {
  for (size_t i = binding.scalars.size(); i < module.scalars.size(); ++i) {
    binding.scalars.push_back({.name = module.scalars[static_cast<ir::ScalarId>(i)].name});
  }
  return std::make_shared<const Program>(std::move(binding), std::move(module));
}

LaunchFacts Program::Relevant(LaunchFacts facts) const {
  for (const ir::ScalarId scalar : state_->subject.module.scalars.ids()) {
    if (!state_->subject.survey.is_scalar_tracked[scalar]) facts.scalars.at(Index(scalar)) = 0;
  }
  return facts;
}

bool Program::ArePlannedAlike(const LaunchFacts& one, const LaunchFacts& other) const {
  if (one.scalars == other.scalars) return one == other;
  for (const ir::ScalarId scalar : state_->subject.module.scalars.ids()) {
    const bool differs = one.scalars.at(Index(scalar)) != other.scalars.at(Index(scalar));
    if (differs && state_->subject.survey.is_scalar_tracked[scalar]) return false;
  }
  return Relevant(one) == Relevant(other);
}

Result<LaunchPlan> Program::Plan(const LaunchFacts& facts, const DeviceLimits& device,
                                 const Options& options) const {
  return Guarded([&]() -> Result<LaunchPlan> {
    State::Request request{Relevant(facts), device, options};
    {
      const std::scoped_lock lock(state_->mutex);
      for (const auto& [earlier, plan] : state_->plans) {
        if (earlier == request) return plan;
      }
    }
    auto choice = state_->Choose(request);
    if (!choice) return choice.errors();
    const std::scoped_lock lock(state_->mutex);
    if (state_->plans.size() == kRememberedPlans) state_->plans.pop_back();
    state_->plans.emplace_front(std::move(request), choice->plan);
    return std::move(choice->plan);
  });
}

Result<Source> Program::Generate(const LaunchPlan& plan, const DeviceLimits& device,
                                 const Options& options) const {
  Options effective = options;
  effective.fast_math = options.fast_math || state_->binding.fast_math;
  return Guarded([&] {
    return emit::Emit(schedule::Apply(state_->subject.ModuleFor(*plan.variant), *plan.variant), device,
                      effective, plan.stops_after_fault);
  });
}

Result<std::string> Program::Explain(const LaunchFacts& facts, const DeviceLimits& device,
                                     const Options& options) const {
  return Guarded([&]() -> Result<std::string> {
    auto choice = state_->Choose({Relevant(facts), device, options});
    if (!choice) return choice.errors();
    if (state_->binding.has_sizes) {
      choice->notes.push_back({"sizes in arrays", true, "they are read before the launch, as fields are"});
    } else if (!state_->size_elements.empty()) {
      choice->notes.push_back(
          {"sizes in arrays", false,
           options.prove_checks ? "their values are not known before the launch" : "it is switched off"});
    }
    const auto source = Generate(choice->plan, device, options);
    if (!source) return source.errors();
    return schedule::Explain(state_->subject.SurveyFor(*choice->plan.variant), facts, *choice, *source);
  });
}

Fault Program::Describe(const FaultRecord& record) const {
  const ir::Module& module = state_->subject.module;
  Fault fault{.exception = module.sites[static_cast<ir::SiteId>(record.site - 1)], .item = record.item};
  size_t next = 0;
  for (ExceptionArgument& argument : fault.exception.arguments) {
    for (TextPiece& piece : argument.pieces) {
      if (piece.type && next < record.values.size()) piece.bits = record.values.at(next++);
    }
  }
  const auto add_frames = [&](int32_t number) {
    const auto location = static_cast<ir::LocationId>(number);
    if (!module.locations.Has(location)) return;
    for (Frame& frame : ir::PathOf(module, location)) fault.stack.push_back(std::move(frame));
  };
  add_frames(record.location);
  std::for_each_n(record.calls.begin(), std::clamp<int32_t>(record.call_count, 0, FaultRecord::kMaxCalls),
                  add_frames);
  for (ExceptionArgument& argument : fault.exception.arguments) {
    if (!argument.cause) continue;
    const auto shared =
        fault.stack.begin() + std::min<ptrdiff_t>(argument.cause->own_frames, std::ssize(fault.stack));
    argument.cause->stack.insert(argument.cause->stack.end(), shared, fault.stack.end());
  }
  return fault;
}

}  // namespace kernlift
