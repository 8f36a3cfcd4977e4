#include "translator/lower/library/random.h"

#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/host_objects.h"
#include "translator/lower/heap/objects.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

using ir::Op;
using ir::ValueId;

constexpr const char* kRandom = "java/util/Random";
constexpr const char* kThreadLocalRandom = "java/util/concurrent/ThreadLocalRandom";

/// The generator is SplitMix64: a counter with this step, whose values the JDK's own code scrambles.
constexpr uint64_t kGoldenStep = 0x9E3779B97F4A7C15;

ValueId LongConstant(Coder& code, uint64_t bits) { return code.Fixed(ir::kI64, static_cast<int64_t>(bits)); }

/// SplitMix64's bijection, after which nearby values have nothing in common.
ValueId Scramble(Coder& code, ValueId value) {
  const auto shift_in = [&](int32_t count) {
    return code.Binary(Op::kXor, value, code.Binary(Op::kUshr, value, code.Int(count)));
  };
  value = code.Binary(Op::kMul, shift_in(30), LongConstant(code, 0xBF58476D1CE4E5B9));
  value = code.Binary(Op::kMul, shift_in(27), LongConstant(code, 0x94D049BB133111EB));
  return shift_in(31);
}

Datum NextState(Scope& scope) {
  Coder& code = scope.code;
  const ir::MemoryId cell = scope.round.random_state = scope.round.storage.MemoryFor(
      "random state",
      {.name = "random", .space = ir::Space::kPrivate, .element = Primitive::kLong, .capacity = 1});
  const ValueId state =
      code.Binary(Op::kAdd, Load(scope, {cell, code.Int(0)}).value, LongConstant(code, kGoldenStep));
  code.Do(Op::kStore, {code.Int(0), state}, cell);
  return code.Wrap(state);
}

Datum CallRandomStandIn(Scope& scope, const std::string& name, const std::string& descriptor) {
  return CallExact(
      scope, scope.classes.ResolveMethod({Format("{}RandomStandIns", kStandInPackage), name, descriptor}),
      {});
}

}  // namespace

std::optional<Datum> CallRandom(Scope& scope, classfile::ResolvedMethod method, const Data& arguments) {
  const std::string& owner = method.owner->name;
  const std::string& name = method.method->name;
  const std::string& descriptor = method.method->descriptor;
  if (name == "random" && (owner == "java/lang/Math" || owner == "java/lang/StrictMath"))
    return CallRandomStandIn(scope, name, descriptor);
  if (owner != kRandom && owner != kThreadLocalRandom && owner != "java/util/SplittableRandom")
    return std::nullopt;
  if (name == "current")
    return GetStatic(scope, scope.classes.ResolveField({owner, "instance", Format("L{};", owner)}));
  if (method.method->Is(classfile::kStatic)) return std::nullopt;
  if (name == "<init>" && descriptor == "()V") {
    return CallExact(scope, scope.classes.ResolveMethod({owner, name, "(J)V"}),
                     {arguments[0], CallRandomStandIn(scope, "seed", "()J")});
  }

  const Object& generator = arguments[0].objects.at(0);
  const Sort& sort = scope.SortOf(generator);
  if (sort.class_name == kThreadLocalRandom) {
    if (name == "nextSeed") return NextState(scope);
    if (name == "nextGaussian" && descriptor == "()D") return CallRandomStandIn(scope, name, descriptor);
  } else if (owner == kRandom && sort.kind == Sort::Kind::kHost && generator.fields.empty()) {
    throw Refusal(codes::kSharedGenerator,
                  Format("all work items share the generator {}, so they must take turns, and which numbers "
                         "an item gets differs from run to run",
                         scope.graph.NameOf(sort.node)),
                  "Make one in each work item, such as new SplittableRandom(seed + i), or call "
                  "ThreadLocalRandom.current().");
  }
  return std::nullopt;
}

void SeedRandom(Scope& scope) {
  if (scope.round.random_state == kNo<ir::MemoryId>) return;
  Coder& code = scope.code;
  const ir::ScalarId seed = scope.round.storage.ScalarFor(
      {ScalarSource::Kind::kSeed}, {.name = "random seed", .type = Primitive::kLong, .is_opaque = true});
  const ValueId pass = code.Make(Op::kConvert, ir::kI64, {code.Make(Op::kPassId, ir::kI32)});
  const ValueId of_pass =
      Scramble(code, code.Binary(Op::kAdd, code.Make(Op::kScalar, ir::kI64, {}, seed), pass));
  const ValueId state = Scramble(code, code.Binary(Op::kAdd, of_pass, code.ItemNumber(ir::kI64)));
  code.Do(Op::kStore, {code.Int(0), state}, scope.round.random_state);
}

}  // namespace kernlift::lower
