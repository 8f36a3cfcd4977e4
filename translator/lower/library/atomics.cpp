#include "translator/lower/library/atomics.h"

#include <algorithm>
#include <array>
#include <span>

#include "translator/lift/lift.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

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
    // Those that only a VarHandle has.
    {"getAndBitwiseAnd", AtomicOp::kAnd},
    {"getAndBitwiseOr", AtomicOp::kOr},
    {"getAndBitwiseXor", AtomicOp::kXor},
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

ValueId BitsAs(Coder& code, ValueId value, ir::Type type) {
  return code.TypeOf(value) == type ? value : code.Fold(Op::kBitcast, type, {value});
}

/// Gives the old value, in the operands' type. Private memory has no other user, and OpenCL has no atomics
/// for it.
ValueId Update(Scope& scope, Place place, AtomicOp op, std::vector<ValueId> operands) {
  Coder& code = scope.code;
  if (scope.tables.module().memories[place.memory].space != ir::Space::kPrivate) {
    operands.insert(operands.begin(), place.index);
    return code.Atomic(op, place.memory, std::move(operands));
  }
  const Datum stored = Load(scope, place);
  const ValueId old = BitsAs(code, stored.value, code.TypeOf(operands.back()));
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
  code.Do(Op::kStore, {place.index, BitsAs(code, updated, stored.type)}, place.memory);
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
    const Datum read = Load(scope, place);
    ir::Memory& memory = scope.round.translation.module.memories[place.memory];
    memory.is_volatile = memory.space == ir::Space::kGlobal;
    return memory.is_volatile ? MarkVolatile(scope, read, memory.name) : read;
  }
  std::vector<ValueId> operands = ValuesOf(arguments);
  if (method.step != 0) {
    operands = {operands.empty() ? code.Constant(type, method.step) : code.Make(Op::kNeg, type, operands)};
  }
  // Floating-point numbers are swapped and compared as bits.
  if (method.op == AtomicOp::kExchange || method.op == AtomicOp::kCompareExchange) {
    const ir::Type bits = type == ir::kF64 || type == ir::kI64 ? ir::kI64 : ir::kI32;
    for (ValueId& operand : operands) operand = BitsAs(code, operand, bits);
  }
  const ValueId old = Update(scope, place, *method.op, operands);
  if (method.gives == Gives::kSuccess) return code.Boolean(code.Compare(Op::kEq, old, operands[0]));
  return code.Wrap(method.gives == Gives::kNew ? code.Binary(Op::kAdd, old, operands[0])
                                               : BitsAs(code, old, type));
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

/// An adder's sum is its `base` plus a cell for each of some threads. A kernel adds to the base, and the host
/// passes the change on to `add`. The methods that read the sum run as they are written.
std::optional<Datum> CallAdder(Scope& scope, const std::string& owner, const std::string& name,
                               const Data& arguments) {
  if (name == "reset" || name == "sumThenReset") {
    throw Refusal(codes::kHostOnlyCall, "it clears the cells of Java's threads, which a device cannot reach",
                  "Reset the adder before or after the launch.");
  }
  if (name != "add") return std::nullopt;
  const Object& adder = arguments[0].objects.at(0);
  if (scope.SortOf(adder).class_name != owner) {
    throw Refusal(codes::kHostOnlyCall, "a device cannot add to a subclass of an adder",
                  "Keep a plain LongAdder or DoubleAdder in a field, or use Atomics.add on an array.");
  }
  if (const auto place = MutablePlace(scope, adder, scope.classes.ResolveField({owner, "base", "J"})))
    Update(scope, *place, AtomicOp::kAdd, {arguments[1].value});
  return Datum::Nothing();
}

}  // namespace

std::optional<Datum> AccessElement(Scope& scope, std::string_view name, std::string_view element,
                                   std::span<const Datum> arguments) {
  const AtomicMethod* method = FindAtomicMethod(name);
  if (method == nullptr) return std::nullopt;
  RequireNotNull(scope, arguments[0], "the array is null");
  return ApplyToElement(scope, *method, arguments[0], element, arguments.subspan(1));
}

std::optional<Datum> CallAtomics(Scope& scope, const classfile::Method& method, const Data& arguments) {
  constexpr auto kSameAs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"add", "getAndAdd"}, {"min", "atomicMin"}, {"max", "atomicMax"}, {"compareAndSet", "compareAndSet"}});
  const auto* same = std::ranges::find(kSameAs, method.name, [](const auto& pair) { return pair.first; });
  if (same == kSameAs.end()) return std::nullopt;
  const std::string array = classfile::ParseSignature(method.descriptor).parameters.at(0);
  return AccessElement(scope, same->second, array.substr(1), arguments);
}

std::optional<Datum> CallAtomic(Scope& scope, const std::string& owner, const std::string& name,
                                const Data& arguments) {
  if (owner.ends_with("/LongAdder") || owner.ends_with("/DoubleAdder"))
    return CallAdder(scope, owner, name, arguments);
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
