#include "translator/check/check.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/analysis/races.h"
#include "translator/api/program.h"
#include "translator/check/parallel_calls.h"
#include "translator/classfile/names.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/host_objects.h"
#include "translator/lower/lower.h"
#include "translator/lower/state/problems.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::check {
namespace {

using lower::Datum;
using lower::Scope;

/// A passed function has no kernel. What it captured is supposed to be in fields of a bare object.
constexpr const char* kHolderOfCaptures = "java/lang/Object";
constexpr size_t kMostIndices = 3;

/// Runs `lower`, and notes a refusal as the method walk would.
Datum Attempt(Scope& scope, const std::function<Datum()>& lower) {
  try {
    return lower();
  } catch (const Refusal& refusal) {
    lower::NoteProblem(scope, refusal);
  } catch (const lower::AlreadyRefused&) {  // NOLINT(bugprone-empty-catch): its cause has been noted.
  }
  scope.code.MoveTo(scope.code.AddBlock());
  return scope.Unknown(ir::kRef);
}

Datum Materialise(Scope& scope, const Supposed& value) {
  if (value.lambda) {
    lower::Data captures;
    for (const Supposed& capture : value.captures) captures.push_back(Materialise(scope, capture));
    return lower::MakeClosure(scope, scope.tables.Add(*value.lambda), std::move(captures));
  }
  // Named as an inner class would name it.
  const FieldName field{kHolderOfCaptures, value.name == "this" ? "this$0" : "val$" + value.name,
                        value.descriptor};
  if (!classfile::IsReference(value.descriptor)) return lower::ScalarField(scope, kKernelNode, field);
  return Attempt(scope, [&] {
    return lower::Referent(scope, scope.graph.Follow(kKernelNode, field), scope.code.Int(0));
  });
}

void CallPassedFunction(Scope& scope, const PassedFunction& passed) {
  scope.round.translation.authors.Adopt(passed.call.class_name);
  scope.code.SetLocation(scope.tables.Intern(passed.call));
  const std::vector<classfile::Method>& methods = scope.classes.Get(passed.interface).methods;
  const auto method = std::ranges::find_if(
      methods, [](const classfile::Method& one) { return one.Is(classfile::kAbstract); });
  if (method == methods.end()) classfile::Malformed("Parallel is passed something that is no function");
  Attempt(scope, [&] {
    lower::Data arguments{Materialise(scope, passed.function)};
    for (const std::string& type : classfile::ParseSignature(method->descriptor).parameters) {
      // The ints are the indices. The operands of a reduction's operator are longs or doubles.
      const size_t dimension = arguments.size() - 1;
      arguments.push_back(type == "I" && dimension < kMostIndices
                              ? scope.code.Wrap(scope.code.Make(ir::Op::kGlobalId, ir::kI32, {}, dimension))
                              : Materialise(scope, {Format("argument {}", arguments.size()), type}));
    }
    return lower::CallVirtual(scope, {passed.interface, method->name, method->descriptor}, arguments);
  });
}

/// An array that is too long in the smallest launch is too long in any.
Diagnostics PlanSmallestLaunch(lower::Lowered lowered) {
  const Program program(std::move(lowered.binding), std::move(lowered.module));
  LaunchFacts facts;
  facts.scalars.assign(program.binding().scalars.size(), 1);
  facts.buffer_lengths.assign(program.binding().buffers.size(), 1);
  const Result<LaunchPlan> plan = program.Plan(facts, {}, {});
  Diagnostics diagnostics = plan ? Diagnostics() : plan.errors();
  std::erase_if(diagnostics, [](const Diagnostic& one) { return one.code != codes::kPrivateArraySize; });
  return diagnostics;
}

/// Adds its work to `steps`.
Diagnostics Translate(DeclaredHost& host, const lower::Entry& entry, const lower::Decider& decide,
                      size_t& steps) {
  // A function is passed to a loop, whether or not it uses its index.
  const auto launches = host.ClassOf(host.Kernel()) == kHolderOfCaptures ? analysis::Launches::kOfSeveralItems
                                                                         : analysis::Launches::kUnknown;
  lower::Budget budget;
  Result<lower::Lowered> lowered = lower::Lower(host, budget, entry, decide);
  steps += budget.Total();
  if (!lowered) return lowered.errors();
  Diagnostics found = lowered->binding.warnings;
  std::ranges::move(analysis::FindRaces(lowered->module, launches), std::back_inserter(found));
  std::ranges::move(PlanSmallestLaunch(std::move(*lowered)), std::back_inserter(found));
  return found;
}

bool IsFault(const Diagnostic& diagnostic) {
  const Code code = diagnostic.code;
  return code != codes::kCannotSuppose && code != codes::kSearchEnded && code != codes::kRace &&
         code != codes::kLostTotal;
}

Diagnostic DependsOnSwitches(Diagnostic refusal, const std::set<FieldName>& flags) {
  std::string names;
  for (const FieldName& flag : flags) {
    names += names.empty() ? "" : " or ";
    names += flag.name == "$assertionsDisabled"
                 ? "java -ea"
                 : classfile::SimpleName(flag.owner) + "." + classfile::ToUtf8(flag.name);
  }
  refusal.cause = Format("depending on {} at run time, {}", names, refusal.cause);
  refusal.code = codes::kCannotSuppose;
  return refusal;
}

bool IsSameFault(const Diagnostic& one, const Diagnostic& other) {
  return one.code == other.code && (one.path.empty() || other.path.empty() || one.path[0] == other.path[0]);
}

/// The branches that depend on static final fields alone, numbered as they are met.
class StaticBranches {
 public:
  /// Leaves every branch open.
  lower::Decider Survey() {
    return [this](const std::string& branch, const std::set<FieldName>& unread) {
      NumberOf(branch);
      fields_.insert(unread.begin(), unread.end());
      return std::optional<bool>();
    };
  }

