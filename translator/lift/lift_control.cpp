// Branches, switches, returns, calls and the paths that exceptions take.
#include <algorithm>
#include <array>

#include "translator/lift/lifter.h"
#include "translator/lift/recipes.h"

namespace kernlift::lift {

using classfile::Malformed;
using ir::Op;
using enum classfile::Opcode;

void Lifter::LiftControl(const Bytecode& code) {
  if (code.In(kIfeq, kIfAcmpne) || code.In(kIfnull, kIfnonnull)) {
    LiftCondition(code);
  } else if (code.opcode == kGoto) {
    JumpTo(code.targets[0], std::move(state_));
  } else if (code.In(kJsr, kRet)) {
    LiftSubroutine(code);
  } else if (code.opcode == kLookupswitch) {
    LiftSwitch(code, Pop(ir::kI32), 0, code.keys.size());
  } else if (code.opcode == kAthrow) {
    const ValueId exception = Pop(ir::kRef);
    CheckNotNull(exception, "Cannot throw exception");
    Throw(exception);
  } else if (state_.self != kNo<ValueId>) {
    out_.End(ir::Exit::kReturn, {state_.self});
  } else {
    KL_INVARIANT(code.In(kIreturn, kReturn));
    if (function_.results.empty() != (code.opcode == kReturn)) Malformed("a method returns the wrong type");
    out_.End(ir::Exit::kReturn, function_.results.empty() ? Values{} : Values{Pop(function_.results[0])});
  }
}

void Lifter::LiftCondition(const Bytecode& code) {
  ValueId condition{};
  bool negated = false;
  if (code.In(kIfeq, kIfIcmple)) {
    struct Test {
      Op op;
      bool swapped;
    };
    // The condition for falling through, which is the one that the source has: for eq, ne, lt, ge, gt and le.
    constexpr std::array<Test, 6> kTests{{{Op::kNe, false},
                                          {Op::kEq, false},
                                          {Op::kLe, true},
                                          {Op::kLt, false},
                                          {Op::kLe, false},
                                          {Op::kLt, true}}};
    const Test test = kTests.at(code.From(kIfeq) % kTests.size());
    const ValueId right = code.opcode <= kIfle ? out_.Int(0) : Pop(ir::kI32);
    const ValueId left = Pop(ir::kI32);
    condition = test.swapped ? out_.Compare(test.op, right, left) : out_.Compare(test.op, left, right);
  } else if (code.In(kIfAcmpeq, kIfAcmpne)) {
    condition = out_.Make(Op::kSame, ir::kBool, PopArguments({"L", "L"}));
    negated = code.opcode == kIfAcmpeq;
  } else {
    condition = IsNull(Pop(ir::kRef));
    negated = code.opcode == kIfnull;
  }
  ir::Edge jumps = EdgeTo(code.targets[0], state_);
  ir::Edge falls = EdgeTo(position_ + 1, state_);
  if (negated) std::swap(jumps, falls);
  out_.Branch(condition, std::move(falls), std::move(jumps));
}

// A binary search over the keys from `first` up to `last`, which keeps the nesting of the generated code
// shallow.
void Lifter::LiftSwitch(const Bytecode& code, ValueId key, size_t first, size_t last) {
  constexpr size_t kLongestChain = 3;
  if (last - first > kLongestChain) {
    const size_t middle = first + (last - first) / 2;
    const ir::BlockId low = out_.AddBlock();
    const ir::BlockId high = out_.AddBlock();
    out_.Branch(out_.Compare(Op::kLt, key, out_.Int(code.keys[middle])), {low}, {high});
    out_.MoveTo(low);
    LiftSwitch(code, key, first, middle);
    out_.MoveTo(high);
    LiftSwitch(code, key, middle, last);
    return;
  }
  for (size_t i = first; i < last; ++i) {
    const ir::BlockId next = out_.AddBlock();
    const ValueId matches = out_.Compare(Op::kEq, key, out_.Int(code.keys[i]));
    out_.Branch(matches, EdgeTo(code.targets[i], state_), {next});
    out_.MoveTo(next);
  }
  JumpTo(code.targets.back(), state_);
}

// Old compilers call `finally` blocks as subroutines. Each call gets its own copy.
void Lifter::LiftSubroutine(const Bytecode& code) {
  const bool calls = code.opcode == kJsr;
  const Slot address = calls ? Slot{.kind = Slot::Kind::kReturnAddress, .position = position_ + 1}
                             : state_.locals[static_cast<size_t>(code.operand)];
  if (address.kind != Slot::Kind::kReturnAddress || address.position >= flow_.code().size()) {
    Malformed("a subroutine has nowhere to return to");
  }
  std::vector<uint32_t>& active = state_.subroutines;
  active.erase(std::ranges::find(active, address.position), active.end());
  if (calls) {
    active.push_back(address.position);
    state_.stack.push_back(address);
  }
  JumpTo(calls ? code.targets[0] : address.position, std::move(state_));
}

bool Lifter::Catches(const std::string& class_name) const {
  return std::ranges::any_of(flow_.CatchesAt(position_), [&](const Flow::Catch* handler) {
    return handler->type.empty() || classes_.IsSubtype(class_name, handler->type);
  });
}

void Lifter::Check(ValueId holds, const ExceptionRecipe& recipe, const Values& values) {
  const ir::SiteId site = tables_.Intern(recipe);
  if (!Catches(recipe.class_name)) {
    Values operands{holds};
    operands.insert(operands.end(), values.begin(), values.end());
    out_.Do(Op::kCheck, std::move(operands), site);
    return;
  }
  const ir::BlockId passed = out_.AddBlock();
  const ir::BlockId failed = out_.AddBlock();
  out_.Branch(holds, {passed}, {failed});
  out_.MoveTo(failed);
  Throw(out_.Make(Op::kException, ir::kRef, values, site));
  out_.MoveTo(passed);
}

void Lifter::CheckNotNull(ValueId object, const std::string& message) {
  Check(out_.Not(IsNull(object)), Throwing("NullPointerException", message));
}

void Lifter::Throw(ValueId exception) {
  for (const Flow::Catch* handler : flow_.CatchesAt(position_)) {
    State caught = state_;
    caught.stack = {{Slot::Kind::kValue, exception}};
    ir::Edge edge = EdgeTo(handler->target, std::move(caught));
    if (handler->type.empty()) {
      out_.Jump(edge.target, std::move(edge.arguments));
      return;
    }
    const ir::BlockId next = out_.AddBlock();
    out_.Branch(InstanceOf(exception, handler->type), std::move(edge), {next});
    out_.MoveTo(next);
  }
  out_.End(ir::Exit::kThrow, {exception});
}

void Lifter::ThrowIfAny(ValueId thrown) {
  const ir::BlockId returned = out_.AddBlock();
  const ir::BlockId threw = out_.AddBlock();
  out_.Branch(IsNull(thrown), {returned}, {threw});
  out_.MoveTo(threw);
  Throw(thrown);
  out_.MoveTo(returned);
}

Lifter::Values Lifter::Call(Op op, const classfile::MemberName& method, Values arguments) {
  const std::string result =
      method.name == "<init>" ? "L" : classfile::ParseSignature(method.descriptor).result;
  const bool in_try = !flow_.CatchesAt(position_).empty();
  std::vector<ir::Type> types;
  if (result != "V") types.push_back(TypeOfDescriptor(result));
  if (in_try) types.push_back(ir::kRef);
  Values results = out_.Append(op, types, std::move(arguments), static_cast<int64_t>(SymbolOf(method)));
  if (in_try) {
    ThrowIfAny(results.back());
    results.pop_back();
  }
  return results;
}

}  // namespace kernlift::lift
