// Arrays, fields, casts, construction and calls.
#include <algorithm>

#include "translator/lift/lifter.h"
#include "translator/lift/recipes.h"
#include "translator/support/format.h"

namespace kernlift::lift {

using classfile::Malformed;
using classfile::MemberName;
using ir::Op;
using enum classfile::Opcode;

namespace {

bool IsBuilder(const std::string& name) {
  return name == "java/lang/StringBuilder" || name == "java/lang/StringBuffer";
}

/// Whether the method only joins its one argument to the text.
bool Appends(const MemberName& method) {
  const std::vector<std::string> parameters = classfile::ParseSignature(method.descriptor).parameters;
  return method.name == "append" && parameters.size() == 1 && parameters[0] != "[C";
}

}  // namespace

ir::SymbolId Lifter::SymbolOf(const MemberName& member) {
  return tables_.Intern(ir::Symbol{member.owner, member.name, member.descriptor});
}

ir::ValueId Lifter::InstanceOf(ValueId object, const std::string& class_name) {
  return out_.Make(Op::kInstanceOf, ir::kBool, {object}, SymbolOf({class_name}));
}

bool Lifter::LiftArray(const Bytecode& code) {
  constexpr std::string_view kNewArrayTypes = "????ZCFDBSIJ";
  const auto operand = static_cast<uint32_t>(code.operand);
  std::string made;
  if (code.In(kIaload, kSaload) || code.In(kIastore, kSastore)) {
    LiftElement(code);
    return true;
  }
  if (code.opcode == kArraylength) {
    const ValueId array = Pop(ir::kRef);
    CheckNotNull(array, "Cannot read the array length");
    Push(out_.Make(Op::kLength, ir::kI32, {array}, SymbolOf({})));
    return true;
  }
  if (code.opcode == kNewarray) {
    made = {'[', operand < kNewArrayTypes.size() ? kNewArrayTypes[operand] : '?'};
  } else if (code.opcode == kAnewarray) {
    made = "[" + classfile::DescriptorOfClass(pool_.ClassName(operand));
  } else if (code.opcode == kMultianewarray) {
    made = pool_.ClassName(operand);
  } else {
    return false;
  }
  classfile::CheckFieldDescriptor(made);
  const size_t dimensions = code.opcode == kMultianewarray ? static_cast<size_t>(code.extra) : 1;
  if (dimensions == 0 || made.find_first_not_of('[') < dimensions)
    Malformed("a new array has the wrong dimensions");
  const Values lengths = PopArguments(std::vector<std::string>(dimensions, "I"));
  for (const ValueId length : lengths) {
    Check(out_.Compare(Op::kLe, out_.Int(0), length), Throwing("NegativeArraySizeException", "{}", 1),
          {length});
  }
  Push(NewArray(made, lengths));
  return true;
}

ir::ValueId Lifter::NewArray(const std::string& class_name, const Values& lengths) {
  // The name tells the method's allocations apart.
  const ir::SymbolId symbol =
      SymbolOf({class_name, Format("{}.{}@{}", method_.owner->name, method_.method->name, position_)});
  const ValueId array = out_.Make(Op::kNewArray, ir::kRef, {lengths[0]}, symbol);
  if (lengths.size() == 1) return array;
  const ir::BlockId header = out_.AddBlock();
  const ir::BlockId body = out_.AddBlock();
  const ir::BlockId done = out_.AddBlock();
  const ValueId index = out_.AddParameter(header, ir::kI32);
  out_.Jump(header, {out_.Int(0)});
  out_.MoveTo(header);
  out_.Branch(out_.Compare(Op::kLt, index, lengths[0]), {body}, {done});
  out_.MoveTo(body);
  const ValueId row = NewArray(class_name.substr(1), {lengths.begin() + 1, lengths.end()});
  out_.Do(Op::kPutElement, {array, index, row}, SymbolOf({.descriptor = "L"}));
  out_.Jump(header, {out_.Binary(Op::kAdd, index, out_.Int(1))});
  out_.MoveTo(done);
  return array;
}

void Lifter::LiftElement(const Bytecode& code) {
  const bool stores = code.opcode >= kIastore;
  const std::string element(1, std::string_view("IJFDLBCS").at(code.From(stores ? kIastore : kIaload)));
  const ValueId value = stores ? Pop(TypeOfDescriptor(element)) : kNo<ValueId>;
  const ValueId index = Pop(ir::kI32);
  const Slot slot = PopSlot();
  if (stores && slot.kind == Slot::Kind::kProbes) return;
  const ValueId array = Use(slot, ir::kRef);
  std::string_view kind = element == "L" ? "object" : NameOf(PrimitiveOf(element[0]));
  if (element == "B") kind = "byte/boolean";
  CheckNotNull(array, Format("Cannot {} {} array", stores ? "store to" : "load from", kind));
  const ir::SymbolId symbol = SymbolOf({.descriptor = element});
  const ValueId length = out_.Make(Op::kLength, ir::kI32, {array}, symbol);
  Check(out_.Compare(Op::kBelow, index, length), OutOfBounds(), {index, length});
  if (stores && element == "L" && Catches("java/lang/ArrayStoreException")) {
    // Like a call in a `try`, it gives what it threw.
    ThrowIfAny(out_.Make(Op::kPutElement, ir::kRef, {array, index, value}, symbol));
  } else if (stores) {
    out_.Do(Op::kPutElement, {array, index, value}, symbol);
  } else {
    Push(out_.Make(Op::kGetElement, TypeOfDescriptor(element), {array, index}, symbol));
  }
}

bool Lifter::LiftObject(const Bytecode& code) {
  const auto index = static_cast<uint32_t>(code.operand);
  if (code.In(kGetstatic, kPutfield)) {
    LiftField(code);
  } else if (code.In(kInvokevirtual, kInvokeinterface)) {
    LiftInvoke(code);
  } else if (code.opcode == kInvokedynamic) {
    LiftDynamic(code);
  } else if (code.opcode == kNew) {
    Initialise({pool_.ClassName(index)});
    state_.stack.push_back({.kind = Slot::Kind::kUninitialised, .position = position_});
  } else if (code.opcode == kCheckcast) {
    LiftCast(pool_.ClassName(index));
  } else if (code.opcode == kInstanceof) {
    Push(out_.Make(Op::kConvert, ir::kI32, {InstanceOf(Pop(ir::kRef), pool_.ClassName(index))}));
  } else if (code.In(kMonitorenter, kMonitorexit)) {
    const ValueId object = Pop(ir::kRef);
    if (code.opcode == kMonitorenter) Lock({object});
  } else {
    return false;
  }
  return true;
}

void Lifter::Initialise(const MemberName& used) {
  if (flow_.CatchesAt(position_).empty()) return out_.Do(Op::kInitialise, {}, SymbolOf(used));
  ThrowIfAny(out_.Make(Op::kInitialise, ir::kRef, {}, SymbolOf(used)));
}

void Lifter::LiftCast(const std::string& class_name) {
  const Slot slot = PopSlot();
  state_.stack.push_back(slot);
  if (slot.kind == Slot::Kind::kProbes) return;
  const ValueId object = Use(slot, ir::kRef);
  const ValueId is_null = IsNull(object);
  Check(out_.Binary(Op::kOr, is_null, InstanceOf(object, class_name)), BadCast(class_name));
}

void Lifter::LiftField(const Bytecode& code) {
  const MemberName field = pool_.Member(static_cast<uint32_t>(code.operand));
  classfile::CheckFieldDescriptor(field.descriptor);
  const ir::Type type = TypeOfDescriptor(field.descriptor);
  const ir::SymbolId symbol = SymbolOf(field);
  if (code.opcode == kGetstatic) {
    Initialise(field);
    return Push(out_.Make(Op::kGetStatic, type, {}, symbol));
  }
  if (code.opcode == kPutstatic) return out_.Do(Op::kPutStatic, {Pop(type)}, symbol);

  const bool stores = code.opcode == kPutfield;
  const ValueId value = stores ? Pop(type) : kNo<ValueId>;
  const Slot holder = PopSlot();
  const bool is_self = holder.kind == Slot::Kind::kSelf;
  const ValueId object = is_self ? state_.self : Use(holder, ir::kRef);
  if (!is_self)
    CheckNotNull(object, Format("Cannot {} field \"{}\"", stores ? "assign" : "read", field.name));
  if (!stores) {
    Push(out_.Make(Op::kGetField, type, {object}, symbol));
  } else if (is_self) {
    state_.self = out_.Make(Op::kInitField, ir::kRef, {object, value}, symbol);
  } else {
    out_.Do(Op::kPutField, {object, value}, symbol);
  }
}

void Lifter::LiftInvoke(const Bytecode& code) {
  const MemberName method = pool_.Member(static_cast<uint32_t>(code.operand));
  Values arguments = PopArguments(classfile::ParseSignature(method.descriptor).parameters);
  if (method.name == "$jacocoInit") return state_.stack.push_back({Slot::Kind::kProbes});
  if (code.opcode != kInvokestatic) {
    const Slot receiver = PopSlot();
    if (method.name == "<init>") return LiftConstruction(method, receiver, std::move(arguments));
    if (receiver.kind == Slot::Kind::kBuilder && method.name == "toString") return Push(receiver.value);
    if (receiver.kind == Slot::Kind::kBuilder && Appends(method))
      return LiftAppend(method, receiver.value, arguments[0]);
    arguments.insert(arguments.begin(), Use(receiver, ir::kRef));
    CheckNotNull(arguments[0], Format("Cannot invoke \"{}.{}()\"", BinaryName(method.owner), method.name));
  } else if (method.name == "<init>") {
    Malformed("a constructor is called as a static method");
  }
  if (LiftSuppression(method, arguments)) return;
  const bool is_virtual = code.opcode == kInvokevirtual || code.opcode == kInvokeinterface;
  for (const ValueId result :
       Call(is_virtual ? Op::kInvokeVirtual : Op::kInvoke, method, std::move(arguments))) {
    Push(result);
  }
}

void Lifter::LiftConstruction(const MemberName& constructor, const Slot& receiver, Values arguments) {
  if (receiver.kind == Slot::Kind::kSelf) {
    arguments.insert(arguments.begin(), state_.self);
    state_.self = Call(Op::kInvoke, constructor, std::move(arguments))[0];
    return;
  }
  if (receiver.kind != Slot::Kind::kUninitialised) Malformed("a constructor is called on a finished object");
  Slot made{Slot::Kind::kValue};
  if (IsBuilder(constructor.owner)) {
    const bool has_text = !arguments.empty() && out_.TypeOf(arguments[0]) == ir::kRef;
    made = {Slot::Kind::kBuilder, has_text ? arguments[0] : String("")};
  } else {
    arguments.insert(arguments.begin(), out_.Make(Op::kNew, ir::kRef, {}, SymbolOf({constructor.owner})));
    made.value = Call(Op::kInvoke, constructor, std::move(arguments))[0];
  }
  std::ranges::replace(state_.stack, receiver, made);
  std::ranges::replace(state_.locals, receiver, made);
}

void Lifter::LiftAppend(const MemberName& method, ValueId text, ValueId part) {
  const std::string parts = "(Ljava/lang/String;" + method.descriptor.substr(1);
  state_.stack.push_back({Slot::Kind::kBuilder,
                          out_.Make(Op::kConcat, ir::kRef, {text, part}, SymbolOf({.descriptor = parts}))});
}

}  // namespace kernlift::lift
