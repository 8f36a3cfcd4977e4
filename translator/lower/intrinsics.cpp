#include "translator/lower/intrinsics.h"

#include <algorithm>
#include <array>

#include "translator/api/codes.h"
#include "translator/classfile/boxes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/arrays.h"
#include "translator/lower/atomics.h"
#include "translator/lower/calls.h"
#include "translator/lower/class_objects.h"
#include "translator/lower/exceptions.h"
#include "translator/lower/formatting.h"
#include "translator/lower/lambdas.h"
#include "translator/lower/memory_spaces.h"
#include "translator/lower/numeric_intrinsics.h"
#include "translator/lower/objects.h"
#include "translator/lower/stand_ins.h"
#include "translator/lower/text.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using classfile::ResolvedMethod;
using ir::Op;
using ir::ValueId;

namespace {

struct HostOnly {
  std::string_view prefix;  ///< Of `owner.method`.
  std::string_view why;
  std::string_view remedy;
};

constexpr std::string_view kWriteLater =
    "Store the values in an array, and print or save them after execute().";
constexpr std::string_view kNoWaiting = "Use AtomicInteger or a barrier, or split the work into passes.";
constexpr std::string_view kOwnRandom =
    "Give each work item its own generator, such as a xorshift on a long seeded from getGlobalId().";
constexpr std::string_view kComputeBefore =
    "Call it before execute() and keep the result in a field, or write it out with arrays and loops.";

constexpr auto kHostOnly = std::to_array<HostOnly>({
    {"java/io/", "a device has no input or output", kWriteLater},
    {"java/nio/file/", "a device has no input or output", kWriteLater},
    {"java/net/", "a device has no input or output", kWriteLater},
    {"java/util/logging/", "a device has no input or output", kWriteLater},
    {"java/lang/Thread", "a device has no Java threads", kNoWaiting},
    {"java/lang/Object.wait", "work items cannot wait for each other", kNoWaiting},
    {"java/lang/Object.notify", "work items cannot wait for each other", kNoWaiting},
    {"java/util/concurrent/locks/", "work items cannot wait for a lock", kNoWaiting},
    {"java/lang/Math.random", "its generator is shared by the whole JVM", kOwnRandom},
    {"java/lang/StrictMath.random", "its generator is shared by the whole JVM", kOwnRandom},
    {"java/util/Random.", "its generator depends on the JVM's atomics", kOwnRandom},
    {"java/util/concurrent/ThreadLocalRandom", "its generator belongs to a Java thread", kOwnRandom},
    {"java/util/concurrent/atomic/AtomicReference.compareAndSet", "work items cannot share references",
     "Share an index into an array instead, in an AtomicInteger."},
    {"java/util/concurrent/atomic/LongA", "it keeps a cell for each Java thread", "Use an AtomicLong."},
    {"java/util/concurrent/atomic/DoubleA", "it keeps a cell for each Java thread",
     "Store each work item's value in an array, and combine them after execute()."},
    {"java/util/ArrayList.grow", "a device has no heap for a list to grow in",
     "Use an array of a fixed length, and a count of the elements in use."},
    {"java/math/BigInteger.<init>", "its numbers grow without bound",
     "Use long or double, or keep the digits in an int[] of a fixed length."},
    {"java/lang/Enum.valueOf", "it looks the name up by reflection",
     "Switch on the name, or index values()."},
    {"java/lang/String.format",
     "its pattern must be a constant that takes the values in order, with a plain %s for text",
     "Build the message with +."},
    {"java/lang/Throwable.printStackTrace", "a device has no input or output",
     "Let the exception leave the kernel, or note it in an array, and print it after execute()."},
    {"java/util/stream/", "streams allocate without bound", "Write the stream as a loop."},
    {"java/lang/String", "a device has no strings",
     "Work on numbers or a char[], and make the text after execute()."},
    {"java/lang/Throwable.", "an exception on a device has only its class, its message and your own fields",
     "Catch it by class, or let it leave the kernel: execute() then throws it whole."},
    {"java/lang/System.", "it needs the JVM", kComputeBefore},
    {"java/lang/Runtime.", "it needs the JVM", kComputeBefore},
    {"java/lang/Class.", "it needs the JVM", kComputeBefore},
    {"java/lang/invoke/", "it needs the JVM", kComputeBefore},
    {"java/lang/reflect/", "it needs the JVM", kComputeBefore},
});

/// `Kernel` itself, or one of the classes that it extends for its ids, maths and atomics.
bool IsKernelClass(const std::string& name) {
  return name.starts_with("com/aparapi/Kernel") || name.starts_with("com/amd/aparapi/Kernel");
}

std::optional<Datum> CallRangeMethod(Scope& scope, const std::string& name, const Data& arguments) {
  constexpr int kDimensions = 3;
  constexpr auto kMethods =
      std::to_array<std::pair<std::string_view, Op>>({{"getGlobalId", Op::kGlobalId},
                                                      {"getGlobalSize", Op::kGlobalSize},
                                                      {"getLocalId", Op::kLocalId},
                                                      {"getLocalSize", Op::kLocalSize},
                                                      {"getGroupId", Op::kGroupId},
                                                      {"getNumGroups", Op::kGroupCount}});
  const auto* method = std::ranges::find(kMethods, name, &std::pair<std::string_view, Op>::first);
  if (method == kMethods.end()) return std::nullopt;
  Coder& code = scope.code;
  const ValueId dimension = arguments.empty() ? code.Int(0) : arguments[0].value;
  scope.RequireIndex(dimension, code.Int(kDimensions));
  ValueId value = code.Make(method->second, ir::kI32, {}, 0);
  for (int other = 1; other < kDimensions; ++other) {
    const ValueId is_other = code.Compare(Op::kEq, dimension, code.Int(other));
    value =
        code.Fold(Op::kSelect, ir::kI32, {is_other, code.Make(method->second, ir::kI32, {}, other), value});
  }
  return code.Wrap(value);
}

std::optional<Datum> CallKernelMethod(Scope& scope, const std::string& name, const Data& arguments) {
  if (name == "getPassId") return scope.code.Wrap(scope.code.Make(Op::kPassId, ir::kI32));
  for (const auto& [barrier, fences] : {std::pair<std::string_view, int>{"localBarrier", ir::kLocalFence},
                                        {"globalBarrier", ir::kGlobalFence},
                                        {"localGlobalBarrier", ir::kLocalFence | ir::kGlobalFence}}) {
    if (name != barrier) continue;
    scope.code.Do(Op::kBarrier, {}, fences);
    return Datum::Nothing();
  }
  if (name.starts_with("atomic")) return CallKernelAtomic(scope, name, arguments);
  if (auto id = CallRangeMethod(scope, name, arguments)) return id;
  return CallMath(scope, name, arguments, false);
}

/// A void `@NoCL` method is skipped, and a getter stands for the field that it is named after.
Datum CallNoCl(Scope& scope, ResolvedMethod method, const Data& arguments) {
  const std::string result = classfile::ParseSignature(method.method->descriptor).result;
  if (result == "V") return Datum::Nothing();
  const std::string& name = method.method->name;
  const size_t prefix = name.starts_with("get") ? 3 : 2;
  if ((prefix == 3 || name.starts_with("is")) && name.size() > prefix &&
      !method.method->Is(classfile::kStatic)) {
    std::string field = name.substr(prefix);
    if (field[0] >= 'A' && field[0] <= 'Z') field[0] = static_cast<char>(field[0] - 'A' + 'a');
    return GetField(scope, arguments[0], scope.classes.ResolveField({method.owner->name, field, result}));
  }
  throw Refusal(codes::kHostOnlyCall,
                Format("{}() is @NoCL, but its result is used", classfile::ToUtf8(name)),
                "Make it void or a getter named after a field, or remove the annotation.");
}

std::optional<Datum> CallBoxMethod(Scope& scope, ResolvedMethod method, Primitive type,
                                   const Data& arguments) {
  const classfile::Method& called = *method.method;
  const std::string letter{LetterOf(type)};
  if (called.name == "toString" && called.descriptor.starts_with("(" + letter + ")")) {
    return Concatenate(scope, arguments, {letter});
  }
  if (called.name == "toHexString" && (type == Primitive::kInt || type == Primitive::kLong))
    return FormatValue(scope, "%x", type, arguments[0]);
  // The caches behind `valueOf` only affect identity, and comparing boxes by identity is refused.
  if (called.name == "valueOf" && called.descriptor == classfile::Boxing(type).descriptor) {
    const std::string& box = method.owner->name;
    return InitField(scope, NewObject(scope, box), scope.classes.ResolveField({box, "value", letter}),
                     arguments[0]);
  }
  return CallBits(scope, called.name, arguments);
}

std::optional<Datum> CallObjectsMethod(Scope& scope, const classfile::Method& method, const Data& arguments) {
  Coder& code = scope.code;
  if (method.name == "checkIndex" && method.descriptor == "(II)I") {
    const ValueId index = arguments[0].value;
    const ValueId length = arguments[1].value;
    const ValueId inside = code.Binary(Op::kAnd, code.Compare(Op::kLe, code.Int(0), index),
                                       code.Compare(Op::kLt, index, length));
    scope.Require(inside, scope.tables.Intern(lift::OutOfBounds("IndexOutOfBoundsException")),
                  {index, length});
    return arguments[0];
  }
  if (method.name != "equals") return std::nullopt;
  // Without the library's shortcut through `==`, which would cost the objects an identity.
  return code.If(
      code.HasTag(arguments[0], Tag::kNull), ir::kI32,
      [&] { return code.Boolean(code.HasTag(arguments[1], Tag::kNull)); },
      [&] {
        return CallVirtual(scope, {"java/lang/Object", "equals", "(Ljava/lang/Object;)Z"}, arguments);
      });
}

std::optional<Datum> CloneObject(Scope& scope, const Object& original) {
  const std::string class_name = scope.SortOf(original).class_name;
  if (!scope.classes.IsSubtype(class_name, "java/lang/Cloneable") ||
      scope.SortOf(original).kind == Sort::Kind::kException) {
    return std::nullopt;
  }
  Datum copy = NewObject(scope, class_name);
  for (const classfile::ResolvedField field : scope.classes.InstanceFields(class_name)) {
    copy = InitField(scope, copy, field, GetField(scope, Datum::Of(original), field));
  }
  return copy;
}

std::optional<Datum> CallLibrary(Scope& scope, ResolvedMethod method, const Data& arguments) {
  const std::string& owner = method.owner->name;
  const std::string& name = method.method->name;
  if (owner == "java/lang/Math" || owner == "java/lang/StrictMath") {
    return CallMath(scope, name, arguments, owner != "java/lang/Math");
  }
  if (const auto type = classfile::Unboxed(owner)) return CallBoxMethod(scope, method, *type, arguments);
  if (owner == "java/lang/String") return CallStringMethod(scope, *method.method, arguments);
  if (owner == "java/util/Objects") return CallObjectsMethod(scope, *method.method, arguments);
  if (owner.starts_with("java/util/concurrent/atomic/")) return CallAtomic(scope, owner, name, arguments);
  if (owner == "java/lang/Class") return CallClassMethod(scope, name, arguments);
  if (owner == "java/lang/reflect/Array" && name == "newInstance") return NewArrayOfClass(scope, arguments);
  if (owner == "java/lang/Enum" && name == "getDeclaringClass") {
    // The constant's class, or its superclass if the constant has a body: the one below Enum and Object.
    const auto& chain = scope.classes.Chain(scope.SortOf(arguments[0].objects.at(0)).class_name);
    return Literal(scope, "java/lang/Class", chain.at(chain.size() - 3)->name);
  }
  if (owner == "java/lang/Object" && (name == "getClass" || name == "clone")) {
    const Object& receiver = arguments[0].objects.at(0);
    const std::string& class_name = scope.SortOf(receiver).class_name;
    if (name == "getClass") return Literal(scope, "java/lang/Class", class_name);
    return class_name.starts_with('[') ? CloneArray(scope, receiver) : CloneObject(scope, receiver);
  }
  if (owner == "java/lang/System" && name == "arraycopy") {
    CopyArray(scope, arguments);
    return Datum::Nothing();
  }
  if (owner == "kotlin/jvm/internal/Intrinsics" && name.starts_with("checkNotNull")) {
    scope.RequireNotNull(arguments[0], "a value declared as non-null is null");
    return Datum::Nothing();
  }
  return std::nullopt;
}

}  // namespace

