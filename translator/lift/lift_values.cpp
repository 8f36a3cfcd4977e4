// Constants, local variables, the operand stack and arithmetic.
#include <array>

#include "translator/ir/bits.h"
#include "translator/lift/lifter.h"
#include "translator/lift/recipes.h"
#include "translator/types/codes.h"

namespace kernlift::lift {

using classfile::Malformed;
using classfile::Tag;
using ir::Op;
using enum classfile::Opcode;

namespace {

/// The order in which runs of opcodes go through the types.
constexpr std::array<ir::Type, 5> kTypes{ir::kI32, ir::kI64, ir::kF32, ir::kF64, ir::kRef};

}  // namespace

bool Lifter::LiftConstant(const Bytecode& code) {
  if (code.opcode == kAconstNull) {
    Push(out_.Constant(ir::kRef, 0));
  } else if (code.opcode == kSipush) {
    Push(out_.Int(code.operand));
  } else if (code.In(kLconst0, kLconst1)) {
    Push(out_.Constant(ir::kI64, static_cast<int64_t>(code.From(kLconst0))));
  } else if (code.In(kFconst0, kFconst2)) {
    Push(out_.Constant(ir::kF32, ir::BitsOf(static_cast<float>(code.From(kFconst0)))));
  } else if (code.In(kDconst0, kDconst1)) {
    Push(out_.Constant(ir::kF64, ir::BitsOf(static_cast<double>(code.From(kDconst0)))));
  } else if (code.opcode == kLdc) {
    LiftLoadConstant(static_cast<uint32_t>(code.operand));
  } else {
    return code.opcode == kNop;
  }
  return true;
}

void Lifter::LiftLoadConstant(uint32_t index) {
  ir::Type type = ir::kRef;
  switch (pool_.TagAt(index)) {
    case Tag::kInteger: return Push(out_.Constant(ir::kI32, pool_.Bits(index)));
    case Tag::kLong: return Push(out_.Constant(ir::kI64, pool_.Bits(index)));
    case Tag::kFloat: return Push(out_.Constant(ir::kF32, pool_.Bits(index)));
    case Tag::kDouble: return Push(out_.Constant(ir::kF64, pool_.Bits(index)));
    case Tag::kString: return Push(String(pool_.String(index)));
    case Tag::kClass:
      return Push(
          out_.Make(Op::kString, ir::kRef, {}, SymbolOf({"java/lang/Class", pool_.ClassName(index)})));
    case Tag::kMethodHandle:
    case Tag::kMethodType: break;
    default: {
      const classfile::DynamicName constant = pool_.Dynamic(index);
      if (constant.name == "$jacocoData") return state_.stack.push_back({Slot::Kind::kProbes});
      classfile::CheckFieldDescriptor(constant.descriptor);
      type = TypeOfDescriptor(constant.descriptor);
    }
  }
  Push(Unsupported(codes::kUnsupportedConstruct, "the code uses a constant that only the JVM can compute",
                   "Keep the value in a field of the kernel.", type));
}

ir::ValueId Lifter::String(const std::string& text) {
  return out_.Make(Op::kString, ir::kRef, {}, SymbolOf({"java/lang/String", text}));
}

bool Lifter::LiftLocal(const Bytecode& code) {
  const auto index = static_cast<size_t>(code.operand);
  if (code.In(kIload, kAload)) {
    const Slot slot = state_.locals[index];
    if (slot.HasValue() || code.opcode != kAload) {
      Push(Use(slot, kTypes.at(code.From(kIload))));
    } else {
      state_.stack.push_back(slot);
    }
    return true;
  }
  Slot stored{Slot::Kind::kValue};
  if (code.opcode == kIinc) {
    stored.value = out_.Binary(Op::kAdd, Use(state_.locals[index], ir::kI32), out_.Int(code.extra));
  } else if (code.In(kIstore, kAstore)) {
    stored = PopSlot();
    if (stored.HasValue()) stored = {Slot::Kind::kValue, Use(stored, kTypes.at(code.From(kIstore)))};
  } else {
    return false;
  }
  if (stored.HasValue()) Name(stored.value, index, flow_.code()[position_ + 1].offset);
  state_.locals[index] = stored;
  return true;
}

std::vector<Slot> Lifter::PopWords(size_t count) {
  std::vector<Slot> slots;
  while (count > 0) {
    const Slot slot = PopSlot();
    const bool wide =
        slot.HasValue() && (out_.TypeOf(slot.value) == ir::kI64 || out_.TypeOf(slot.value) == ir::kF64);
    if (wide && count == 1) Malformed("an instruction takes half of a long or a double");
    count -= wide ? 2 : 1;
    slots.insert(slots.begin(), slot);
  }
  return slots;
}

bool Lifter::LiftShuffle(const Bytecode& code) {
  const auto push = [&](const std::vector<Slot>& slots) {
    state_.stack.insert(state_.stack.end(), slots.begin(), slots.end());
  };
  if (code.In(kPop, kPop2)) {
    PopWords(1 + code.From(kPop));
  } else if (code.In(kDup, kSwap)) {
    const bool swaps = code.opcode == kSwap;
    std::vector<Slot> top = PopWords(swaps ? 1 : 1 + code.From(kDup) / 3);
    const std::vector<Slot> under = PopWords(swaps ? 1 : code.From(kDup) % 3);
    for (Slot& slot : top) {
      if (!swaps && slot.kind == Slot::Kind::kBuilder) slot = {Slot::Kind::kValue, Use(slot, ir::kRef)};
    }
    push(top);
    push(under);
    if (!swaps) push(top);
  } else {
    return false;
  }
  return true;
}

bool Lifter::LiftArithmetic(const Bytecode& code) {
  if (code.In(kIadd, kDrem)) {
    const Op op = std::array{Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem}.at(code.From(kIadd) / 4);
    const ir::Type type = kTypes.at(code.From(kIadd) % 4);
    const ValueId right = Pop(type);
    const ValueId left = Pop(type);
    if (type.IsInteger() && (op == Op::kDiv || op == Op::kRem)) {
      Check(out_.Compare(Op::kNe, right, out_.Constant(type, 0)),
            Throwing("ArithmeticException", "/ by zero"));
    }
    Push(out_.Binary(op, left, right));
  } else if (code.In(kIneg, kDneg)) {
    const ir::Type type = kTypes.at(code.From(kIneg));
    Push(out_.Make(Op::kNeg, type, {Pop(type)}));
  } else if (code.In(kIshl, kLxor)) {
    const Op op =
        std::array{Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor}.at(code.From(kIshl) / 2);
    const ir::Type type = kTypes.at(code.From(kIshl) % 2);
    const ValueId right = Pop(code.opcode <= kLushr ? ir::kI32 : type);
    Push(out_.Binary(op, Pop(type), right));
  } else if (code.In(kLcmp, kDcmpg)) {
    LiftComparison(code);
  } else {
    return false;
  }
  return true;
}

void Lifter::LiftComparison(const Bytecode& code) {
  const ir::Type type = kTypes.at((code.From(kLcmp) + 3) / 2);
  const ValueId right = Pop(type);
  const ValueId left = Pop(type);
  const int unordered = code.opcode == kFcmpl || code.opcode == kDcmpl ? -1 : 1;
  const ValueId opposite =
      unordered > 0 ? out_.Compare(Op::kLt, left, right) : out_.Compare(Op::kLt, right, left);
  const ValueId equal = out_.Compare(Op::kEq, left, right);
  const ValueId zero = out_.Int(0);
  const ValueId rest = out_.Select(equal, zero, out_.Int(unordered));
  Push(out_.Select(opposite, out_.Int(-unordered), rest));
}

bool Lifter::LiftConversion(const Bytecode& code) {
  if (code.In(kI2l, kD2f)) {
    // Each type converts to the three others, in order.
    const size_t from = code.From(kI2l) / 3;
    const size_t other = code.From(kI2l) % 3;
    Push(out_.Make(Op::kConvert, kTypes.at(other < from ? other : other + 1), {Pop(kTypes.at(from))}));
  } else if (code.In(kI2b, kI2s)) {
    Push(out_.Make(Op::kNarrow, ir::kI32, {Pop(ir::kI32)},
                   PrimitiveOf(std::string_view("BCS").at(code.From(kI2b)))));
  } else {
    return false;
  }
  return true;
}

}  // namespace kernlift::lift
