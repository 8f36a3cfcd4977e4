#pragma once

#include <cstdint>
#include <vector>

#include "translator/classfile/class_file.h"

namespace kernlift::classfile {

/// The JVM's opcodes. Where a run of them differs only in type or condition, its first and last are named.
enum class Opcode : uint8_t {
  kNop = 0,
  kAconstNull,
  kIconstM1,
  kIconst5 = 8,
  kLconst0,
  kLconst1,
  kFconst0,
  kFconst2 = 13,
  kDconst0,
  kDconst1,
  kBipush,
  kSipush,
  kLdc,
  kLdcW,
  kLdc2W,
  kIload,
  kAload = 25,
  kIload0,
  kAload3 = 45,
  kIaload,
  kSaload = 53,
  kIstore,
  kAstore = 58,
  kIstore0,
  kAstore3 = 78,
  kIastore,
  kSastore = 86,
  kPop,
  kPop2,
  kDup,
  kDup2X2 = 94,
  kSwap,
  kIadd,
  kDrem = 115,
  kIneg,
  kDneg = 119,
  kIshl,
  kLushr = 125,
  kIand,
  kLxor = 131,
  kIinc,
  kI2l,
  kD2f = 144,
  kI2b,
  kI2s = 147,
  kLcmp,
  kFcmpl,
  kFcmpg,
  kDcmpl,
  kDcmpg,
  kIfeq,
  kIfle = 158,
  kIfIcmpeq,
  kIfIcmple = 164,
  kIfAcmpeq,
  kIfAcmpne,
  kGoto,
  kJsr,
  kRet,
  kTableswitch,
  kLookupswitch,
  kIreturn,
  kAreturn = 176,
  kReturn,
  kGetstatic,
  kPutstatic,
  kGetfield,
  kPutfield,
  kInvokevirtual,
  kInvokespecial,
  kInvokestatic,
  kInvokeinterface,
  kInvokedynamic,
  kNew,
  kNewarray,
  kAnewarray,
  kArraylength,
  kAthrow,
  kCheckcast,
  kInstanceof,
  kMonitorenter,
  kMonitorexit,
  kWide,
  kMultianewarray,
  kIfnull,
  kIfnonnull,
  kGotoW,
  kJsrW,
};

/// One instruction. Short and wide spellings are gone: `iload_1` is `iload` of 1, `iconst_2` and `bipush` are
/// `sipush`, every `ldc` is `ldc`, and every switch is `lookupswitch`.
struct Bytecode {
  uint32_t offset = 0;
  Opcode opcode = Opcode::kNop;
  int32_t operand = 0;  ///< A local, a constant-pool index, a pushed value or an array type.
  int32_t extra = 0;    ///< The step of `iinc`, or the dimensions of `multianewarray`.
  /// Positions in the method's list. A switch has one for each of its sorted keys, then its default.
  std::vector<uint32_t> targets;
  std::vector<int32_t> keys;

  bool In(Opcode first, Opcode last) const { return opcode >= first && opcode <= last; }
  /// Its place in the run of opcodes that starts at `first`.
  size_t From(Opcode first) const { return static_cast<size_t>(opcode) - static_cast<size_t>(first); }
  bool FallsThrough() const { return !In(Opcode::kGoto, Opcode::kReturn) && opcode != Opcode::kAthrow; }
};

/// Refuses unknown opcodes, jumps into the middle of an instruction and code that runs off its end.
std::vector<Bytecode> Decode(const Body& body);

/// The classes that a method's instructions and handlers name, some of them more than once.
std::vector<std::string> ClassesNamedIn(const Body& body, const ClassFile& owner);

/// The position of the instruction that starts at `offset`; refuses an offset where none does.
uint32_t PositionAt(const std::vector<Bytecode>& code, uint32_t offset);

}  // namespace kernlift::classfile
