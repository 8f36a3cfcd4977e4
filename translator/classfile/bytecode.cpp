#include "translator/classfile/bytecode.h"

#include <algorithm>

#include "translator/support/format.h"

namespace kernlift::classfile {
namespace {

using enum Opcode;

void AddTarget(Bytecode& code, int32_t distance) {
  code.targets.push_back(code.offset + static_cast<uint32_t>(distance));
}

void ReadSwitch(Reader& reader, Bytecode& code) {
  reader.Take((4 - reader.position() % 4) % 4);
  const int32_t otherwise = reader.S4();
  if (code.opcode == kTableswitch) {
    const int64_t low = reader.S4();
    const int64_t high = reader.S4();
    for (int64_t key = low; key <= high; ++key) {
      code.keys.push_back(static_cast<int32_t>(key));
      AddTarget(code, reader.S4());
    }
  } else {
    for (int32_t n = reader.S4(); n > 0; --n) {
      code.keys.push_back(reader.S4());
      AddTarget(code, reader.S4());
    }
    if (!std::ranges::is_sorted(code.keys)) Malformed("the keys of a switch are out of order");
  }
  AddTarget(code, otherwise);
  code.opcode = kLookupswitch;
}

bool NamesLocal(const Bytecode& code) {
  return code.In(kIload, kAload) || code.In(kIstore, kAstore) || code.opcode == kIinc || code.opcode == kRet;
}

/// Gives `iload_1` and its kind their general spelling.
void Generalise(Bytecode& code, Opcode first_short, Opcode first_general) {
  const size_t place = code.From(first_short);
  code.operand = static_cast<int32_t>(place % 4);
  code.opcode = static_cast<Opcode>(static_cast<size_t>(first_general) + place / 4);
}

void ReadOperands(Reader& reader, Bytecode& code) {
  switch (code.opcode) {
    case kBipush: code = {code.offset, kSipush, reader.S1()}; break;
    case kSipush: code.operand = reader.S2(); break;
    case kLdc:
    case kNewarray: code.operand = reader.U1(); break;
    case kLdcW:
    case kLdc2W: code = {code.offset, kLdc, reader.U2()}; break;
    case kTableswitch:
    case kLookupswitch: ReadSwitch(reader, code); break;
    case kInvokeinterface:
    case kInvokedynamic:
      code.operand = reader.U2();
      reader.U2();
      break;
    case kNew:
    case kAnewarray:
    case kCheckcast:
    case kInstanceof: code.operand = reader.U2(); break;
    case kMultianewarray: code = {code.offset, code.opcode, reader.U2(), reader.U1()}; break;
    case kGotoW:
    case kJsrW:
      code.opcode = code.opcode == kGotoW ? kGoto : kJsr;
      AddTarget(code, reader.S4());
      break;
    default:
      if (code.opcode > kJsrW)
        Malformed(Format("it has the unknown opcode {}", static_cast<int>(code.opcode)));
  }
}

Bytecode ReadInstruction(Reader& reader) {
  Bytecode code{static_cast<uint32_t>(reader.position()), static_cast<Opcode>(reader.U1())};
  const bool wide = code.opcode == kWide;
  if (wide) code.opcode = static_cast<Opcode>(reader.U1());
  if (NamesLocal(code)) {
    code.operand = wide ? reader.U2() : reader.U1();
    if (code.opcode == kIinc) code.extra = wide ? reader.S2() : reader.S1();
  } else if (wide) {
    Malformed("it widens an instruction that has no wide form");
  } else if (code.In(kIconstM1, kIconst5)) {
    code = {code.offset, kSipush, static_cast<int32_t>(code.From(kIconstM1)) - 1};
  } else if (code.In(kIload0, kAload3)) {
    Generalise(code, kIload0, kIload);
  } else if (code.In(kIstore0, kAstore3)) {
    Generalise(code, kIstore0, kIstore);
  } else if (code.In(kIfeq, kJsr) || code.In(kIfnull, kIfnonnull)) {
    AddTarget(code, reader.S2());
  } else if (code.In(kGetstatic, kInvokestatic)) {
    code.operand = reader.U2();
  } else {
    ReadOperands(reader, code);
  }
  return code;
}

}  // namespace

std::vector<Bytecode> Decode(const Body& body) {
  std::vector<Bytecode> code;
  for (Reader reader(body.bytes); reader.remaining() > 0;) code.push_back(ReadInstruction(reader));
  if (code.empty() || code.back().FallsThrough()) Malformed("a method runs off the end of its code");
  for (Bytecode& instruction : code) {
    for (uint32_t& target : instruction.targets) target = PositionAt(code, target);
    if (NamesLocal(instruction) && instruction.operand >= body.max_locals) {
      Malformed("a method uses a local variable that it does not declare");
    }
  }
  return code;
}

std::vector<std::string> ClassesNamedIn(const Body& body, const ClassFile& owner) {
  std::vector<std::string> names;
  const auto add = [&](uint32_t index) {
    const Tag tag = owner.pool.TagAt(index);
    if (tag == Tag::kClass) names.push_back(owner.pool.ClassName(index));
    if (tag >= Tag::kField && tag <= Tag::kInterfaceMethod) names.push_back(owner.pool.Member(index).owner);
    if (tag == Tag::kMethodHandle) names.push_back(owner.pool.Handle(index).member.owner);
  };
  for (const Bytecode& code : Decode(body)) {
    const auto index = static_cast<uint32_t>(code.operand);
    if (code.opcode == Opcode::kInvokedynamic) {
      const size_t bootstrap = owner.pool.Dynamic(index).bootstrap;
      if (bootstrap < owner.bootstraps.size())
        std::ranges::for_each(owner.bootstraps[bootstrap].arguments, add);
    } else if (code.In(Opcode::kGetstatic, Opcode::kNew) ||
               code.In(Opcode::kCheckcast, Opcode::kInstanceof) || code.opcode == Opcode::kLdc ||
               code.opcode == Opcode::kAnewarray || code.opcode == Opcode::kMultianewarray) {
      add(index);
    }
  }
  for (const Handler& handler : body.handlers) names.push_back(handler.catch_type);
  return names;
}

uint32_t PositionAt(const std::vector<Bytecode>& code, uint32_t offset) {
  const auto found = std::ranges::lower_bound(code, offset, {}, &Bytecode::offset);
  if (found == code.end() || found->offset != offset) Malformed("a jump leads to no instruction");
  return static_cast<uint32_t>(found - code.begin());
}

}  // namespace kernlift::classfile
