#include "translator/api/program.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/analysis/independence.h"
#include "translator/analysis/index_arrays.h"
#include "translator/emit/emit.h"
#include "translator/schedule/catalogue.h"
#include "translator/schedule/explain.h"
#include "translator/schedule/pipeline.h"
#include "translator/schedule/rivals.h"
#include "translator/schedule/sizes.h"
#include "translator/support/format.h"
#include "translator/support/recent_cache.h"
#include "translator/types/codes.h"

namespace kernlift {
namespace {

constexpr size_t kKnownIndependent = 4;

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

std::string DescribeElementRanges(const LaunchFacts& facts, const Binding& binding) {
  std::vector<std::string> texts;
  texts.reserve(facts.element_ranges.size());
  for (const auto& [buffer, range] : facts.element_ranges) {
    texts.push_back(Format("the elements of {} lie between {} and {}", binding.buffers.at(buffer).name,
                           range.least, range.greatest));
  }
  return Join(texts, "; ");
}

}  // namespace

struct Program::State {
  State(Binding binding, ir::Module module)
      : binding(std::move(binding)),
        survey(analysis::SurveyOf(std::move(module))),
        size_elements(this->binding.has_sizes ? std::vector<SizeElement>()
                                              : schedule::FindSizeElements(*survey)) {}

  const Binding binding;
  const std::shared_ptr<const analysis::Survey> survey;
  const std::vector<SizeElement> size_elements;
  schedule::Catalogue catalogue{survey};
  const std::vector<IndexArray> index_arrays =
      catalogue.IsLarge() ? std::vector<IndexArray>() : analysis::FindIndexArrays(*survey);
  RecentCache<LaunchFacts> independent{kKnownIndependent};
};

Program::Program(Binding binding, ir::Module module)
    : state_(std::make_unique<State>(std::move(binding), std::move(module))) {}

Program::~Program() = default;

const Binding& Program::binding() const { return state_->binding; }

const std::shared_ptr<const analysis::Survey>& Program::survey() const { return state_->survey; }

const std::vector<SizeElement>& Program::size_elements() const { return state_->size_elements; }

const std::vector<IndexArray>& Program::index_arrays() const { return state_->index_arrays; }

std::shared_ptr<const Program> Program::WithSizesAsScalars() const {
  ir::Module module = schedule::WithSizesAsScalars(*survey(), state_->size_elements);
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

bool Program::ArePlannedAlike(const LaunchFacts& one, const LaunchFacts& other) const {
  if (one.scalars == other.scalars) return one == other;
  for (const ir::ScalarId scalar : survey()->module.scalars.ids()) {
    const bool differs = one.scalars.at(Index(scalar)) != other.scalars.at(Index(scalar));
    if (differs && survey()->is_scalar_tracked[scalar]) return false;
  }
  return one.ButForScalars() == other.ButForScalars();
}

size_t Program::HashForPlanning(const LaunchFacts& facts) const {
  constexpr uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = facts.may_follow_fault ? 1 : 0;
  const auto mix = [&](auto value) {
    hash = (std::rotl(hash, 29) ^ static_cast<uint64_t>(value)) * kOddMultiplier;
  };
  analysis::ForEachPlannedNumber(*survey(), facts, mix);
  std::ranges::for_each(facts.local, mix);
  for (const auto& [buffer, range] : facts.element_ranges) {
    mix(buffer);
    mix(range.least);
    mix(range.greatest);
  }
  mix(facts.passes);
  return static_cast<size_t>(hash);
}

bool Program::HasIndependentItems(const LaunchFacts& facts) const {
  if (state_->independent.Find([&](const auto& known) { return ArePlannedAlike(*known, facts); }))
    return true;
  const Result<bool> holds = Guarded([&]() -> Result<bool> {
    return !survey()->uses_atomics &&
           analysis::FindOverlap(analysis::FindRanges(*survey(), facts)) == nullptr;
  });
  if (!holds || !*holds) return false;
  state_->independent.Put(std::make_shared<const LaunchFacts>(facts));
  return true;
}

Options Program::Effective(Options options) const {
  const Binding& binding = state_->binding;
  options.fast_math = (options.fast_math || binding.fast_math) && !binding.is_strict;
  options.reorder = (options.reorder || binding.reorder) && !binding.is_strict;
  return options;
}

Result<LaunchPlan> Program::Plan(const LaunchFacts& facts, const Target& device,
                                 const Options& options) const {
  return Guarded([&] { return state_->catalogue.Plan({facts, device, Effective(options)}); });
}

std::optional<LaunchPlan> Program::PlanLikeEarlier(const LaunchFacts& facts, const Target& device,
                                                   const Options& options) const {
  // The depth of the analyses' recursion grows with the kernel.
  constexpr size_t kMostValues = 2000;
  if (survey()->call_order.size() > 1 || survey()->kernel().function.values.size() > kMostValues)
    return std::nullopt;
  auto plan = Guarded([&]() -> Result<std::optional<LaunchPlan>> {
    return state_->catalogue.PlanLikeEarlier({facts, device, Effective(options)});
  });
  return plan ? std::move(*plan) : std::nullopt;
}

size_t Program::revision() const { return state_->catalogue.revision(); }

Result<LaunchPlan> Program::Preview(const LaunchFacts& facts, const Target& device,
                                    const Options& options) const {
  return Guarded([&]() -> Result<LaunchPlan> {
    auto choice = schedule::Choose(survey(), {facts, device, Effective(options)});
    if (!choice) return choice.errors();
    return std::move(choice->plan);
  });
}

std::vector<LaunchPlan> Program::RivalsOf(const LaunchPlan& plan, const LaunchFacts& facts,
                                          const Target& device, const Options& options) const {
  auto rivals = Guarded([&]() -> Result<std::vector<LaunchPlan>> {
    return schedule::FindRivals(survey(), {facts, device, Effective(options)}, plan);
  });
  return rivals ? std::move(*rivals) : std::vector<LaunchPlan>();
}

void Program::Adopt(const LaunchPlan& best) const { state_->catalogue.Admit(best); }

Result<Source> Program::Generate(const LaunchPlan& plan, const Target& device, const Options& options) const {
  return Guarded([&] {
    return emit::Emit(schedule::ParseSchedule(plan.schedule).Apply(survey()->module), device,
                      Effective(options));
  });
}

Result<std::string> Program::Explain(const LaunchFacts& facts, const Target& device, const Options& options,
                                     const schedule::BufferRemark& remark) const {
  return Guarded([&]() -> Result<std::string> {
    auto choice = state_->catalogue.Choose({facts, device, Effective(options)});
    if (!choice) return choice.errors();
    if (state_->binding.has_sizes) {
      choice->notes.push_back({"sizes in arrays", true, "they are read before the launch, as fields are"});
    } else if (!state_->size_elements.empty()) {
      choice->notes.push_back(
          {"sizes in arrays", false,
           options.prove_checks ? "their values are not known before the launch" : "it is switched off"});
    }
    if (!facts.element_ranges.empty())
      choice->notes.push_back({"indices in arrays", true, DescribeElementRanges(facts, state_->binding)});
    Diagnostics errors;
    const auto generate = [&](const LaunchPlan& plan) {
      Result<Source> source = Generate(plan, device, options);
      if (!source) errors = source.errors();
      return source ? std::move(*source) : Source();
    };
    std::string text = schedule::Explain(*choice, generate, remark);
    if (!errors.empty()) return errors;
    return text;
  });
}

}  // namespace kernlift
