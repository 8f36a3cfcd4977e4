#include "translator/lower/lower.h"

#include <algorithm>
#include <memory>
#include <set>

#include "translator/analysis/lost_totals.h"
#include "translator/ir/walk.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/host_objects.h"
#include "translator/lower/host/lambdas.h"
#include "translator/lower/library/intrinsics.h"
#include "translator/lower/library/printing.h"
#include "translator/lower/library/random.h"
#include "translator/lower/recursion/recursion.h"
#include "translator/lower/sharing/atomic_locks.h"
#include "translator/lower/sharing/atomic_retries.h"
#include "translator/lower/sharing/hand_overs.h"
#include "translator/lower/sharing/volatile_order.h"
#include "translator/lower/sharing/waiting_loops.h"
#include "translator/lower/slots/copied_lengths.h"
#include "translator/lower/slots/slots.h"
#include "translator/lower/state/blame.h"
#include "translator/lower/state/problems.h"
#include "translator/lower/walk/method_walk.h"
#include "translator/passes/pipeline.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

constexpr int kMaxRounds = 100;

/// Makes the kernel function: the prologue, then `run()`.
void LowerEntry(Round& round, const Entry& call) {
  ir::Module& module = round.translation.module;
  module.functions.Add({});
  Instance entry;
  ir::Function function{.name = classfile::SimpleName(round.knowledge.graph[kKernelNode].class_name)};
  Scope scope(round, entry, function, kNo<ir::LocationId>);
  const ir::BlockId body = scope.code.AddBlock();
  scope.code.MoveTo(body);
  call(scope);
  if (!scope.code.IsDead()) scope.code.End(ir::Exit::kReturn);
  ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::kCall)
      module.functions[instruction.As<ir::FunctionId>()].inlining = ir::Inlining::kRequired;
  });
  scope.code.MoveTo(ir::kEntryBlock);
  EmitPrologue(scope);
  SeedRandom(scope);
  scope.code.Jump(body);
  module.functions[ir::kKernelFunction] = std::move(function);
}

// That of the kernel's class, or of its nearest superclass with one. Null if there is none.
const classfile::Annotation* FastMathOf(Translation& translation) {
  const std::string asker = SourceClassOf(translation.host, translation.classes);
  for (const classfile::ClassFile* type : translation.classes.Chain(asker)) {
    const auto found =
        std::ranges::find(type->annotations, "dev/kernlift/FastMath", &classfile::Annotation::type);
    if (found != type->annotations.end()) return &*found;
  }
  return nullptr;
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

/// Whether the node is the array inside an `AtomicIntegerArray` or `AtomicLongArray`.
bool BacksAtomic(const Shape& shape, NodeId node) {
  return std::ranges::any_of(shape.links, [&](const Link& link) {
    return link.field && link.field->owner.starts_with("java/util/concurrent/atomic/") &&
           std::ranges::count(link.targets, node) > 0;
  });
}

/// Whether it is the value of the `AtomicLong` inside a `Random`.
bool IsSeed(const Shape& shape, const BufferSource& source) {
  return source.kind == BufferSource::Kind::kColumn &&
         std::ranges::any_of(shape.links, [&](const Link& link) {
           return link.field && link.field->owner == "java/util/Random" &&
                  std::ranges::count(link.targets, source.node) > 0;
         });
}

Result<Lowered> Finish(Round& round) {
  ir::Module& module = round.translation.module;
  std::map<int32_t, Diagnostic> bailouts =
      RemoveRecursion(module, round.storage, round.knowledge.sorts.pools());
  Diagnostics warnings;
  for (const auto& [field, memory] : round.item_fields)
    std::ranges::move(analysis::FindLostTotal(module, memory), std::back_inserter(warnings));
  round.storage.Compact();
  if (auto done = passes::InlineAndSimplify(module); !done) return done.errors();
  auto waits = LimitWaitingLoops(module, round.storage);
  const Shape& shape = round.knowledge.graph.shape();
  const VolatileOrder volatile_order(module, [&](ir::MemoryId memory) {
    const std::optional<BufferSource>& source = round.storage.purposes()[memory].source;
    return source && IsSeed(shape, *source);
  });
  EraseVolatileReads(module);
  ReserveCopiedLengthsAtSource(module);
  if (auto done = AssignSlots(module, round.knowledge.sorts.pools(), round.storage.purposes()); !done)
    return done.errors();
  if (auto done = passes::Optimise(module); !done) return done.errors();
  FuseAtomicRetries(module);
  MarkHandOvers(module);
  // A loop that spins for a lock is better explained as the lock.
  if (Diagnostics locks = FindAtomicLocks(module); !locks.empty()) return locks;
  if (!waits) return waits.errors();
  round.storage.Compact();

  const classfile::Annotation* fast_math = FastMathOf(round.translation);
  Binding binding{.shape = shape,
                  .fast_math = fast_math != nullptr,
                  .reorder = fast_math != nullptr && std::ranges::count(fast_math->flags, "reorder") > 0};
  binding.is_strict = round.is_strict;
  binding.shape.regions = round.knowledge.regions.regions();
  binding.shape.uninitialised_classes = AwaitedClasses(module);
  bailouts.merge(*waits);
  binding.bailouts = std::move(bailouts);
  binding.printing = DescribePrinting(round);
  binding.may_restart = !binding.shape.uninitialised_classes.empty() || !binding.bailouts.empty() ||
                        !binding.printing.sites.empty();
  round.storage.Describe(binding);
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    const BufferSource& source = binding.buffers[i].source;
    binding.buffers[i].is_seed = IsSeed(shape, source);
    const bool is_used_as_volatile = module.memories[static_cast<ir::MemoryId>(i)].is_volatile;
    binding.buffers[i].is_volatile =
        source.kind == BufferSource::Kind::kElements ? BacksAtomic(shape, source.node) : is_used_as_volatile;
    binding.buffers[i].holds_flags = binding.buffers[i].is_volatile || is_used_as_volatile;
  }
  if (auto done = volatile_order.Describe(binding); !done) return done.errors();
  binding.warnings = std::move(warnings);
  return Lowered{std::move(binding), std::move(module)};
}

