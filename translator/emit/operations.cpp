#include "translator/emit/operations.h"

#include <algorithm>

#include "translator/emit/conversions.h"
#include "translator/emit/pieces.h"
#include "translator/ir/op_table.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

constexpr uint8_t kFewestMathLanes = 4;

using ir::Kind;
using ir::Op;
using Operands = std::vector<Expression>;

bool IsWide(ir::Type type) { return IntegerLike(type).kind == Kind::kI64; }

Expression Retyped(Expression expression, ir::Type type) {
  expression.type = type;
  expression.is_unsigned = false;
  expression.constant.reset();
  return expression;
}

Expression LowBitIfBoolean(const Expression& value, Primitive element) {
  return element == Primitive::kBoolean ? Infix(value, "&", Literal(value.type, 1)) : value;
}

bool MovesInPieces(const Array& array, ir::Type type) {
  return array.memory.moves_in_pieces && HasPieces(array.memory.element, type.lanes);
}

/// Drivers assume that signed arithmetic never overflows, so whatever may wrap is unsigned.
Expression Arithmetic(const ir::Instruction& instruction, const Expression& left, const Expression& right) {
  const std::string_view symbol = instruction.op == Op::kAdd ? "+" : instruction.op == Op::kSub ? "-" : "*";
  if (left.type.IsFloat() || instruction.immediate == ir::kNoWrap)
    return Infix(Signed(left), symbol, Signed(right));
  if (left.type.lanes > 1) return Infix(Unsigned(left), symbol, Unsigned(right));
  return Infix(right.is_unsigned ? left : Unsigned(left), symbol, right);
}

Expression Shift(Op op, const Expression& value, Expression count) {
  if (count.constant) {
    count = Literal(ir::kI32, *count.constant & (IsWide(value.type) ? 63 : 31));
  } else if (count.type.lanes > 1 && IsWide(value.type)) {
    count = Cast(count, Kind::kI64);
  }
  if (op == Op::kShr) return Infix(value, ">>", count);
  Expression shifted = Infix(Unsigned(value), op == Op::kShl ? "<<" : ">>", count);
  shifted.is_natural = op == Op::kUshr && count.constant > 0;
  return shifted;
}

Expression Compare(Op op, const Expression& left, const Expression& right, ir::Type type) {
  const std::string_view symbol = op == Op::kEq ? "==" : op == Op::kNe ? "!=" : op == Op::kLe ? "<=" : "<";
  const Expression mask = Retyped(
      op == Op::kBelow ? Infix(Unsigned(left), symbol, Unsigned(right)) : Infix(left, symbol, right), type);
  return type.lanes > 1 && IsWide(left.type) ? Cast("int", mask, type) : mask;
}

Expression Select(const Operands& operands, ir::Type type, const Target& device) {
  if (device.dialect.selects_floats_by_call && type == ir::kF32)
    return Call("select", {operands[2], operands[1], Cast(operands[0], Kind::kI32)}, type);
  const bool widens = operands[0].type.lanes > 1 && IsWide(type);
  const Expression condition = widens ? Cast(operands[0], Kind::kI64) : operands[0];
  return {Format("{} ? {} : {}", condition.At(Precedence::kBinary), operands[1].At(Precedence::kBinary),
                 operands[2].At(Precedence::kBinary)),
          type, Precedence::kConditional};
}

/// The result's C type is the element's own.
Expression Cut(const Expression& value, Primitive element) {
  return element >= Primitive::kInt ? value
                                    : Cast(ElementName(element), LowBitIfBoolean(value, element), value.type);
}

/// A CPU shuffles a vector of bytes in fewer steps than the ints that they widen to.
Expression Vector(Operands lanes, ir::Type type) {
  const std::optional<Primitive> narrow = lanes[0].narrow;
  if (narrow && std::ranges::count(lanes, narrow, &Expression::narrow) == type.lanes) {
    for (Expression& lane : lanes) lane = Cast(ElementName(*narrow), lane, lane.type);
    return Cast(Call(Format("({}{})", ElementName(*narrow), type.lanes), lanes, type), Kind::kI32);
  }
  if (type.kind == Kind::kBool) {
    for (Expression& lane : lanes) lane = Prefix("-", Cast(lane, Kind::kI32));
  }
  Expression vector = Call(Format("({})", TypeName(type)), lanes, type);
  vector.precedence = Precedence::kUnary;
  return vector;
}

