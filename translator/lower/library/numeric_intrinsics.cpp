#include "translator/lower/library/numeric_intrinsics.h"

#include <algorithm>
#include <array>

#include "translator/lower/calls/calls.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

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

}  // namespace

std::optional<Datum> CallMath(Scope& scope, const std::string& name, std::span<const Datum> arguments) {
  if (arguments.empty() || std::ranges::any_of(arguments, &Datum::is_reference)) return std::nullopt;
  const ir::Type type = arguments[0].type;
  if (name == "abs" || name == "min" || name == "max") {
    const Op op = name == "min" ? Op::kMin : Op::kMax;
    return scope.code.Wrap(scope.code.Fold(name == "abs" ? Op::kAbs : op, type, ValuesOf(arguments)));
  }
  const auto* method = std::ranges::find(kMathMethods, name, &MathMethod::name);
  if (method == kMathMethods.end()) return std::nullopt;
  return scope.code.Wrap(
      scope.code.Fold(Op::kMath, type, ValuesOf(arguments), static_cast<int64_t>(method->function)));
}

std::optional<Datum> CallStrictMath(Scope& scope, const classfile::Method& called, const Data& arguments) {
  const auto* method = std::ranges::find(kMathMethods, called.name, &MathMethod::name);
  if (method == kMathMethods.end() || method->function < MathFunction::kRsqrt)
    return CallMath(scope, called.name, arguments);
  scope.round.is_strict = true;
  if (called.body) return std::nullopt;
  if (method->function == MathFunction::kLog) {
    return CallExact(
        scope, scope.classes.ResolveMethod({Format("{}StrictLogarithm", kStandInPackage), "log", "(D)D"}),
        arguments);
  }
  throw Refusal(
      codes::kHostOnlyCall,
      Format("it is native code in this JDK, and a device's {}() does not give the exact bits that "
             "StrictMath promises",
             called.name),
      Format("Call Math.{}(), which allows a small error, or run on JDK 21 or later.", called.name));
}

std::optional<Datum> CallHalf(Scope& scope, const std::string& name, const Data& arguments) {
  Coder& code = scope.code;
  if (name == "toFloat" || name == "float16ToFloat")
    return code.Wrap(code.Fold(Op::kFromHalf, ir::kF32, {arguments[0].value}));
  if (name == "fromFloat" || name == "floatToFloat16")
    return code.Wrap(code.Fold(Op::kToHalf, ir::kI32, {arguments[0].value}));
  return std::nullopt;
}

std::optional<Datum> CallBits(Scope& scope, const std::string& name, const Data& arguments) {
  Coder& code = scope.code;
  if (name == "bitCount" || name == "numberOfLeadingZeros") {
    const MathFunction function = name == "bitCount" ? MathFunction::kBitCount : MathFunction::kLeadingZeros;
    const ValueId count =
        code.Fold(Op::kMath, arguments[0].type, {arguments[0].value}, static_cast<int64_t>(function));
    return code.Wrap(arguments[0].type == ir::kI32 ? count : code.Fold(Op::kConvert, ir::kI32, {count}));
  }
  for (const auto& [method, type] : {std::pair{"floatToRawIntBits", ir::kI32},
                                     {"intBitsToFloat", ir::kF32},
                                     {"doubleToRawLongBits", ir::kI64},
                                     {"longBitsToDouble", ir::kF64}}) {
    if (name == method) return code.Wrap(code.Fold(Op::kBitcast, type, {arguments[0].value}));
  }
  return CallHalf(scope, name, arguments);
}

}  // namespace kernlift::lower
