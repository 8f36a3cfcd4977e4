#include "translator/passes/algebra.h"

#include <array>
#include <cmath>
#include <utility>

#include "translator/ir/bits.h"
#include "translator/ir/op_table.h"
#include "translator/passes/evaluate.h"

namespace kernlift::passes {
namespace {

using ir::Kind;
using ir::MathFunction;
using ir::Op;
using ir::ValueId;
using Reduced = std::optional<ValueId>;

bool Commutes(Op op) {
  return op == Op::kAdd || op == Op::kMul || op == Op::kAnd || op == Op::kOr || op == Op::kXor ||
         op == Op::kEq || op == Op::kNe;
}

Reduced FoldConstants(ValueTable& table, const Term& term) {
  std::array<int64_t, 3> operands{};
  size_t count = 0;
  for (const ValueId operand : {term.a, term.b, term.c}) {
    if (operand == kNo<ValueId>) break;
    const std::optional<int64_t> bits = table.BitsOf(operand);
    if (!bits) return std::nullopt;
    operands.at(count++) = *bits;
  }
  const std::optional<int64_t> result = Evaluate(term.op, term.immediate, table.TypeOf(term.a).kind,
                                                 term.type.kind, std::span(operands).first(count));
  return result ? Reduced(table.Constant(term.type, *result)) : std::nullopt;
}

Reduced ReduceWithConstant(ValueTable& table, const Term& term, int64_t bits) {
  const auto [op, type, left, right, unused, immediate] = term;
  switch (op) {
    case Op::kSub:
      return Reduce(table, {Op::kAdd, type, left, Reduce(table, {Op::kNeg, type, right}), unused,
                            bits == INT32_MIN || bits == INT64_MIN ? 0 : immediate});
    case Op::kAdd: {
      if (bits == 0) return left;
      const Term inner = table.TermOf(left);
      const std::optional<int64_t> earlier = inner.op == Op::kAdd ? table.BitsOf(inner.b) : std::nullopt;
      if (!earlier) break;
      const ValueId sum = Reduce(table, {op, type, inner.b, right});
      const bool sum_wraps = (*earlier < 0) == (bits < 0) && (table.BitsOf(sum) < 0) != (bits < 0);
      return Reduce(table, {op, type, inner.a, sum, unused, sum_wraps ? 0 : immediate & inner.immediate});
    }
    case Op::kMul: return bits == 0 ? right : bits == 1 ? Reduced(left) : std::nullopt;
    case Op::kDiv: return bits == 1 ? Reduced(left) : std::nullopt;
    case Op::kRem: return bits == 1 || bits == -1 ? Reduced(table.Constant(type, 0)) : std::nullopt;
    case Op::kAnd: return bits == 0 ? right : bits == -1 ? Reduced(left) : std::nullopt;
    case Op::kOr: return bits == -1 ? right : bits == 0 ? Reduced(left) : std::nullopt;
    case Op::kXor: return bits == 0 ? Reduced(left) : std::nullopt;
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return bits % (type.kind == Kind::kI32 ? 32 : 64) == 0 ? Reduced(left) : std::nullopt;
    default: break;
  }
  return std::nullopt;
}

Reduced ReduceIntegers(ValueTable& table, const Term& term) {
  const auto [op, type, left, right, unused, immediate] = term;
  if (left == right) {
    if (op == Op::kSub || op == Op::kXor) return table.Constant(type, 0);
    if (op == Op::kAnd || op == Op::kOr || op == Op::kMin || op == Op::kMax) return left;
  }
  if (op == Op::kAnd || op == Op::kOr || op == Op::kXor) {
    const Reduced first = ConditionBehind(table, left);
    if (const Reduced second = first ? ConditionBehind(table, right) : std::nullopt) {
      return Reduce(table, {Op::kConvert, type, Reduce(table, {op, table.TypeOf(*first), *first, *second})});
    }
  }
  const std::optional<int64_t> bits = table.BitsOf(right);
  return bits ? ReduceWithConstant(table, term, *bits) : std::nullopt;
}

Reduced ReduceFloats(ValueTable& table, const Term& term) {
  const std::optional<int64_t> bits = table.BitsOf(term.b);
  if (!bits) return std::nullopt;
  const bool is_single = term.type.kind == Kind::kF32;
  const double right = is_single ? ir::FloatOf(*bits) : ir::DoubleOf(*bits);
  if ((term.op == Op::kMul || term.op == Op::kDiv) && right == 1) return term.a;
  if (term.op == Op::kMath && static_cast<MathFunction>(term.immediate) == MathFunction::kPow && right == 2) {
    return Reduce(table, {Op::kMul, term.type, term.a, term.a});
  }
  constexpr int kSafeExponent = 100;  // Its reciprocal is a normal float.
  int exponent = 0;
  if (term.op != Op::kDiv || std::abs(std::frexp(right, &exponent)) != 0.5 ||
      std::abs(exponent) > kSafeExponent) {
    return std::nullopt;
  }
  const int64_t reciprocal = is_single ? ir::BitsOf(static_cast<float>(1 / right)) : ir::BitsOf(1 / right);
  return Reduce(table, {Op::kMul, term.type, term.a, table.Constant(term.type, reciprocal)});
}

/// The float that the double `value` is a copy of.
Reduced FloatBehind(ValueTable& table, ValueId value) {
  const Term term = table.TermOf(value);
  if (term.type.kind != Kind::kF64) return std::nullopt;
  if (term.op == Op::kConvert && table.TypeOf(term.a).kind == Kind::kF32) return term.a;
  if (term.op != Op::kConstant) return std::nullopt;
  const auto single = static_cast<float>(ir::DoubleOf(term.immediate));
  if (single != ir::DoubleOf(term.immediate)) return std::nullopt;
  return table.Constant({Kind::kF32, term.type.lanes}, ir::BitsOf(single));
}

/// `term` on the floats behind its operands, as `type`.
Reduced OnFloatsBehind(ValueTable& table, Term term, ir::Type type) {
  for (ValueId* operand : {&term.a, &term.b}) {
    if (*operand == kNo<ValueId>) continue;
    const Reduced single = FloatBehind(table, *operand);
    if (!single) return std::nullopt;
    *operand = *single;
  }
  term.type = type;
  return Reduce(table, term);
}

// A double has more than twice a float's digits, so for these, rounding twice is the same as rounding once.
bool RoundsAlikeInFloats(const Term& term) {
  if (term.op == Op::kMath) return static_cast<MathFunction>(term.immediate) <= MathFunction::kRint;
  return (term.op >= Op::kAdd && term.op <= Op::kMax) || term.op == Op::kNeg || term.op == Op::kAbs;
}

Reduced ReduceConversion(ValueTable& table, const Term& term) {
  if (table.TypeOf(term.a) == term.type) return term.a;
  const Term inner = table.TermOf(term.a);
  const bool is_narrowing = (inner.type.kind == Kind::kI64 && term.type.kind == Kind::kI32) ||
                            (inner.type.kind == Kind::kF64 && term.type.kind == Kind::kF32);
  if (!is_narrowing) return std::nullopt;
  if (inner.op == Op::kConvert && table.TypeOf(inner.a) == term.type) return inner.a;
  return RoundsAlikeInFloats(inner) ? OnFloatsBehind(table, inner, term.type) : std::nullopt;
}

Reduced ReduceUnary(ValueTable& table, const Term& term) {
  const Term inner = table.TermOf(term.a);
  switch (term.op) {
    case Op::kNeg:
    case Op::kBitcast: return inner.op == term.op ? Reduced(inner.a) : std::nullopt;
    case Op::kAbs: return inner.op == Op::kAbs ? Reduced(term.a) : std::nullopt;
    case Op::kNarrow: {
      const bool is_narrow = inner.op == Op::kNarrow && inner.immediate == term.immediate;
      return is_narrow || ConditionBehind(table, term.a) ? Reduced(term.a) : std::nullopt;
    }
    case Op::kExtract:
    case Op::kAny: return inner.op == Op::kSplat ? Reduced(inner.a) : std::nullopt;
    case Op::kConvert: return ReduceConversion(table, term);
    default: return std::nullopt;
  }
}

Reduced FindSimpler(ValueTable& table, const Term& term) {
  if (term.a == kNo<ValueId> || term.op == Op::kLoad) return std::nullopt;
  if (const Reduced constant = FoldConstants(table, term)) return constant;
  if (term.op == Op::kSelect) return ReduceSelect(table, term);
  if (ir::IsComparison(term.op)) {
    const Reduced on_floats = OnFloatsBehind(table, term, term.type);
    return on_floats ? on_floats : ReduceComparison(table, term);
  }
  if (term.op == Op::kNot || (term.type.kind == Kind::kBool && term.b != kNo<ValueId>))
    return ReduceLogic(table, term);
  if (term.b == kNo<ValueId>) return ReduceUnary(table, term);
  return term.type.IsInteger() ? ReduceIntegers(table, term) : ReduceFloats(table, term);
}

}  // namespace

ValueId Reduce(ValueTable& table, Term term) {
  if (Commutes(term.op) && table.BitsOf(term.a) && !table.BitsOf(term.b)) std::swap(term.a, term.b);
  const Reduced simpler = FindSimpler(table, term);
  return simpler ? *simpler : table.Intern(term);
}

}  // namespace kernlift::passes
