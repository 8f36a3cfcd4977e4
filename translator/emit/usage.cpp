#include "translator/emit/usage.h"

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {

using ir::Op;

Usage::Usage(const ir::Module& module)
    : callees_first(ir::CalleesFirst(module)), functions(module.functions.size()) {
  for (const ir::FunctionId id : callees_first) {
    const ir::Function& function = module.functions[id];
    for (const ir::Block& block : function.blocks) {
      ir::ForEachDefinition(block, [&](ir::ValueId value) {
        has_doubles |= function.values[value].type.kind == ir::Kind::kF64;
      });
    }
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      Note(id, instruction);
      if (instruction.op != Op::kAtomic || function.values[instruction.result()].type != ir::kI64) return;
      if (module.memories[instruction.As<ir::MemoryId>()].space == ir::Space::kPrivate) return;
      has_long_atomics = true;
      has_extended_long_atomics |= instruction.atomic >= ir::AtomicOp::kMin;
    });
  }
}

bool Usage::MayFault(const ir::Instruction& instruction) const {
  return instruction.op == Op::kCheck ||
         (instruction.op == Op::kCall && functions[instruction.As<ir::FunctionId>()].may_fault);
}

void Usage::Note(ir::FunctionId function, const ir::Instruction& instruction) {
  const Op op = instruction.op;
  OfFunction& own = functions[function];
  ++own.inlined_size;
  own.may_fault |= MayFault(instruction);
  synchronises |= op == Op::kBarrier || op == Op::kAtomic;
  KL_INVARIANT(op != Op::kBarrier || function == ir::kKernelFunction);
  if (ReadsInput(op)) {
    Note(function, Input{op, instruction.immediate});
  } else if (op == Op::kCheck) {
    Note(function, kFaultRecord);
  } else if (ir::IsAccess(op)) {
    OfInput& memory = Note(function, Input::Of(instruction.As<ir::MemoryId>()));
    memory.is_written |= op != Op::kLoad;
    memory.is_atomic |= op == Op::kAtomic;
  } else if (op == Op::kCall) {
    OfFunction& callee = functions[instruction.As<ir::FunctionId>()];
    ++callee.calls;
    own.needs_context |= callee.needs_context;
    own.inlined_size += callee.inlined_size;
  }
}

Usage::OfInput& Usage::Note(ir::FunctionId function, Input input) {
  OfInput& use = inputs[input];
  if (function != ir::kKernelFunction) use.is_shared = functions[function].needs_context = true;
  return use;
}

bool ReadsInput(Op op) {
  return op == Op::kScalar || op == Op::kPassId || op == Op::kWord || op == Op::kDeviceId ||
         op == Op::kDeviceLocalId || op == Op::kDeviceGroupId;
}

}  // namespace kernlift::emit