/// Blames the user's calls for what is only refused once the whole module is there.
Result<Lowered> FinishOrBlame(Round& round) {
  Result<Lowered> lowered = Finish(round);
  if (lowered) return lowered;
  Diagnostics refusals;
  for (const Diagnostic& refusal : lowered.errors())
    refusals.push_back(BlameUsersCall(refusal, round.translation.authors));
  return refusals;
}

Result<Lowered> LowerUntilSettled(Host& host, Budget& budget, const Entry& call, const Decider& decide) {
  Translation translation(host, decide, budget, {WalkMethod, CallIntrinsic});
  for (const classfile::ClassFile* type : translation.classes.Chain(SourceClassOf(host, translation.classes)))
    translation.authors.Adopt(type->name);
  auto knowledge = std::make_unique<Knowledge>(translation);
  for (int attempt = 0; attempt < kMaxRounds; ++attempt) {
    Round round(translation, *knowledge);
    try {
      LowerEntry(round, call);
    } catch (const RoundCutShort&) {  // NOLINT(bugprone-empty-catch): the round has noted why.
    }
    round.is_stale |= !knowledge->regions.Settle();
    const bool is_obsolete = knowledge->is_obsolete || knowledge->graph.IsMisplaced();
    const bool is_settled = !is_obsolete && !knowledge->graph.TakeGrowth() && !round.is_stale;
    if (std::optional<Diagnostics> refusals = Verdict(round, is_settled)) return std::move(*refusals);
    if (is_settled) return FinishOrBlame(round);
    if (is_obsolete) knowledge = std::make_unique<Knowledge>(translation);
  }
  return Diagnostic{
      .code = codes::kTooLarge,
      .cause = Format("the types of the kernel's objects do not settle in {} rounds", kMaxRounds),
      .remedy = "Split it into several smaller kernels."};
}

}  // namespace

void CallRun(Scope& scope) {
  CallVirtual(scope, {scope.graph[kKernelNode].class_name, "run", "()V"},
              {Datum::Of(HostObject(scope, kKernelNode))});
}

Result<Lowered> Lower(Host& host) {
  Budget budget;
  return Lower(host, budget, CallRun, {});
}

Result<Lowered> Lower(Host& host, Budget& budget, const Entry& entry, const Decider& decide) {
  try {
    return LowerUntilSettled(host, budget, entry, decide);
  } catch (const Refusal& refusal) {
    return refusal.diagnostic();
  }
}

}  // namespace kernlift::lower
