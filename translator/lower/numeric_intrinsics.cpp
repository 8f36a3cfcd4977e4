#include "translator/lower/numeric_intrinsics.h"

#include <algorithm>
#include <array>

#include "translator/api/codes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/arrays.h"
#include "translator/lower/objects.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using ir::AtomicOp;
using ir::MathFunction;
using ir::Op;
using ir::ValueId;

namespace {

struct MathMethod {
  std::string_view name;
  MathFunction function;
};

constexpr auto kMathMethods = std::to_array<MathMethod>({
    {"sqrt", MathFunction::kSqrt},
    {"floor", MathFunction::kFloor},
    {"ceil", MathFunction::kCeil},
    {"rint", MathFunction::kRint},
    {"fma", MathFunction::kFma},
    {"IEEEremainder", MathFunction::kRemainder},
    {"multiplyHigh", MathFunction::kMultiplyHigh},
    {"rsqrt", MathFunction::kRsqrt},
    {"cbrt", MathFunction::kCbrt},
    {"exp", MathFunction::kExp},
    {"exp2", MathFunction::kExp2},
    {"exp10", MathFunction::kExp10},
    {"expm1", MathFunction::kExpm1},
    {"log", MathFunction::kLog},
    {"log2", MathFunction::kLog2},
    {"log10", MathFunction::kLog10},
    {"log1p", MathFunction::kLog1p},
    {"pow", MathFunction::kPow},
    {"hypot", MathFunction::kHypot},
    {"sin", MathFunction::kSin},
    {"cos", MathFunction::kCos},
    {"tan", MathFunction::kTan},
    {"asin", MathFunction::kAsin},
    {"acos", MathFunction::kAcos},
    {"atan", MathFunction::kAtan},
    {"atan2", MathFunction::kAtan2},
    {"sinh", MathFunction::kSinh},
    {"cosh", MathFunction::kCosh},
    {"tanh", MathFunction::kTanh},
});

enum class Gives : uint8_t { kOld, kNew, kSuccess };

struct AtomicMethod {
  std::string_view name;
  AtomicOp op;
  Gives gives = Gives::kOld;
  int step = 0;  ///< For a method without an operand, or -1 for one that subtracts its operand.
};

constexpr auto kAtomicMethods = std::to_array<AtomicMethod>({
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
    {"weakCompareAndSetPlain", AtomicOp::kCompareExchange, Gives::kSuccess},
    {"weakCompareAndSetVolatile", AtomicOp::kCompareExchange, Gives::kSuccess},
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

Datum AddToElement(Scope& scope, const Data& arguments) {
  const ValueId index = arguments[1].value;
  return scope.Cases(ArraysOf(scope, arguments[0], "I"), ir::kI32, [&](const Object& array) {
    const ValueId length = LengthOf(scope, array);
    scope.Require(scope.code.Compare(Op::kBelow, index, length), scope.tables.Intern(lift::OutOfBounds()),
                  {index, length});
    return scope.code.Wrap(
        Update(scope, ElementPlace(scope, array, index), AtomicOp::kAdd, {arguments[2].value}));
  });
}

}  // namespace

std::optional<Datum> CallMath(Scope& scope, const std::string& name, std::span<const Datum> arguments,
                              bool exact_only) {
  if (arguments.empty() || std::ranges::any_of(arguments, &Datum::is_reference)) return std::nullopt;
  const ir::Type type = arguments[0].type;
  if (name == "abs" || name == "min" || name == "max") {
    const Op op = name == "min" ? Op::kMin : Op::kMax;
    return scope.code.Wrap(scope.code.Make(name == "abs" ? Op::kAbs : op, type, ValuesOf(arguments)));
  }
  const auto* method = std::ranges::find(kMathMethods, name, &MathMethod::name);
  if (method == kMathMethods.end()) return std::nullopt;
  if (exact_only && method->function >= MathFunction::kRsqrt) {
    throw Refusal(codes::kHostOnlyCall,
                  Format("a device's {}() does not give the exact bits that StrictMath promises", name),
                  Format("Call Math.{}(), which allows a small error.", name));
  }
  return scope.code.Wrap(scope.code.Make(Op::kMath, type, ValuesOf(arguments), method->function));
}

std::optional<Datum> CallBits(Scope& scope, const std::string& name, const Data& arguments) {
  Coder& code = scope.code;
  if (name == "bitCount" || name == "numberOfLeadingZeros") {
    const MathFunction function = name == "bitCount" ? MathFunction::kBitCount : MathFunction::kLeadingZeros;
    const ValueId count = code.Make(Op::kMath, arguments[0].type, {arguments[0].value}, function);
    return code.Wrap(arguments[0].type == ir::kI32 ? count : code.Make(Op::kConvert, ir::kI32, {count}));
  }
  for (const auto& [method, type] : {std::pair{"floatToRawIntBits", ir::kI32},
                                     {"intBitsToFloat", ir::kF32},
                                     {"doubleToRawLongBits", ir::kI64},
                                     {"longBitsToDouble", ir::kF64}}) {
    if (name == method) return code.Wrap(code.Make(Op::kBitcast, type, {arguments[0].value}));
  }
  return std::nullopt;
}

std::optional<Datum> CallAtomic(Scope& scope, const std::string& name, const Data& arguments) {
  const auto* method = std::ranges::find(kAtomicMethods, name, &AtomicMethod::name);
  if (method == kAtomicMethods.end()) return std::nullopt;
  Coder& code = scope.code;
  const Object& holder = arguments[0].objects.at(0);
  const bool is_long = scope.IsInstance(holder, "java/util/concurrent/atomic/AtomicLong");
  const ir::Type type = is_long ? ir::kI64 : ir::kI32;
  const classfile::ResolvedField field = scope.classes.ResolveField(
      {Format("java/util/concurrent/atomic/Atomic{}", is_long ? "Long" : "Integer"), "value",
       is_long ? "J" : "I"});

  std::vector<ValueId> operands = ValuesOf(std::span(arguments).subspan(1));
  if (method->step != 0) {
    operands = {operands.empty() ? code.Constant(type, method->step) : code.Make(Op::kNeg, type, operands)};
  }
  const std::optional<Place> place = MutablePlace(scope, holder, field);
  const ValueId old = place ? Update(scope, *place, method->op, operands) : scope.Unknown(type).value;
  if (method->gives == Gives::kSuccess) return code.Boolean(code.Compare(Op::kEq, old, operands[0]));
  return code.Wrap(method->gives == Gives::kNew ? code.Binary(Op::kAdd, old, operands[0]) : old);
}

std::optional<Datum> CallKernelAtomic(Scope& scope, const std::string& name, const Data& arguments) {
  if (std::ranges::count(kAtomicMethods, name, &AtomicMethod::name) == 0) return std::nullopt;
  scope.RequireNotNull(arguments[0], Format("the first argument of {}() is null", name));
  if (name == "atomicAdd" && arguments.size() == 3) return AddToElement(scope, arguments);
  return scope.Cases(arguments[0], ir::kI32, [&](const Object& holder) {
    Data one_holder = arguments;
    one_holder[0] = Datum::Of(holder);
    return *CallAtomic(scope, name, one_holder);
  });
}

}  // namespace kernlift::lower
