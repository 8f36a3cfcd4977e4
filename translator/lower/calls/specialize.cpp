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
/// A method may be active several times for different objects, as in a chain of decorators or a tree.
constexpr size_t kMaxActivations = 64;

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

/// The unfinished instance that a call with this key leads back to, if any. Its path does not grow with the
/// call.
const InstanceKey* FindActive(const Round& round, const InstanceKey& key) {
  for (const Activation& activation : round.stack) {
    const InstanceKey* active = activation.key;
    if (active->method == key.method &&
        (active->path == kNo<ir::LocationId>) ==
            (key.path == kNo<ir::LocationId>)&&std::is_eq(CompareTypes(active->arguments, key.arguments)))
      return active;
  }
  return nullptr;
}

/// What recursive calls take an unfinished instance for. It gives what earlier rounds have seen it give.
const Instance& Anticipate(Round& round, const InstanceKey& key) {
  const auto [entry, is_new] = round.anticipated.try_emplace(key);
  Instance& instance = entry->second;
  if (!is_new) return instance;
  instance.results = round.knowledge.recursive_results[key];
  ir::Function outline;
  for (const Datum* part : PartsOf(instance.results)) outline.results.push_back(part->type);
  instance.function = round.translation.module.functions.Add(std::move(outline));
  return instance;
}

/// Adds the finished function to the module, in the place that its recursive calls name if there are any.
ir::FunctionId Publish(Round& round, const InstanceKey& key, const Instance& instance,
                       ir::Function function) {
  auto& functions = round.translation.module.functions;
  const auto anticipated = round.anticipated.find(key);
  if (anticipated == round.anticipated.end()) return functions.Add(std::move(function));
  if (!instance.results.empty())
    round.is_stale |= Widen(round.knowledge.recursive_results[key], instance.results);
  functions[anticipated->second.function] = std::move(function);
  return anticipated->second.function;
}

void CheckDepth(const Round& round, const InstanceKey& key) {
  const auto is_same_method = [&](const Activation& each) { return each.key->method == key.method; };
  if (static_cast<size_t>(std::ranges::count_if(round.stack, is_same_method)) >= kMaxActivations) {
    throw Refusal(codes::kRecursion,
                  Format("{}() calls itself with a new kind of argument at every depth, such as longer text, "
                         "and a device needs code for each kind",
                         classfile::ToUtf8(key.method->name)),
                  "Pass numbers down the recursion, or an array and a count of its elements.");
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
  if (const InstanceKey* active = FindActive(round, key)) return Anticipate(round, *active);
  CheckDepth(round, key);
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
  instance.function = Publish(round, key, instance, std::move(function));
  return round.instances.emplace(std::move(key), std::move(instance)).first->second;
}

}  // namespace kernlift::lower