bool IsLibraryClass(const std::string& name) {
  return IsKernelClass(name) || name == kStandIns ||
         std::ranges::any_of(std::array{"java/", "javax/", "jdk/", "sun/", "kotlin/", "scala/"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

void RefuseHostOnly(const std::string& owner, const std::string& method) {
  const std::string full_name = owner + "." + method;
  for (const HostOnly& entry : kHostOnly) {
    if (full_name.starts_with(entry.prefix))
      throw Refusal(codes::kHostOnlyCall, std::string(entry.why), std::string(entry.remedy));
  }
}

std::optional<Datum> CallIntrinsic(Scope& scope, ResolvedMethod method, const Data& arguments) {
  const std::string& owner = method.owner->name;
  const classfile::Method& called = *method.method;
  if (FindKernelAnnotation(called, "NoCL") != nullptr) return CallNoCl(scope, method, arguments);
  if (!called.Is(classfile::kStatic) &&
      scope.SortOf(arguments[0].objects.at(0)).kind == Sort::Kind::kException) {
    if (auto result = CallExceptionMethod(scope, method, arguments)) return result;
  }
  if (owner == kLoopClass && called.name == "isOnDevice") return scope.code.Wrap(scope.code.Int(1));
  if (owner == kLoopClass) return CallKernelMethod(scope, called.name, arguments);
  if (IsKernelClass(owner)) {
    if (called.Is(classfile::kStatic)) return std::nullopt;
    return CallKernelMethod(scope, called.name, {arguments.begin() + 1, arguments.end()});
  }
  if (auto result = CallStandIn(scope, method, arguments)) return result;
  return CallLibrary(scope, method, arguments);
}

}  // namespace kernlift::lower
