#include "translator/emit/expression.h"

#include <array>
#include <cmath>

#include "translator/ir/bits.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

using ir::Kind;

/// Decimal only where every compiler must read it exactly.
std::string FiniteLiteral(double value) {
  constexpr double kFractions = 16;
  constexpr double kLargest = 1 << 20;
  const bool is_short = std::abs(value) < kLargest && value * kFractions == std::floor(value * kFractions);
  if (!is_short) return Format("{:a}", value);
  return value == std::floor(value) ? Format("{:.1f}", value) : Format("{}", value);
}

std::string ScalarLiteral(Kind kind, int64_t bits) {
  switch (kind) {
    case Kind::kBool: return bits != 0 ? "true" : "false";
    case Kind::kI32: return bits == INT32_MIN ? "INT_MIN" : std::to_string(bits);
    case Kind::kI64: return bits == INT64_MIN ? "LONG_MIN" : Format("{}L", bits);
    case Kind::kF32:
      return std::isfinite(ir::FloatOf(bits)) ? FiniteLiteral(ir::FloatOf(bits)) + "f"
                                              : Format("as_float({:#x}U)", bits);
    case Kind::kF64:
      return std::isfinite(ir::DoubleOf(bits)) ? FiniteLiteral(ir::DoubleOf(bits))
                                               : Format("as_double({:#x}UL)", static_cast<uint64_t>(bits));
    default: KL_UNREACHABLE();
  }
}

Expression Reinterpret(const Expression& operand, bool as_unsigned) {
  if (operand.is_unsigned == as_unsigned) return operand;
  const std::string name = (as_unsigned ? "u" : "") + TypeName(operand.type);
  Expression result = operand.type.lanes == 1 ? Cast(name, operand, operand.type)
                                              : Call("as_" + name, {operand}, operand.type);
  result.is_unsigned = as_unsigned;
  return result;
}

}  // namespace

std::string LanesOf(ir::Type type) { return type.lanes == 1 ? "" : std::to_string(type.lanes); }

std::string TypeName(ir::Type type) {
  constexpr std::array kNames{"int", "int", "long", "float", "double"};
  return type == ir::kBool ? "bool" : kNames.at(Index(type.kind)) + LanesOf(type);
}

std::string_view ElementName(Primitive element) {
  constexpr std::array kNames{"uchar", "char", "ushort", "short", "int", "long", "float", "double"};
  return kNames.at(Index(element));
}

ir::Type IntegerLike(ir::Type type) {
  return {type.kind == Kind::kI64 || type.kind == Kind::kF64 ? Kind::kI64 : Kind::kI32, type.lanes};
}

Expression Literal(ir::Type type, int64_t bits) {
  if (type.lanes == 1) {
    const std::string text = ScalarLiteral(type.kind, bits);
    return {text, type, text[0] == '-' ? Precedence::kUnary : Precedence::kPrimary, false, bits};
  }
  const std::string lane = type.kind == Kind::kBool ? std::to_string(-bits) : ScalarLiteral(type.kind, bits);
  return {Format("({})({})", TypeName(type), lane), type, Precedence::kUnary, false, bits};
}

Expression Call(std::string_view function, const std::vector<Expression>& arguments, ir::Type type) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Expression& argument : arguments) texts.push_back(argument.text);
  return {Format("{}({})", function, Join(texts, ", ")), type};
}

Expression Prefix(std::string_view symbol, const Expression& operand) {
  return {Format("{}{}", symbol, operand.At(Precedence::kPrimary)), operand.type, Precedence::kUnary,
          operand.is_unsigned};
}

Expression Infix(const Expression& left, std::string_view symbol, const Expression& right) {
  const auto join = [&](Precedence own, Precedence on_left, Precedence on_right) {
    return Expression{Format("{} {} {}", left.At(on_left), symbol, right.At(on_right)), left.type, own,
                      left.is_unsigned || right.is_unsigned};
  };
  using enum Precedence;
  if (symbol == "+" || symbol == "-") return join(kSum, kSum, kProduct);
  if (symbol == "*" || symbol == "/" || symbol == "%") return join(kProduct, kProduct, kUnary);
  return join(kBinary, kUnary, kUnary);
}

Expression Cast(std::string_view name, const Expression& operand, ir::Type type) {
  if (type.lanes > 1) return Call(Format("convert_{}{}", name, type.lanes), {operand}, type);
  return {Format("({}){}", name, operand.At(Precedence::kUnary)), type, Precedence::kUnary};
}

Expression Cast(const Expression& operand, Kind kind) {
  return Cast(TypeName({kind}), operand, {kind, operand.type.lanes});
}

Expression Signed(const Expression& operand) { return Reinterpret(operand, false); }

Expression Unsigned(const Expression& operand) { return Reinterpret(operand, true); }

}  // namespace kernlift::emit
