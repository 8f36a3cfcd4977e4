#include "translator/lower/lower.h"

#include <algorithm>
#include <memory>
#include <set>

#include "translator/analysis/lost_totals.h"
#include "translator/api/codes.h"
#include "translator/ir/walk.h"
#include "translator/lower/atomic_locks.h"
#include "translator/lower/atomic_retries.h"
#include "translator/lower/calls.h"
#include "translator/lower/copied_lengths.h"
#include "translator/lower/host_objects.h"
#include "translator/lower/lambdas.h"
#include "translator/lower/method_walk.h"
#include "translator/lower/slots.h"
#include "translator/lower/waiting_loops.h"
#include "translator/passes/pipeline.h"
#include "translator/support/format.h"

namespace kernlift::lower {
namespace {

constexpr int kMaxRounds = 100;
constexpr size_t kMaxDiagnostics = 100;

Diagnostic TooLarge(std::string cause) {
  return {.code = codes::kTooLarge,
          .cause = std::move(cause),
          .remedy = "Split it into several smaller kernels."};
}

/// Makes the kernel function: the prologue, then `run()`.
Instance LowerEntry(Round& round, const Entry& call) {
  ir::Module& module = round.translation.module;
  module.functions.Add({});
  Instance entry;
  ir::Function function{.name = classfile::SimpleName(round.knowledge.graph[kKernelNode].class_name)};
  Scope scope(round, entry, function, kNo<ir::LocationId>);
  const ir::BlockId body = scope.code.AddBlock();
  scope.code.MoveTo(body);
  call(scope);
  if (!scope.code.IsDead()) scope.code.End(ir::Exit::kReturn);
  for (const auto& [callee, location] : entry.calls)
    module.functions[callee->function].inlining = ir::Inlining::kRequired;
  scope.code.MoveTo(ir::kEntryBlock);
  EmitPrologue(scope);
  scope.code.Jump(body);
  module.functions[ir::kKernelFunction] = std::move(function);
  return entry;
}

/// Each refused line once, with the first path of calls that leads to it.
class ProblemReport {
 public:
  explicit ProblemReport(const ir::Module& module) : module_(module) {}

  void Visit(const Instance& instance, const std::vector<Frame>& callers) {
    if (!visited_.insert(&instance).second) return;
    const auto path_to = [&](ir::LocationId location) {
      std::vector<Frame> path = ir::PathOf(module_, location);
      path.insert(path.end(), callers.begin(), callers.end());
      return path;
    };
    for (const Problem& problem : instance.problems) {
      Diagnostic diagnostic = problem.diagnostic;
      diagnostic.path = path_to(problem.location);
      const bool is_new = lines_.emplace(diagnostic.code, module_.locations[problem.location].frame).second;
      if (is_new && diagnostics.size() < kMaxDiagnostics) diagnostics.push_back(std::move(diagnostic));
    }
    for (const auto& [callee, location] : instance.calls) {
      if (!visited_.contains(callee)) Visit(*callee, path_to(location));
    }
  }

  Diagnostics diagnostics;

 private:
  const ir::Module& module_;
  std::set<const Instance*> visited_;
  std::set<std::pair<Code, Frame>> lines_;
};

bool AsksForFastMath(Translation& translation) {
  const std::string asker = SourceClassOf(translation.host, translation.classes);
  return std::ranges::any_of(translation.classes.Chain(asker), [](const classfile::ClassFile* type) {
    return std::ranges::count(type->annotations, "dev/kernlift/FastMath", &classfile::Annotation::type) > 0;
  });
}

std::vector<std::string> AwaitedClasses(const ir::Module& module) {
  std::set<std::string> names;
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::kCheck) return;
      const ExceptionRecipe& site = module.sites[instruction.As<ir::SiteId>()];
      if (site.AwaitsClass()) names.insert(site.class_name);
    });
  }
  return {names.begin(), names.end()};
}

Result<Lowered> Finish(Round& round, const Instance& entry) {
  ir::Module& module = round.translation.module;
  ProblemReport report(module);
  report.Visit(entry, {});
  if (!report.diagnostics.empty()) return std::move(report.diagnostics);

  Diagnostics warnings;
  for (const auto& [field, memory] : round.item_fields)
    std::ranges::move(analysis::FindLostTotal(module, memory), std::back_inserter(warnings));
  round.storage.Compact();
  if (auto done = passes::InlineAndSimplify(module); !done) return done.errors();
  auto waits = LimitWaitingLoops(module, round.storage);
  EraseVolatileReads(module);
  ReserveCopiedLengthsAtSource(module);
  if (auto done = AssignSlots(module, round.knowledge.sorts.pools(), round.storage.purposes()); !done)
    return done.errors();
  if (auto done = passes::Optimise(module); !done) return done.errors();
  FuseAtomicRetries(module);
  // A loop that spins for a lock is better explained as the lock.
  if (Diagnostics locks = FindAtomicLocks(module); !locks.empty()) return locks;
  if (!waits) return waits.errors();
  round.storage.Compact();

  const Shape& shape = round.knowledge.graph.shape();
  Binding binding{.shape = shape, .fast_math = AsksForFastMath(round.translation)};
  binding.shape.uninitialised_classes = AwaitedClasses(module);
  binding.waits = std::move(*waits);
  binding.may_restart = !binding.shape.uninitialised_classes.empty() || !binding.waits.empty();
  round.storage.Describe(binding);
  for (BufferArgument& buffer : binding.buffers) {
    if (buffer.source.kind != BufferSource::Kind::kColumn) continue;
    const auto& [owner, name, descriptor] = buffer.source.field;
    buffer.is_volatile =
        round.translation.classes.ResolveField({owner, name, descriptor}).field->Is(classfile::kVolatile);
  }
  binding.warnings = std::move(warnings);
  return Lowered{std::move(binding), std::move(module)};
}

Result<Lowered> LowerUntilSettled(Host& host, const Entry& call, const Decider& decide) {
  Translation translation(host, decide);
  auto knowledge = std::make_unique<Knowledge>(translation);
  for (int attempt = 0; attempt < kMaxRounds; ++attempt) {
    Round round(translation, *knowledge);
    const Instance entry = LowerEntry(round, call);
    if (knowledge->is_obsolete || knowledge->graph.IsMisplaced()) {
      knowledge = std::make_unique<Knowledge>(translation);
    } else if (!knowledge->graph.TakeGrowth() && !round.is_stale) {
      return Finish(round, entry);
    }
  }
  return TooLarge(Format("the types of the kernel's objects do not settle in {} rounds", kMaxRounds));
}

}  // namespace

void CallRun(Scope& scope) {
  CallVirtual(scope, {scope.graph[kKernelNode].class_name, "run", "()V"},
              {Datum::Of(HostObject(scope, kKernelNode))});
}

Result<Lowered> Lower(Host& host, const Entry& entry, const Decider& decide) {
  try {
    return LowerUntilSettled(host, entry, decide);
  } catch (const Refusal& refusal) {
    return refusal.diagnostic();
  } catch (const KernelTooLarge&) {
    return TooLarge(Format("the kernel needs more than {} operations", kMaxKernelSize));
  }
}

}  // namespace kernlift::lower