  /// Over all trials, any `kNeighbours` branches in a row go every combination of ways. Each odd trial
  /// is the opposite of the one before, so that the first two take every branch both ways.
  lower::Decider Trial(size_t trial) {
    const size_t ways = trial % 2 == 0 ? trial : ~(trial - 1);
    return [this, ways](const std::string& branch, const std::set<FieldName>& /*unread*/) {
      return std::optional(((ways >> (NumberOf(branch) % kNeighbours)) & 1) == 0);
    };
  }

  size_t TrialCount() const { return size_t{1} << std::min(numbers_.size(), kNeighbours); }
  const std::set<FieldName>& fields() const { return fields_; }

 private:
  static constexpr size_t kNeighbours = 5;

  size_t NumberOf(const std::string& branch) {
    return numbers_.emplace(branch, numbers_.size()).first->second;
  }

  std::map<std::string, size_t> numbers_;
  std::set<FieldName> fields_;
};

bool IsComplete(const Diagnostics& diagnostics) {
  return std::ranges::none_of(diagnostics, [](const Diagnostic& one) {
    return one.code == codes::kSearchEnded || one.code == codes::kOverBudget;
  });
}

bool HasFault(const Diagnostics& diagnostics, const Diagnostic& fault) {
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& other) { return IsSameFault(fault, other); });
}

/// A line that some setting of the switches leaves out is no certain fault.
Diagnostics Check(const std::string& kernel_class, const DeclaredHost::ClassLoader& load,
                  const std::set<std::string>& extended, const lower::Entry& entry) {
  constexpr size_t kLeastTrials = 2;
  constexpr size_t kStepsForTrials = 4'000'000;
  DeclaredHost host(kernel_class, load, {.is_cautious = true, .extended = extended});
  StaticBranches branches;
  size_t steps = 0;
  Diagnostics diagnostics = Translate(host, entry, branches.Survey(), steps);
  std::set<FieldName> switches = host.switches_read();
  switches.insert(branches.fields().begin(), branches.fields().end());
  if (switches.empty()) return diagnostics;
  // A certain fault is in every trial, so any complete one has those that the survey did not get to.
  bool has_all_faults = IsComplete(diagnostics);
  for (size_t trial = 0; trial < branches.TrialCount() && (trial < kLeastTrials || steps < kStepsForTrials) &&
                         std::ranges::any_of(diagnostics, IsFault);
       ++trial) {
    DeclaredHost decided(kernel_class, load,
                         {.is_cautious = true, .extended = extended, .switches_off = true});
    const Diagnostics remaining = Translate(decided, entry, branches.Trial(trial), steps);
    if (!IsComplete(remaining)) continue;
    for (Diagnostic& diagnostic : diagnostics) {
      if (IsFault(diagnostic) && !HasFault(remaining, diagnostic))
        diagnostic = DependsOnSwitches(diagnostic, switches);
    }
    if (std::exchange(has_all_faults, true)) continue;
    for (const Diagnostic& other : remaining) {
      if (IsFault(other) && !HasFault(diagnostics, other)) diagnostics.push_back(other);
    }
  }
  return diagnostics;
}

}  // namespace

Diagnostics CheckKernel(const std::string& name, const DeclaredHost::ClassLoader& load,
                        const std::set<std::string>& extended) {
  return Check(name, load, extended, lower::CallRun);
}

Result<std::vector<CheckedFunction>> CheckFunctions(const std::string& name,
                                                    const DeclaredHost::ClassLoader& load,
                                                    const std::set<std::string>& extended) {
  classfile::ClassLibrary classes(load);
  std::vector<CheckedFunction> checked;
  try {
    for (const PassedFunction& passed : FindPassedFunctions(classes.Get(name), classes)) {
      checked.push_back({passed.call, Check(kHolderOfCaptures, load, extended,
                                            [&](Scope& scope) { CallPassedFunction(scope, passed); })});
    }
  } catch (const Refusal& refusal) {
    return refusal.diagnostic();
  }
  return checked;
}

}  // namespace kernlift::check
