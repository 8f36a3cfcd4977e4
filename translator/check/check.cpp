#include "translator/check/check.h"

#include <algorithm>

#include "translator/api/codes.h"
#include "translator/check/parallel_calls.h"
#include "translator/classfile/names.h"
#include "translator/lower/calls.h"
#include "translator/lower/host_objects.h"
#include "translator/lower/lower.h"
#include "translator/support/format.h"

namespace kernlift::check {
namespace {

using lower::Datum;
using lower::Scope;

/// A passed function has no kernel. What it captured is supposed to be in fields of a bare object.
constexpr const char* kHolderOfCaptures = "java/lang/Object";

/// Runs `lower`, and notes a refusal as the method walk would.
Datum Attempt(Scope& scope, const std::function<Datum()>& lower) {
  try {
    return lower();
  } catch (const Refusal& refusal) {
    scope.instance.problems.push_back({refusal.diagnostic(), scope.code.location()});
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
  scope.code.SetLocation(scope.tables.Intern(passed.call));
  const std::vector<classfile::Method>& methods = scope.classes.Get(passed.interface).methods;
  const auto method = std::ranges::find_if(
      methods, [](const classfile::Method& one) { return one.Is(classfile::kAbstract); });
  if (method == methods.end()) classfile::Malformed("Parallel is passed something that is no function");
  Attempt(scope, [&] {
    lower::Data arguments{Materialise(scope, passed.function)};
    for (const std::string& type : classfile::ParseSignature(method->descriptor).parameters) {
      arguments.push_back(Materialise(scope, {Format("argument {}", arguments.size()), type}));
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

Diagnostics Translate(DeclaredHost& host, const lower::Entry& entry) {
  Result<lower::Lowered> lowered = lower::Lower(host, entry);
  return lowered ? PlanSmallestLaunch(std::move(*lowered)) : lowered.errors();
}

bool IsUndecided(const Diagnostic& diagnostic) { return diagnostic.code == codes::kCannotSuppose; }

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

/// A line that some setting of the switches leaves out is no certain fault.
Diagnostics Check(const std::string& kernel_class, const DeclaredHost::ClassLoader& load,
                  const std::set<std::string>& extended, const lower::Entry& entry) {
  DeclaredHost host(kernel_class, load, {.is_cautious = true, .extended = extended});
  Diagnostics diagnostics = Translate(host, entry);
  for (const int32_t setting : {0, 1, -1, INT32_MAX}) {
    if (host.switches_read().empty() || std::ranges::all_of(diagnostics, IsUndecided)) break;
    DeclaredHost decided(kernel_class, load, {.is_cautious = true, .extended = extended, .setting = setting});
    const Diagnostics remaining = Translate(decided, entry);
    for (Diagnostic& diagnostic : diagnostics) {
      const bool remains = std::ranges::any_of(remaining, [&](const Diagnostic& other) {
        return other.code == diagnostic.code &&
               (other.path.empty() || diagnostic.path.empty() || other.path[0] == diagnostic.path[0]);
      });
      if (!remains && !IsUndecided(diagnostic)) {
        diagnostic = DependsOnSwitches(diagnostic, host.switches_read());
      }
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
