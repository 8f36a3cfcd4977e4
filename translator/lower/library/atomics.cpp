#include "translator/lower/library/atomics.h"

#include <algorithm>
#include <array>
#include <span>

#include "translator/lift/lift.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using ir::AtomicOp;
using ir::Op;
using ir::ValueId;

namespace {

struct AtomicClass {
  std::string_view name;
  std::string_view field;
  std::string_view descriptor;
};

constexpr auto kAtomicClasses = std::to_array<AtomicClass>({
    {"java/util/concurrent/atomic/AtomicInteger", "value", "I"},
    {"java/util/concurrent/atomic/AtomicLong", "value", "J"},
    {"java/util/concurrent/atomic/AtomicBoolean", "value", "I"},
    {"java/util/concurrent/atomic/AtomicIntegerArray", "array", "[I"},
    {"java/util/concurrent/atomic/AtomicLongArray", "array", "[J"},
});

enum class Gives : uint8_t { kOld, kNew, kSuccess };

struct AtomicMethod {
  std::string_view name;
  std::optional<AtomicOp> op;  ///< Nothing for a read.
  Gives gives = Gives::kOld;
  int step = 0;  ///< For a method without an operand, or -1 for one that subtracts its operand.
};

constexpr auto kAtomicMethods = std::to_array<AtomicMethod>({
    {"get", std::nullopt},
    {"getAndAdd", AtomicOp::kAdd},
    {"addAndGet", AtomicOp::kAdd, Gives::kNew},
    {"getAndIncrement", AtomicOp::kAdd, Gives::kOld, 1},
    {"getAndDecrement", AtomicOp::kAdd, Gives::kOld, -1},
    {"incrementAndGet", AtomicOp::kAdd, Gives::kNew, 1},
    {"decrementAndGet", AtomicOp::kAdd, Gives::kNew, -1},
    {"getAndSet", AtomicOp::kExchange},
    {"set", AtomicOp::kExchange},
    {"lazySet", AtomicOp::kExchange},
    {"compareAndExchange", AtomicOp::kCompareExchange},
    {"compareAndSet", AtomicOp::kCompareExchange, Gives::kSuccess},
    {"weakCompareAndSet", AtomicOp::kCompareExchange, Gives::kSuccess},
    // Kernel's own.
    {"atomicAdd", AtomicOp::kAdd},
    {"atomicSub", AtomicOp::kAdd, Gives::kOld, -1},
    {"atomicInc", AtomicOp::kAdd, Gives::kOld, 1},
    {"atomicDec", AtomicOp::kAdd, Gives::kOld, -1},
    {"atomicXchg", AtomicOp::kExchange},
    {"atomicSet", AtomicOp::kExchange},
    {"atomicCmpXchg", AtomicOp::kCompareExchange},
    {"atomicMin", AtomicOp::kMin},
    {"atomicMax", AtomicOp::kMax},
    {"atomicAnd", AtomicOp::kAnd},
    {"atomicOr", AtomicOp::kOr},
    {"atomicXor", AtomicOp::kXor},
});

/// Gives the old value. Private memory has no other user, and OpenCL has no atomics for it.
ValueId Update(Scope& scope, Place place, AtomicOp op, std::vector<ValueId> operands) {
  Coder& code = scope.code;
  if (scope.tables.module().memories[place.memory].space != ir::Space::kPrivate) {
    operands.insert(operands.begin(), place.index);
    return code.Atomic(op, place.memory, std::move(operands));
  }
  const ValueId old = Load(scope, place).value;
  ValueId updated = operands.back();
  switch (op) {
    case AtomicOp::kExchange: break;
    case AtomicOp::kCompareExchange:
      updated = code.Select(code.Compare(Op::kEq, old, operands[0]), updated, old);
      break;
    case AtomicOp::kAdd: updated = code.Binary(Op::kAdd, old, updated); break;
    case AtomicOp::kMin: updated = code.Binary(Op::kMin, old, updated); break;
    case AtomicOp::kMax: updated = code.Binary(Op::kMax, old, updated); break;
    case AtomicOp::kAnd: updated = code.Binary(Op::kAnd, old, updated); break;
    case AtomicOp::kOr: updated = code.Binary(Op::kOr, old, updated); break;
    case AtomicOp::kXor: updated = code.Binary(Op::kXor, old, updated); break;
  }
  code.Do(Op::kStore, {place.index, updated}, place.memory);
  return old;
}

/// A device has one strength of ordering, so the methods that ask for another are the plain ones.
const AtomicMethod* FindAtomicMethod(std::string_view name) {
  for (const std::string_view ordering : {"Plain", "Opaque", "Acquire", "Release", "Volatile"}) {
    if (name.ends_with(ordering)) name.remove_suffix(ordering.size());
  }
  const auto* method = std::ranges::find(kAtomicMethods, name, &AtomicMethod::name);
  return method == kAtomicMethods.end() ? nullptr : method;
}

Datum ApplyAt(Scope& scope, const AtomicMethod& method, Place place, ir::Type type,
              std::span<const Datum> arguments) {
  Coder& code = scope.code;
  if (!method.op) {
    const ir::Memory& memory = scope.tables.module().memories[place.memory];
    const Datum read = Load(scope, place);
    return memory.space == ir::Space::kGlobal ? MarkVolatile(scope, read, memory.name) : read;
  }
  std::vector<ValueId> operands = ValuesOf(arguments);
  if (method.step != 0) {
    operands = {operands.empty() ? code.Constant(type, method.step) : code.Make(Op::kNeg, type, operands)};
  }
  const ValueId old = Update(scope, place, *method.op, operands);
  if (method.gives == Gives::kSuccess) return code.Boolean(code.Compare(Op::kEq, old, operands[0]));
  return code.Wrap(method.gives == Gives::kNew ? code.Binary(Op::kAdd, old, operands[0]) : old);
}

/// `arguments` start with the index.
Datum ApplyToElement(Scope& scope, const AtomicMethod& method, const Datum& arrays, std::string_view element,
                     std::span<const Datum> arguments) {
  const ValueId index = arguments[0].value;
  const ir::Type type = lift::TypeOfDescriptor(element);
  const ir::Type result = method.gives == Gives::kSuccess ? ir::kI32 : type;
  return scope.Cases(ArraysOf(scope, arrays, element), result, [&](const Object& array) {
    RequireIndex(scope, index, LengthOf(scope, array));
    return ApplyAt(scope, method, ElementPlace(scope, array, index), type, arguments.subspan(1));
  });
}

}  // namespace

