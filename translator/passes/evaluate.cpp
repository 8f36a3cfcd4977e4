#include "translator/passes/evaluate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "translator/ir/bits.h"
#include "translator/ir/op_table.h"

namespace kernlift::passes {
namespace {

using ir::Kind;
using ir::MathFunction;
using ir::Op;
using Bits = std::optional<int64_t>;

template <typename Integer, typename Float>
Integer Saturate(Float value) {
  constexpr Integer kLowest = std::numeric_limits<Integer>::min();
  if (std::isnan(value)) return 0;
  if (value <= static_cast<Float>(kLowest)) return kLowest;
  return value >= -static_cast<Float>(kLowest) ? std::numeric_limits<Integer>::max()
                                               : static_cast<Integer>(value);
}

template <typename T>
int64_t Convert(T value, Kind to) {
  if (to == Kind::kF32) return ir::BitsOf(static_cast<float>(value));
  if (to == Kind::kF64) return ir::BitsOf(static_cast<double>(value));
  if constexpr (std::is_floating_point_v<T>) {
    return to == Kind::kI32 ? Saturate<int32_t>(value) : Saturate<int64_t>(value);
  } else {
    return to == Kind::kI32 ? static_cast<int32_t>(value) : value;
  }
}

template <typename T>
bool Compare(Op op, T a, T b) {
  return op == Op::kEq ? a == b : op == Op::kNe ? a != b : op == Op::kLt ? a < b : a <= b;
}

Bits Narrow(int64_t value, Primitive to) {
  switch (to) {
    case Primitive::kBoolean: return value & 1;
    case Primitive::kByte: return static_cast<int8_t>(value);
    case Primitive::kChar: return static_cast<uint16_t>(value);
    default: return static_cast<int16_t>(value);
  }
}

constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7c00;
constexpr uint32_t kHalfFraction = 0x3ff;

int64_t FromHalf(uint32_t half) {
  const uint32_t sign = (half & kHalfSign) << 16U;
  const uint32_t fraction = half & kHalfFraction;
  if ((half & kHalfInfinity) == kHalfInfinity) return sign | 0x7f800000U | fraction << 13U;
  const auto exponent = static_cast<int>((half & kHalfInfinity) >> 10U);
  const uint32_t digits = exponent == 0 ? fraction : fraction + kHalfFraction + 1;
  return sign | ir::BitsOf(std::ldexp(static_cast<float>(digits), std::max(exponent, 1) - 25));
}

int64_t ToHalf(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  uint32_t half = kHalfInfinity;
  if (std::isnan(value)) {
    half |= (bits >> 13U & kHalfFraction) | (bits >> 4U & 0x1ffU) | (bits & 0xfU);
  } else if (std::abs(value) < 0x1p16F) {
    // A carry out of the digits raises the exponent, up to that of infinity.
    const int exponent = std::ilogb(std::max(std::abs(value), 0x1p-14F));
    const float digits = std::rint(std::ldexp(std::abs(value), 10 - exponent));
    half = (static_cast<uint32_t>(exponent + 14) << 10U) + static_cast<uint32_t>(digits);
  }
  return static_cast<int16_t>((bits >> 16U & kHalfSign) | half);
}

template <typename T>
Bits OnIntegers(Op op, int64_t immediate, Kind to, T a, T b) {
  using U = std::make_unsigned_t<T>;
  const auto x = static_cast<U>(a);
  const auto y = static_cast<U>(b);
  const U count = y % std::numeric_limits<U>::digits;
  const auto wrap = [](U value) { return static_cast<T>(value); };
  if (op == Op::kBelow) return x < y;
  if (ir::IsComparison(op)) return Compare(op, a, b);
  switch (op) {
    case Op::kAdd: return wrap(x + y);
    case Op::kSub: return wrap(x - y);
    case Op::kMul: return wrap(x * y);
    case Op::kDiv: return b == 0 ? a : b == -1 ? wrap(-x) : a / b;
    case Op::kRem: return b == 0 || b == -1 ? 0 : a % b;
    case Op::kMin: return std::min(a, b);
    case Op::kMax: return std::max(a, b);
    case Op::kAnd: return a & b;
    case Op::kOr: return a | b;
    case Op::kXor: return a ^ b;
    case Op::kShl: return wrap(x << count);
    case Op::kShr: return a >> count;
    case Op::kUshr: return wrap(x >> count);
    case Op::kNeg: return wrap(-x);
    case Op::kAbs: return a < 0 ? wrap(-x) : a;
    case Op::kNot: return a ^ 1;
    case Op::kConvert: return Convert(a, to);
    case Op::kNarrow: return Narrow(a, static_cast<Primitive>(immediate));
    case Op::kBitcast: return static_cast<int64_t>(x);
    case Op::kFromHalf: return FromHalf(static_cast<uint32_t>(x));
    case Op::kMath:
      if (static_cast<MathFunction>(immediate) == MathFunction::kBitCount) return std::popcount(x);
      if (static_cast<MathFunction>(immediate) == MathFunction::kLeadingZeros) return std::countl_zero(x);
      return std::nullopt;
    default: return std::nullopt;
  }
}

template <typename T>
Bits ExactMath(MathFunction function, T a, T b, T c) {
  switch (function) {
    case MathFunction::kSqrt: return ir::BitsOf(std::sqrt(a));
    case MathFunction::kFloor: return ir::BitsOf(std::floor(a));
    case MathFunction::kCeil: return ir::BitsOf(std::ceil(a));
    case MathFunction::kRint: return ir::BitsOf(std::rint(a));
    case MathFunction::kFma: return ir::BitsOf(std::fma(a, b, c));
    case MathFunction::kRemainder: return ir::BitsOf(std::remainder(a, b));
    case MathFunction::kCopySign: return ir::BitsOf(std::copysign(a, b));
    default: return std::nullopt;
  }
}

template <typename T>
Bits OnFloats(Op op, int64_t immediate, Kind to, T a, T b, T c) {
  if (ir::IsComparison(op)) return Compare(op, a, b);
  switch (op) {
    case Op::kAdd: return ir::BitsOf(a + b);
    case Op::kSub: return ir::BitsOf(a - b);
    case Op::kMul: return ir::BitsOf(a * b);
    case Op::kDiv: return ir::BitsOf(a / b);
    case Op::kRem: return ir::BitsOf(std::fmod(a, b));
    case Op::kMin: return a == b ? ir::BitsOf(a) | ir::BitsOf(b) : ir::BitsOf(a < b || std::isnan(a) ? a : b);
    case Op::kMax: return a == b ? ir::BitsOf(a) & ir::BitsOf(b) : ir::BitsOf(a > b || std::isnan(a) ? a : b);
    case Op::kNeg: return ir::BitsOf(-a);
    case Op::kAbs: return ir::BitsOf(std::abs(a));
    case Op::kConvert: return Convert(a, to);
    case Op::kBitcast: return Convert(ir::BitsOf(a), to);
    case Op::kToHalf: return ToHalf(static_cast<float>(a));
    case Op::kMath: return ExactMath(static_cast<MathFunction>(immediate), a, b, c);
    default: return std::nullopt;
  }
}

}  // namespace

Bits Evaluate(Op op, int64_t immediate, Kind from, Kind to, std::span<const int64_t> operands) {
  std::array<int64_t, 3> padded{};
  if (operands.empty() || operands.size() > padded.size()) return std::nullopt;
  std::ranges::copy(operands, padded.begin());
  const auto [a, b, c] = padded;
  if (op == Op::kSelect) return a != 0 ? b : c;
  if (op == Op::kSplat || op == Op::kExtract || op == Op::kAny) return a;
  switch (from) {
    case Kind::kF32: return OnFloats(op, immediate, to, ir::FloatOf(a), ir::FloatOf(b), ir::FloatOf(c));
    case Kind::kF64: return OnFloats(op, immediate, to, ir::DoubleOf(a), ir::DoubleOf(b), ir::DoubleOf(c));
    case Kind::kI64: return OnIntegers(op, immediate, to, a, b);
    default: return OnIntegers(op, immediate, to, static_cast<int32_t>(a), static_cast<int32_t>(b));
  }
}

}  // namespace kernlift::passes
