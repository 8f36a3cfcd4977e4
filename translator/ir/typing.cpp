#include "translator/ir/typing.h"

#include <algorithm>

#include "translator/ir/op_table.h"

namespace kernlift::ir {
namespace {

using Types = std::vector<Type>;

bool IsNumber(Type type) { return type.IsInteger() || type.IsFloat(); }
bool AllAre(const Types& types, Type type) { return std::ranges::count(types, type) == std::ssize(types); }

bool FitsConstant(Kind kind, int64_t bits) {
  switch (kind) {
    case Kind::kBool: return bits == 0 || bits == 1;
    case Kind::kI32: return bits == static_cast<int32_t>(bits);
    case Kind::kF32: return bits == static_cast<uint32_t>(bits);
    case Kind::kRef: return bits >= 0 && bits <= INT32_MAX;
    default: return true;
  }
}

bool IsConversion(Op op, Type from, Type to) {
  if (from.lanes != to.lanes) return false;
  if (op == Op::kConvert)
    return from.kind == Kind::kBool ? to.kind == Kind::kI32 : IsNumber(from) && IsNumber(to);
  const auto [low, high] = std::minmax(from.kind, to.kind);
  return (low == Kind::kI32 && high == Kind::kF32) || (low == Kind::kI64 && high == Kind::kF64);
}

bool IsComparable(Op op, Type type) {
  if (op == Op::kBelow) return type.IsInteger();
  return op == Op::kEq || op == Op::kNe || IsNumber(type);
}

bool IsValueWellTyped(const Instruction& instruction, const Types& in, Type out) {
  const Op op = instruction.op;
  const Type mask{Kind::kBool, out.lanes};
  if (IsComparison(op))
    return in[0] == in[1] && out == Type{Kind::kBool, in[0].lanes} && IsComparable(op, in[0]);
  switch (op) {
    case Op::kConstant: return FitsConstant(out.kind, instruction.immediate);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return AllAre(in, out) && (out.IsInteger() || out == mask);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
      return in[0] == out && out.IsInteger() && (in[1] == kI32 || in[1] == Type{Kind::kI32, out.lanes});
    case Op::kNot: return in[0] == out && out == mask;
    case Op::kMath: {
      const MathInfo& info = InfoOf(instruction.As<MathFunction>());
      return std::ssize(in) == info.operands && AllAre(in, out) &&
             (info.on_integers ? out.IsInteger() : out.IsFloat());
    }
    case Op::kSelect: return (in[0] == kBool || in[0] == mask) && in[1] == out && in[2] == out;
    case Op::kConvert:
    case Op::kBitcast: return IsConversion(op, in[0], out);
    case Op::kFromHalf: return in[0] == Type{Kind::kI32, out.lanes} && out.kind == Kind::kF32;
    case Op::kToHalf: return in[0] == Type{Kind::kF32, out.lanes} && out.kind == Kind::kI32;
    case Op::kNarrow:
      return in[0] == out && out.kind == Kind::kI32 && instruction.As<Primitive>() < Primitive::kInt;
    case Op::kSplat: return out.lanes > 1 && in[0] == Type{out.kind};
    case Op::kPack: return out.lanes > 1 && in.size() == out.lanes && AllAre(in, {out.kind});
    case Op::kExtract:
      return in[0].lanes > 1 && out == Type{in[0].kind} && instruction.As<uint64_t>() < in[0].lanes;
    case Op::kAny: return in[0].lanes > 1 && in[0].kind == Kind::kBool && out == kBool;
    case Op::kMultiplyFragments:
      return out == Type{Kind::kF32, 4} && in == Types{{Kind::kI32, 4}, {Kind::kI32, 2}, out};
    case Op::kAllocate: return out == kRef;
    case Op::kSlotIndex: return in[0] == kRef && out == kI32;
    default: return in.empty() ? out == kI32 : AllAre(in, out) && IsNumber(out);
  }
}

bool IsAccessWellTyped(const Memory& memory, const Instruction& instruction, const Types& in,
                       const Types& out) {
  const Type element = memory.holds_refs ? kRef : TypeOf(memory.element);
  switch (instruction.op) {
    case Op::kLoad: return in[0] == kI32 && out[0].kind == element.kind;
    case Op::kStore: return in[0] == kI32 && in[1].kind == element.kind;
    case Op::kLoadPiece: return in[0] == kI32 && memory.space == Space::kGlobal && IsNumber(out[0]);
    case Op::kLoadFragments:
    case Op::kLoadTransposedFragments:
      return in[0] == kI32 && memory.space == Space::kLocal && element == kI32 &&
             out[0] == Type{Kind::kI32, 4};
    case Op::kReserve: return in[0] == kI32 && memory.space != Space::kGlobal;
    case Op::kAtomic: {
      // The operands give the type as which the element's bits are taken.
      const Type type = out[0];
      Types expected{kI32, type};
      if (instruction.atomic == AtomicOp::kCompareExchange) expected.push_back(type);
      const bool is_arithmetic = instruction.atomic == AtomicOp::kAdd ||
                                 instruction.atomic == AtomicOp::kMin || instruction.atomic == AtomicOp::kMax;
      const size_t bytes = SizeOf(memory.element);
      return in == expected && !memory.holds_refs &&
             ((bytes == 4 && (type == kI32 || (is_arithmetic && type == kF32))) ||
              (bytes == 8 && (type == kI64 || (is_arithmetic && type == kF64))));
    }
    default:
      return out[0] == kI32 && (memory.space == Space::kGlobal) == (instruction.op == Op::kBufferLength);
  }
}

Types CheckOperands(const Module& module, SiteId site) {
  Types types{kBool};
  for (const ExceptionArgument& argument : module.sites[site].arguments) {
    for (const TextPiece& piece : argument.pieces) {
      if (piece.type) types.push_back(TypeOf(*piece.type));
    }
  }
  if (module.form == Form::kScheduled) types.insert(types.end(), 3, kI32);
  return types;
}

}  // namespace

std::vector<Type> TypesOf(const Function& function, const std::vector<ValueId>& values) {
  Types types;
  types.reserve(values.size());
  for (const ValueId value : values) types.push_back(function.values[value].type);
  return types;
}

Primitive PrimitiveFor(Type type) {
  switch (type.kind) {
    case Kind::kI64: return Primitive::kLong;
    case Kind::kF32: return Primitive::kFloat;
    case Kind::kF64: return Primitive::kDouble;
    default: return Primitive::kInt;
  }
}

bool IsWellTyped(const Module& module, const Function& function, const Instruction& instruction) {
  const OpInfo& info = InfoOf(instruction.op);
  if (info.last_form == Form::kObjects) return true;
  const Types in = TypesOf(function, instruction.operands);
  const Types out = TypesOf(function, instruction.results);
  switch (ImmediateOf(instruction.op, module.form)) {
    case Immediate::kSymbol: return true;
    case Immediate::kMemory:
      return IsAccessWellTyped(module.memories[instruction.As<MemoryId>()], instruction, in, out);
    case Immediate::kScalar: return out[0] == TypeOf(module.scalars[instruction.As<ScalarId>()].type);
    case Immediate::kSite: return in == CheckOperands(module, instruction.As<SiteId>());
    case Immediate::kFunction: {
      const Function& callee = module.functions[instruction.As<FunctionId>()];
      return in == TypesOf(callee, callee.blocks[kEntryBlock].parameters) && out == callee.results;
    }
    default: return out.empty() || IsValueWellTyped(instruction, in, out[0]);
  }
}

}  // namespace kernlift::ir
