#include "translator/emit/usage.h"

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {

using ir::Op;

namespace {

/// A driver inlines every call that it may. In a large kernel the copies take minutes to build, overflow a
/// GPU's instruction cache, and keep apart work items that could have run one function together.
constexpr double kLargestCopiedFunction = 150;
/// In a large kernel, a smaller function is called too if its copies would come to this much, unless it is no
/// larger than a call.
constexpr double kMostCopiedCode = 300;
constexpr double kLargeKernel = 4000;
constexpr double kCheapestCall = 40;
/// A schedule calls an item from a few places at most, and its context should stay in registers.
constexpr double kLargestCopiedItem = 2000;

/// About how many of a device's instructions it becomes.
double CodeSizeOf(const ir::Instruction& instruction) {
  constexpr double kLibraryFunction = 60;
  constexpr double kDivision = 10;
  if (instruction.op == Op::kMath && ir::IsTranscendental(instruction.As<ir::MathFunction>()))
    return kLibraryFunction;
  if (instruction.op == Op::kDiv || instruction.op == Op::kRem) return kDivision;
  return instruction.op == Op::kConstant ? 0 : 1;
}

}  // namespace

bool IsOrdered(const ir::Instruction& instruction, const ir::Module& module) {
  return ir::IsAccess(instruction.op) &&
         module.memories[instruction.As<ir::MemoryId>()].hand_over >= ir::HandOver::kOrdered;
}

Usage::Usage(const ir::Module& module, std::optional<ir::FunctionId> region)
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
      synchronises |= IsOrdered(instruction, module);
      if (instruction.op != Op::kAtomic) return;
      const ir::Memory& memory = module.memories[instruction.As<ir::MemoryId>()];
      if (SizeOf(memory.element) != sizeof(int64_t) || memory.space == ir::Space::kPrivate) return;
      has_long_atomics = true;
      has_extended_long_atomics |=
          instruction.atomic >= ir::AtomicOp::kMin && function.values[instruction.result()].type == ir::kI64;
    });
    OfFunction& own = functions[id];
    own.is_out_of_line = id == region;
    own.is_users = id != ir::kKernelFunction && id != region && !function.is_item &&
                   function.inlining != ir::Inlining::kRequired;
    outlives_faults |= function.is_item || id == region;
  }
  ChooseOutOfLine(module);
}

void Usage::ChooseOutOfLine(const ir::Module& module) {
  double total = 0;
  for (const ir::FunctionId id : callees_first)
    ir::ForEachInstruction(module.functions[id],
                           [&](const ir::Instruction& each) { total += CodeSizeOf(each); });
  IdVector<ir::FunctionId, double> sizes(functions.size());
  for (const ir::FunctionId id : callees_first) {
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& each) {
      const bool is_inlined = each.op == Op::kCall && !functions[each.As<ir::FunctionId>()].is_out_of_line;
      sizes[id] += is_inlined ? sizes[each.As<ir::FunctionId>()] : CodeSizeOf(each);
    });
    OfFunction& own = functions[id];
    own.is_out_of_line |=
        own.calls > 1 && sizes[id] > (own.is_users ? kLargestCopiedFunction : kLargestCopiedItem);
    own.is_out_of_line |= total > kLargeKernel && own.is_users && sizes[id] > kCheapestCall &&
                          sizes[id] * (own.calls - 1) > kMostCopiedCode;
    own.is_out_of_line &= module.functions[id].inlining != ir::Inlining::kRequired;
    calls_out_of_line |= own.is_users && own.is_out_of_line;
  }
}

bool Usage::MayFault(const ir::Instruction& instruction) const {
  return instruction.op == Op::kCheck ||
         (instruction.op == Op::kCall && functions[instruction.As<ir::FunctionId>()].may_fault);
}

void Usage::Note(ir::FunctionId function, const ir::Instruction& instruction) {
  const Op op = instruction.op;
  OfFunction& own = functions[function];
  own.may_fault |= MayFault(instruction);
  outlives_faults |= op == Op::kBarrier;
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
  } else if (ir::IsWideLoad(op)) {
    Note(function, Input::Of(instruction.As<ir::MemoryId>()));
  } else if (op == Op::kCall) {
    OfFunction& callee = functions[instruction.As<ir::FunctionId>()];
    ++callee.calls;
    own.needs_context |= callee.needs_context;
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
