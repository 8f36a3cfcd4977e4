#include "translator/lower/calls/specialize.h"

#include <algorithm>

#include "translator/ir/walk.h"
#include "translator/lift/lift.h"
#include "translator/lower/state/problems.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

/// Lowering recurses with the calls, on a thread of the JVM.
constexpr size_t kMaxCallDepth = 200;
/// A method may be active several times for different objects, as in a chain of decorators.
constexpr size_t kMaxActivations = 16;

const LiftedMethod& LiftOnce(Translation& translation, classfile::ResolvedMethod method) {
  auto known = translation.lifted.find(method.method);
  if (known != translation.lifted.end()) return known->second;
  ir::Function function = lift::Lift(method, translation.classes, translation.tables);
  translation.budget.Earn(function.values.size());
  translation.budget.SpendOnce(function.values.size());
  ir::Cfg cfg(function);
  return translation.lifted.emplace(method.method, LiftedMethod{std::move(function), std::move(cfg)})
      .first->second;
}

void CheckNotRecursive(const Round& round, const InstanceKey& key) {
  size_t activations = 0;
  for (const Activation& activation : round.stack) {
    const InstanceKey* active = activation.key;
    if (active->method != key.method) continue;
    if (++activations < kMaxActivations && std::is_neq(CompareTypes(active->arguments, key.arguments)))
      continue;
    const std::string name = classfile::ToUtf8(key.method->name);
    const classfile::Method* last = round.stack.back().key->method;
    throw Refusal(
        codes::kRecursion,
        Format("{}() calls itself{}, and a device has no call stack", name,
               last == key.method ? "" : Format(" through {}()", classfile::ToUtf8(last->name))),
        Format("Write it as a loop over an int[] used as a stack, or let {0}() call {0}() directly, as the "
               "last thing that it does.",
               name));
  }
  if (round.stack.size() >= kMaxCallDepth) {
    throw Refusal(codes::kTooLarge, Format("calls nest more than {} deep", kMaxCallDepth),
                  "Flatten the chain of calls.");
  }
}

/// Keeps an activation on the round's stack for as long as it lives.
class Activating {
 public:
  Activating(Round& round, const Activation& activation) : round_(round) {
    round.stack.push_back(activation);
  }
  ~Activating() { round_.stack.pop_back(); }
  Activating(const Activating&) = delete;
  Activating& operator=(const Activating&) = delete;

 private:
  Round& round_;
};

/// Slots are assigned function by function, so none may outlive the function that allocates it. The launch
/// can only bound sizes that the kernel function computes.
bool MustInline(Instance& instance) {
  const auto is_slot = [](const Datum* part) { return part->type == ir::kRef; };
  const bool leaks = instance.stores_slots || std::ranges::any_of(PartsOf(instance.results), is_slot);
  return instance.sizes_memory || (instance.allocates && leaks);
}

/// Leaves locations only where a stack trace needs them, so that inlining gives the rest the user's line.
void BlameCaller(ir::Function& function) {
  ir::ForEachInstruction(function, [](ir::Instruction& instruction) {
    if (instruction.op != ir::Op::kCheck && instruction.op != ir::Op::kCall)
      instruction.location = kNo<ir::LocationId>;
  });
  for (ir::Block& block : function.blocks) block.terminator.location = kNo<ir::LocationId>;
}

}  // namespace

const Instance& Specialize(Scope& caller, classfile::ResolvedMethod method, const Data& arguments,
                           ir::LocationId path) {
  Round& round = caller.round;
  InstanceKey key{method.method, arguments, path};
  if (const auto known = round.instances.find(key); known != round.instances.end()) return known->second;
  CheckNotRecursive(round, key);
  const LiftedMethod& lifted = LiftOnce(round.translation, method);

  Instance instance;
  ir::Function function;
  {
    const Activating activating(
        round, {method, &key, caller.code.location(), round.translation.budget.SpentInRound()});
    LoopTypes loops;
    do {
      instance = {.author = round.translation.authors.Of(method.owner->name)};
      function = {.name = lifted.function.name};
    } while (!round.translation.stages.walk_method(round, {method, lifted, key, loops}, instance, function));
  }
  if (instance.author == Author::kPlatform) BlameCaller(function);
  instance.must_inline = MustInline(instance);
  if (instance.must_inline) function.inlining = ir::Inlining::kRequired;
  instance.function = round.translation.module.functions.Add(std::move(function));
  return round.instances.emplace(std::move(key), std::move(instance)).first->second;
}

}  // namespace kernlift::lower