Expression Extract(Expression vector, int64_t lane, ir::Type type) {
  const bool is_narrow = vector.narrow.has_value();
  if (vector.narrow) vector = Cast(ElementName(*vector.narrow), vector, vector.type);
  const Expression element{Format("{}.s{:x}", vector.At(Precedence::kPrimary), lane), type};
  if (is_narrow) return Cast("int", element, type);
  return type == ir::kBool ? Infix(element, "!=", Literal(ir::kI32, 0)) : element;
}

/// Where items update a buffer atomically or hand its data over, a plain access must not be served from a
/// cache.
std::string Element(const Array& array, const Expression& index) {
  const bool is_shared = array.is_atomic || array.memory.hand_over != ir::HandOver::kNone;
  if (!is_shared || array.memory.space != ir::Space::kGlobal)
    return Format("{}[{}]", array.pointer, index.text);
  return Format("((volatile global {}*){})[{}]", ElementName(array.memory.element), array.pointer,
                index.text);
}

std::string Address(const Array& array, const Expression& index) {
  return Format("&{}[{}]", array.pointer, Signed(index).text);
}

}  // namespace

Expression Operations::Compute(const ir::Instruction& instruction, Operands operands, ir::Type type) {
  const Op op = instruction.op;
  if (op == Op::kAdd || op == Op::kSub || op == Op::kMul)
    return Arithmetic(instruction, operands[0], operands[1]);
  if (op == Op::kBelow) return Compare(op, operands[0], operands[1], type);
  // A GPU converts the upper bytes of an unsigned number without shifting them down.
  if (op == Op::kConvert && operands[0].is_natural && type == ir::kF32) return Cast(operands[0], type.kind);
  if (op == Op::kConvert && device_.dialect.widens_in_ptx && operands[0].may_have_wrapped &&
      operands[0].type == ir::kI32 && type == ir::kI64)
    return helpers_.Apply(Helper::kPtxWiden, {Signed(operands[0])}, type);
  for (Expression& operand : operands) operand = Signed(operand);
  const Expression& first = operands[0];
  if (ir::IsComparison(op)) return Compare(op, first, operands[1], type);
  switch (op) {
    case Op::kDiv:
    case Op::kRem: return Divide(op, operands);
    case Op::kMin:
    case Op::kMax: return Extreme(op, operands);
    case Op::kAnd: return Infix(first, "&", operands[1]);
    case Op::kOr: return Infix(first, "|", operands[1]);
    case Op::kXor: return Infix(first, "^", operands[1]);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return Shift(op, first, operands[1]);
    case Op::kNeg: return Prefix("-", type.IsFloat() ? first : Unsigned(first));
    case Op::kAbs:
      return type.IsFloat() ? Call("fabs", operands, type) : helpers_.Apply(Helper::kAbs, operands, type);
    case Op::kNot: return Prefix(type.lanes == 1 ? "!" : "~", first);
    case Op::kMath: return Math(instruction.As<ir::MathFunction>(), operands);
    case Op::kSelect: return Select(operands, type, device_);
    case Op::kConvert:
      return instruction.immediate == kInRange ? Cast(first, type.kind) : Convert(first, type);
    case Op::kNarrow: return Cast(Cut(first, instruction.As<Primitive>()), Kind::kI32);
    case Op::kBitcast: return Call("as_" + TypeName(type), operands, type);
    case Op::kFromHalf:
      return helpers_.Apply(
          instruction.immediate == ir::kAnyNan ? Helper::kFromHalfAnyNan : Helper::kFromHalf, operands, type);
    case Op::kToHalf: return helpers_.Apply(Helper::kToHalf, operands, type);
    case Op::kSplat:
    case Op::kPack: return Vector(operands, type);
    case Op::kExtract: return Extract(first, instruction.immediate, type);
    case Op::kAny:
      if (MayWiden(first.type)) return helpers_.AnyLane(first);
      return Infix(Call("any", operands, type), "!=", Literal(ir::kI32, 0));
    case Op::kMultiplyFragments: return helpers_.MultiplyFragments(operands);
    default: KL_UNREACHABLE();
  }
}

bool Operations::MayWiden(ir::Type type) const {
  return type.lanes > 1 && device_.dialect.widens_to_doubles && device_.has_doubles &&
         !device_.has_broken_doubles && device_.has_longs;
}

bool Operations::NeedsCorrection(ir::Type type) {
  if (type.kind != Kind::kF32 || fast_math_) return false;
  needs_exact_divide_sqrt_ = device_.has_exact_divide_sqrt;
  return !device_.has_exact_divide_sqrt;
}