std::optional<Datum> CallAtomic(Scope& scope, const std::string& owner, const std::string& name,
                                const Data& arguments) {
  const auto* atomic = std::ranges::find(kAtomicClasses, owner, &AtomicClass::name);
  const AtomicMethod* method = atomic == kAtomicClasses.end() ? nullptr : FindAtomicMethod(name);
  if (method == nullptr) return std::nullopt;
  const classfile::ResolvedField field =
      scope.classes.ResolveField({owner, std::string(atomic->field), std::string(atomic->descriptor)});
  const auto operands = std::span(arguments).subspan(1);
  if (atomic->descriptor.starts_with('[')) {
    return ApplyToElement(scope, *method, GetField(scope, arguments[0], field), atomic->descriptor.substr(1),
                          operands);
  }
  if (!method->op) return GetField(scope, arguments[0], field);
  const ir::Type type = lift::TypeOfDescriptor(atomic->descriptor);
  if (const std::optional<Place> place = MutablePlace(scope, arguments[0].objects.at(0), field))
    return ApplyAt(scope, *method, *place, type, operands);
  return scope.Unknown(method->gives == Gives::kSuccess ? ir::kI32 : type);
}

std::optional<Datum> CallKernelAtomic(Scope& scope, const std::string& name, const Data& arguments) {
  const AtomicMethod* method = FindAtomicMethod(name);
  if (method == nullptr) return std::nullopt;
  RequireNotNull(scope, arguments[0], Format("the first argument of {}() is null", name));
  if (name == "atomicAdd" && arguments.size() == 3)
    return ApplyToElement(scope, *method, arguments[0], "I", std::span(arguments).subspan(1));
  return scope.Cases(arguments[0], ir::kI32, [&](const Object& holder) {
    Data one_holder = arguments;
    one_holder[0] = Datum::Of(holder);
    return *CallAtomic(scope, std::string(kAtomicClasses[0].name), name, one_holder);
  });
}

}  // namespace kernlift::lower
