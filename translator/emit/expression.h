#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/ir.h"

/// The syntax of OpenCL C. A bool is 0 or 1, and a vector of bools is a vector of ints that are 0 or -1.
namespace kernlift::emit {

/// From loose to tight. All binary operators but the arithmetic ones count as one level.
enum class Precedence : uint8_t { kConditional, kBinary, kSum, kProduct, kUnary, kPrimary };

struct Expression {
  std::string text;
  ir::Type type;
  Precedence precedence = Precedence::kPrimary;
  /// In C it has the unsigned counterpart of `type`, until `Signed` casts it back.
  bool is_unsigned = false;
  std::optional<int64_t> constant;
  bool is_splat = false;          ///< All its lanes are known to be equal.
  bool is_natural = false;        ///< It is known not to be negative.
  bool may_have_wrapped = false;  ///< It is the result of arithmetic that may overflow.
  /// Its ints fit this narrower type, in which they are best shuffled.
  std::optional<Primitive> narrow;

  /// The text, in parentheses if it binds less tightly than `level`.
  std::string At(Precedence level) const { return precedence < level ? "(" + text + ")" : text; }
};

/// The suffix of a vector's type: nothing for one lane.
std::string LanesOf(ir::Type type);
std::string TypeName(ir::Type type);
std::string_view ElementName(Primitive element);
/// The integers of the same size and lanes.
ir::Type IntegerLike(ir::Type type);

Expression Literal(ir::Type type, int64_t bits);
Expression Call(std::string_view function, const std::vector<Expression>& arguments, ir::Type type);
Expression Prefix(std::string_view symbol, const Expression& operand);
/// The result has the type of `left`.
Expression Infix(const Expression& left, std::string_view symbol, const Expression& right);
/// C's conversion to the scalar type `name`, or to vectors of it. `type` is that of the result.
Expression Cast(std::string_view name, const Expression& operand, ir::Type type);
Expression Cast(const Expression& operand, ir::Kind kind);
Expression Signed(const Expression& operand);
Expression Unsigned(const Expression& operand);

}  // namespace kernlift::emit