Expression Operations::Divide(Op op, const Operands& operands) {
  const Expression& left = operands[0];
  const Expression& right = operands[1];
  if (left.type.IsInteger()) {
    if (right.constant && *right.constant != 0 && *right.constant != -1) {
      return Infix(left, op == Op::kDiv ? "/" : "%", right);
    }
    if (left.type.kind == Kind::kI32 && MayWiden(left.type)) {
      needs_doubles_ = true;
      if (right.is_splat)
        return helpers_.Apply(op == Op::kDiv ? Helper::kCpuDivAll : Helper::kCpuRemAll, operands, left.type);
      return helpers_.Apply(op == Op::kDiv ? Helper::kCpuDiv : Helper::kCpuRem, operands, left.type);
    }
    if (device_.dialect.divides_magnitudes) {
      const Expression result =
          helpers_.Apply(op == Op::kDiv ? Helper::kGpuDiv : Helper::kGpuRem, operands, left.type);
      const bool keeps = device_.dialect.keeps_long_quotients && left.type.kind == Kind::kI64;
      return keeps ? helpers_.Apply(Helper::kPtxKeep, {result}, left.type) : result;
    }
    return helpers_.Apply(op == Op::kDiv ? Helper::kDiv : Helper::kRem, operands, left.type);
  }
  if (op == Op::kRem) return helpers_.CallWithCare("fmod", operands);
  if (NeedsCorrection(left.type)) return helpers_.Apply(Helper::kRoundedDiv, operands, left.type);
  return Infix(left, "/", right);
}

Expression Operations::Extreme(Op op, const Operands& operands) {
  const ir::Type type = operands[0].type;
  if (type.IsInteger()) return Call(op == Op::kMin ? "min" : "max", operands, type);
  if (fast_math_) return Call(op == Op::kMin ? "fmin" : "fmax", operands, type);
  const bool is_min = op == Op::kMin;
  if (device_.dialect.picks_extremes && !keeps_nans_)
    return helpers_.Apply(is_min ? Helper::kCpuMin : Helper::kCpuMax, operands, type);
  if (device_.has_ampere_ptx && !keeps_nans_ && type.kind == Kind::kF32)
    return helpers_.Apply(is_min ? Helper::kPtxMin : Helper::kPtxMax, operands, type);
  return helpers_.Apply(is_min ? Helper::kMin : Helper::kMax, operands, type);
}

Expression Operations::Math(ir::MathFunction function, const Operands& operands) {
  const ir::Type type = operands[0].type;
  if (device_.dialect.computes_math_in_lanes && ir::IsTranscendental(function) &&
      type.lanes < kFewestMathLanes)
    return MathInLanes(function, operands);
  if (function == ir::MathFunction::kPow && !fast_math_) return helpers_.Apply(Helper::kPow, operands, type);
  if (function == ir::MathFunction::kRint && device_.dialect.rounds_by_addition)
    return helpers_.Apply(Helper::kCpuRint, operands, type);
  if (MayWiden(type) && (function == ir::MathFunction::kSin || function == ir::MathFunction::kCos)) {
    needs_doubles_ = true;
    return helpers_.Apply(function == ir::MathFunction::kSin ? Helper::kCpuSin : Helper::kCpuCos, operands,
                          type);
  }
  if (type.lanes > 1) {
    if (function == ir::MathFunction::kSin) return helpers_.Apply(Helper::kSin, operands, type);
    if (function == ir::MathFunction::kCos) return helpers_.Apply(Helper::kCos, operands, type);
    if (function == ir::MathFunction::kTan) return helpers_.Apply(Helper::kTan, operands, type);
  }
  if (function == ir::MathFunction::kPow || function == ir::MathFunction::kRemainder)
    return helpers_.CallWithCare(ir::InfoOf(function).name, operands);
  if (function == ir::MathFunction::kSqrt && NeedsCorrection(type))
    return helpers_.Apply(Helper::kRoundedSqrt, operands, type);
  return Call(ir::InfoOf(function).name, operands, type);
}

// A CPU's library has other code for narrower operands, which rounds differently. The result must not tell
// whether the item ran in lanes.
Expression Operations::MathInLanes(ir::MathFunction function, const Operands& operands) {
  const ir::Type type = operands[0].type;
  const ir::Type wide{type.kind, kFewestMathLanes};
  Operands widened;
  for (const Expression& operand : operands) {
    widened.push_back({type.lanes == 1 ? Format("({})({})", TypeName(wide), operand.text)
                                       : Format("({}).s0101", operand.text),
                       wide, Precedence::kUnary});
  }
  return {Math(function, widened).text + (type.lanes == 1 ? ".s0" : ".s01"), type};
}

