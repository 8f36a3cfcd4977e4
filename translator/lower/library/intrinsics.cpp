#include "translator/lower/library/intrinsics.h"

#include <algorithm>
#include <array>

#include "translator/classfile/boxes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/memory_spaces.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/host/lambdas.h"
#include "translator/lower/library/atomics.h"
#include "translator/lower/library/class_objects.h"
#include "translator/lower/library/exceptions.h"
#include "translator/lower/library/formatting.h"
#include "translator/lower/library/nio_buffers.h"
#include "translator/lower/library/numeric_intrinsics.h"
#include "translator/lower/library/printing.h"
#include "translator/lower/library/random.h"
#include "translator/lower/library/segments.h"
#include "translator/lower/library/stand_ins.h"
#include "translator/lower/library/streams.h"
#include "translator/lower/library/strings.h"
#include "translator/lower/library/text.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using classfile::ResolvedMethod;
using ir::Op;
using ir::ValueId;

namespace {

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
  RequireIndex(scope, dimension, code.Int(kDimensions));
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
  return CallMath(scope, name, arguments);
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
    Require(scope, inside, scope.tables.Intern(lift::OutOfBounds("IndexOutOfBoundsException")),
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

/// Scala's `format`, whose variable arguments are an array in a wrapper.
std::optional<Datum> FormatSequence(Scope& scope, const Datum& pattern, const Datum& values) {
  const std::string wrapper = "scala/collection/immutable/ArraySeq$ofRef";
  if (values.nullable || values.objects.size() != 1 || scope.SortOf(values.objects[0]).class_name != wrapper)
    return std::nullopt;
  return FormatText(
      scope, pattern,
      GetField(scope, values, scope.classes.ResolveField({wrapper, "unsafeArray", "[Ljava/lang/Object;"})));
}

std::optional<Datum> CallLibrary(Scope& scope, ResolvedMethod method, const Data& arguments) {
  const std::string& owner = method.owner->name;
  const std::string& name = method.method->name;
  if (auto result = CallPrint(scope, method, arguments)) return result;
  if (auto result = CallRandom(scope, method, arguments)) return result;
  if (auto result = CallStream(scope, method, arguments)) return result;
  if (owner == "java/lang/Math") return CallMath(scope, name, arguments);
  if (owner == "java/lang/StrictMath") return CallStrictMath(scope, *method.method, arguments);
  if (const auto type = classfile::Unboxed(owner)) return CallBoxMethod(scope, method, *type, arguments);
  if (owner == "dev/kernlift/Half") return CallHalf(scope, name, arguments);
  if (owner == "java/lang/String") return CallStringMethod(scope, *method.method, arguments);
  if (owner == "java/util/Objects") return CallObjectsMethod(scope, *method.method, arguments);
  if (owner.starts_with("java/util/concurrent/atomic/")) return CallAtomic(scope, owner, name, arguments);
  if (owner.starts_with("java/nio/")) return CallBufferMethod(scope, method, arguments);
  if (owner.starts_with("java/lang/foreign/") || owner.starts_with("jdk/internal/foreign/"))
    return CallSegmentMethod(scope, method, arguments);
  if (owner == "java/lang/Class") return CallClassMethod(scope, name, arguments);
  if (owner == "java/lang/reflect/Array" && name == "newInstance") return NewArrayOfClass(scope, arguments);
  if (owner == "scala/reflect/ClassTag$" && name == "apply") return MakeClassTag(scope, arguments);
  if (owner == "scala/collection/StringOps$" && name == "format$extension")
    return FormatSequence(scope, arguments[1], arguments[2]);
  // It orders a constructor's stores for other threads, and none sees what a work item makes.
  if (owner == "scala/runtime/Statics" && name == "releaseFence") return Datum::Nothing();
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
  // The host keeps what a launch reaches alive.
  if (owner == "java/lang/ref/Reference" && name == "reachabilityFence") return Datum::Nothing();
  if (owner == "java/lang/System" && name == "arraycopy") {
    CopyArray(scope, arguments);
    return Datum::Nothing();
  }
  if (owner == "kotlin/jvm/internal/Intrinsics" && name.starts_with("checkNotNull")) {
    RequireNotNull(scope, arguments[0], "a value declared as non-null is null");
    return Datum::Nothing();
  }
  return std::nullopt;
}

}  // namespace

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
  if (auto result = CallLibrary(scope, method, arguments)) return result;
  return CallStandIn(scope, method, arguments);
}

}  // namespace kernlift::lower
