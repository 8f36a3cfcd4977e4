// The identities of `Reduce` that turn the JVM's booleans and three-way comparisons back into conditions.
#include <utility>

#include "translator/passes/algebra.h"

namespace kernlift::passes {
namespace {

using ir::Kind;
using ir::Op;
using ir::ValueId;
using Reduced = std::optional<ValueId>;

/// How far patterns look into a value's operands.
constexpr int kMaxDepth = 3;

// The ways in which two numbers can compare. A condition on them is the set of ways in which it holds.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;
constexpr unsigned kUnordered = 8;
constexpr unsigned kAlways = kLess | kEqual | kGreater | kUnordered;

struct Pair {
  ValueId left = kNo<ValueId>;
  ValueId right = kNo<ValueId>;
};

std::optional<unsigned> OutcomesOfComparison(const Term& term, Pair& pair) {
  if (pair.left == kNo<ValueId>) pair = {term.a, term.b};
  const bool is_straight = term.a == pair.left && term.b == pair.right;
  if (!is_straight && (term.a != pair.right || term.b != pair.left)) return std::nullopt;
  if (term.op == Op::kEq) return kEqual;
  if (term.op == Op::kNe) return kAlways & ~kEqual;
  return (is_straight ? kLess : kGreater) | (term.op == Op::kLe ? kEqual : 0);
}

/// The outcomes in which `term` holds, if it compares nothing but one pair, which it then fills in.
std::optional<unsigned> Outcomes(const ValueTable& table, const Term& term, Pair& pair, int depth) {
  if (term.op >= Op::kEq && term.op <= Op::kLe) return OutcomesOfComparison(term, pair);
  if (depth == 0 || (term.op != Op::kNot && term.op != Op::kAnd && term.op != Op::kOr)) return std::nullopt;
  const std::optional<unsigned> left = Outcomes(table, table.TermOf(term.a), pair, depth - 1);
  if (!left) return std::nullopt;
  if (term.op == Op::kNot) return kAlways & ~*left;
  const std::optional<unsigned> right = Outcomes(table, table.TermOf(term.b), pair, depth - 1);
  if (!right) return std::nullopt;
  return term.op == Op::kAnd ? *left & *right : *left | *right;
}

Reduced ConditionFor(ValueTable& table, unsigned outcomes, Pair pair, ir::Type type) {
  const auto [left, right] = pair;
  if (!table.TypeOf(left).IsFloat()) {
    const bool holds_if_unequal = (outcomes & kLess) != 0 && (outcomes & kGreater) != 0;
    outcomes = holds_if_unequal ? outcomes | kUnordered : outcomes & ~kUnordered;
  }
  switch (outcomes) {
    case 0: return table.Constant(type, 0);
    case kAlways: return table.Constant(type, 1);
    case kEqual: return Reduce(table, {Op::kEq, type, left, right});
    case kAlways & ~kEqual: return Reduce(table, {Op::kNe, type, left, right});
    case kLess: return Reduce(table, {Op::kLt, type, left, right});
    case kGreater: return Reduce(table, {Op::kLt, type, right, left});
    case kLess | kEqual: return Reduce(table, {Op::kLe, type, left, right});
    case kGreater | kEqual: return Reduce(table, {Op::kLe, type, right, left});
    case kLess | kGreater: return std::nullopt;
    default: break;
  }
  const Reduced opposite = ConditionFor(table, kAlways & ~outcomes, pair, type);
  return opposite ? Reduced(table.Intern({Op::kNot, type, *opposite})) : std::nullopt;
}

ValueId Not(ValueTable& table, ValueId condition) {
  return Reduce(table, {Op::kNot, table.TypeOf(condition), condition});
}

bool IsWidenedBool(const ValueTable& table, const Term& term) {
  return term.op == Op::kConvert && table.TypeOf(term.a).kind == Kind::kBool;
}

bool IsChoiceOfConstants(const ValueTable& table, ValueId value, int depth) {
  const Term term = table.TermOf(value);
  if (term.op == Op::kConstant || IsWidenedBool(table, term)) return true;
  return depth > 0 && term.op == Op::kSelect && IsChoiceOfConstants(table, term.b, depth - 1) &&
         IsChoiceOfConstants(table, term.c, depth - 1);
}

/// Compares each of the constants that the operand at `side` chooses from.
ValueId Distribute(ValueTable& table, Term comparison, ValueId Term::*side) {
  Term choice = table.TermOf(comparison.*side);
  if (choice.op == Op::kConvert) {
    choice.b = table.Constant(choice.type, 1);
    choice.c = table.Constant(choice.type, 0);
  }
  const auto compare = [&](ValueId option) {
    comparison.*side = option;
    return Reduce(table, comparison);
  };
  return Reduce(table, {Op::kSelect, comparison.type, choice.a, compare(choice.b), compare(choice.c)});
}

}  // namespace

Reduced ConditionBehind(ValueTable& table, ValueId value) {
  const Term term = table.TermOf(value);
  if (IsWidenedBool(table, term)) return term.a;
  if (term.op != Op::kConstant || term.type.kind != Kind::kI32 || (term.immediate & ~1) != 0)
    return std::nullopt;
  return table.Constant({Kind::kBool, term.type.lanes}, term.immediate);
}

Reduced ReduceLogic(ValueTable& table, const Term& term) {
  if (term.op == Op::kNot) {
    if (const Term operand = table.TermOf(term.a); operand.op == Op::kNot) return operand.a;
  } else if (const std::optional<int64_t> bits = table.BitsOf(term.b)) {
    if (term.op == Op::kXor) return *bits != 0 ? Not(table, term.a) : term.a;
    return (*bits != 0) == (term.op == Op::kAnd) ? term.a : term.b;
  } else if (term.a == term.b) {
    return term.op == Op::kXor ? table.Constant(term.type, 0) : term.a;
  }
  Pair pair;
  const std::optional<unsigned> outcomes = Outcomes(table, term, pair, kMaxDepth + 1);
  return outcomes ? ConditionFor(table, *outcomes, pair, term.type) : std::nullopt;
}

Reduced ReduceComparison(ValueTable& table, const Term& term) {
  const ir::Type operands = table.TypeOf(term.a);
  if (term.a == term.b && !operands.IsFloat()) {
    return table.Constant(term.type, term.op == Op::kEq || term.op == Op::kLe ? 1 : 0);
  }
  if (operands.kind == Kind::kBool) {
    const ValueId differ = Reduce(table, {Op::kXor, term.type, term.a, term.b});
    return term.op == Op::kNe ? differ : Not(table, differ);
  }
  if (term.op == Op::kBelow && table.BitsOf(term.b) == 0) return table.Constant(term.type, 0);
  if (table.BitsOf(term.b) && IsChoiceOfConstants(table, term.a, kMaxDepth))
    return Distribute(table, term, &Term::a);
  if (table.BitsOf(term.a) && IsChoiceOfConstants(table, term.b, kMaxDepth))
    return Distribute(table, term, &Term::b);
  const Term left = table.TermOf(term.a);
  const Term right = table.TermOf(term.b);
  if ((term.op == Op::kEq || term.op == Op::kNe) && IsWidenedBool(table, left) &&
      IsWidenedBool(table, right)) {
    return Reduce(table, {term.op, term.type, left.a, right.a});
  }
  return std::nullopt;
}

Reduced ReduceSelect(ValueTable& table, const Term& term) {
  const auto [op, type, condition, if_true, if_false, immediate] = term;
  if (const std::optional<int64_t> bits = table.BitsOf(condition)) return *bits != 0 ? if_true : if_false;
  if (if_true == if_false) return if_true;
  const Term test = table.TermOf(condition);
  if (test.op == Op::kNot) return Reduce(table, {op, type, test.a, if_false, if_true});
  if (test.op == Op::kSplat) return Reduce(table, {op, type, test.a, if_true, if_false});
  const ir::Type mask = table.TypeOf(condition);
  if (mask.lanes != type.lanes) return std::nullopt;
  if (type == mask) {
    if (table.BitsOf(if_true) == 1) return Reduce(table, {Op::kOr, type, condition, if_false});
    if (table.BitsOf(if_false) == 0) return Reduce(table, {Op::kAnd, type, condition, if_true});
    if (table.BitsOf(if_true) == 0) return Reduce(table, {Op::kAnd, type, Not(table, condition), if_false});
    if (table.BitsOf(if_false) == 1) return Reduce(table, {Op::kOr, type, Not(table, condition), if_true});
    return std::nullopt;
  }
  const Reduced first = ConditionBehind(table, if_true);
  const Reduced second = first ? ConditionBehind(table, if_false) : std::nullopt;
  if (!second) return std::nullopt;
  return Reduce(table, {Op::kConvert, type, Reduce(table, {op, mask, condition, *first, *second})});
}

}  // namespace kernlift::passes