Expression Operations::Convert(const Expression& operand, ir::Type type) {
  if (operand.type.kind == Kind::kBool && type.lanes > 1) return Retyped(Prefix("-", operand), type);
  if (!operand.type.IsFloat() || type.IsFloat()) return Cast(operand, type.kind);
  if (device_.dialect.converts_by_tests && type.lanes == 1)
    return helpers_.Apply(type.kind == Kind::kI32 ? Helper::kCpuOneToInt : Helper::kCpuOneToLong, {operand},
                          type);
  if (device_.dialect.converts_by_tests && operand.type.kind == Kind::kF32 && type.kind == Kind::kI32)
    return helpers_.Apply(Helper::kCpuToInt, {operand}, type);
  if (device_.has_ampere_ptx && operand.type == ir::kF32 && type == ir::kI32)
    return helpers_.Apply(Helper::kPtxToInt, {operand}, type);
  return helpers_.Apply(type.kind == Kind::kI32 ? Helper::kToInt : Helper::kToLong, {operand}, type);
}

Expression Operations::Atomic(ir::AtomicOp atomic, const Array& array, Operands operands) {
  operands[0] = {Address(array, operands[0])};
  const ir::Type type = operands.back().type;
  if (array.memory.space == ir::Space::kPrivate || type != IntegerLike(type))
    return helpers_.Update(atomic, array.memory, operands, device_.has_ampere_ptx);
  if (type != ir::TypeOf(array.memory.element)) {
    operands[0].text =
        Format("({} {}*){}", ir::kSpaceNames.at(Index(array.memory.space)), TypeName(type), operands[0].text);
  }
  return Call(Format("{}_{}", IsWide(type) ? "atom" : "atomic", ir::kAtomicNames.at(Index(atomic))), operands,
              type);
}

std::string Operations::Elements(const Array& array, const Expression& index, uint32_t lanes) {
  const std::string type = helpers_.Unaligned(Format("{}{}", ElementName(array.memory.element), lanes));
  return Format("(({} {}*){})->lanes", ir::kSpaceNames.at(Index(array.memory.space)), type,
                Address(array, index));
}

Expression Operations::Offset(const Expression& base, const Expression& offset) const {
  return Infix(device_.dialect.widens_offsets ? Cast("ptrdiff_t", base, base.type) : base, "+", offset);
}

Expression Operations::HugeIndex(const Expression& index) {
  return device_.dialect.widens_in_ptx && !index.constant
             ? helpers_.Apply(Helper::kPtxWiden, {index}, ir::kI64)
             : index;
}

Expression Operations::Load(const Array& array, const Expression& index, ir::Type type) {
  if (MovesInPieces(array, type)) {
    return {Format("{}({})", helpers_.LoadingPieces(array.memory.element, type.lanes), Address(array, index)),
            type};
  }
  const Expression elements{type.lanes == 1 ? Element(array, Signed(index))
                            : device_.dialect.moves_vectors_as_structs
                                ? Elements(array, index, type.lanes)
                                : Format("vload{}(0, {})", type.lanes, Address(array, index)),
                            type};
  return array.memory.element < Primitive::kInt ? Cast(elements, Kind::kI32) : elements;
}

Expression Operations::WideLoad(Op op, const Array& array, const Expression& index, ir::Type type) {
  const std::string address = Address(array, index);
  if (op != Op::kLoadPiece) return helpers_.LoadFragments({address}, op == Op::kLoadTransposedFragments);
  return {Format("*(global const {}*){}", TypeName(type), address), type, Precedence::kUnary};
}

std::string Operations::Store(const Array& array, const Expression& index, const Expression& value) {
  if (MovesInPieces(array, value.type)) {
    return Format("{}({}, {})", helpers_.StoringPieces(array.memory.element, value.type.lanes),
                  Address(array, index), LowBitIfBoolean(value, array.memory.element).text);
  }
  const Expression elements = Cut(value, array.memory.element);
  if (value.type.lanes == 1) return Format("{} = {}", Element(array, index), elements.text);
  if (array.memory.is_streamed) {
    return Format("{}({}, {})", helpers_.Streaming(ElementName(array.memory.element), value.type.lanes),
                  Address(array, index), elements.text);
  }
  if (device_.dialect.moves_vectors_as_structs)
    return Format("{} = {}", Elements(array, index, value.type.lanes), elements.text);
  return Format("vstore{}({}, 0, {})", value.type.lanes, elements.text, Address(array, index));
}

}  // namespace kernlift::emit
