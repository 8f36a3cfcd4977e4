#include "translator/schedule/codegen/opaque_math.h"

#include <algorithm>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/walk.h"
#include "translator/schedule/base/words.h"

namespace kernlift::schedule {
namespace {

bool IsApproximate(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::kMath && instruction.As<ir::MathFunction>() >= ir::MathFunction::kRsqrt;
}

/// The values that no compiler can know. One that arrives at a block from anywhere as known may be known.
IdVector<ir::ValueId, bool> FindUnknowable(const ir::Module& module, const ir::Function& function) {
  IdVector<ir::ValueId, bool> unknowable(function.values.size(), true);
  const auto is_unknowable = [&](ir::ValueId value) -> bool { return unknowable[value]; };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    const auto learn = [&](ir::ValueId value) {
      has_changed |= unknowable[value];
      unknowable[value] = false;
    };
    for (const ir::Block& block : function.blocks) {
      for (const ir::Instruction& each : block.instructions) {
        const bool is_known =
            each.op == ir::Op::kLoad ? module.memories[each.As<ir::MemoryId>()].space == ir::Space::kPrivate
            : each.op == ir::Op::kScalar ? function.values[each.result()].type.IsInteger()
            : each.op == ir::Op::kSelect
                ? !is_unknowable(each.operands[1]) && !is_unknowable(each.operands[2])
                : each.op == ir::Op::kConstant ||
                      (!each.operands.empty() && std::ranges::none_of(each.operands, is_unknowable));
        if (is_known && !each.results.empty()) learn(each.results[0]);
      }
      for (const auto& [target, arguments] : block.terminator.edges) {
        for (size_t i = 0; i < arguments.size(); ++i) {
          if (!unknowable[arguments[i]]) learn(function.blocks[target].parameters[i]);
        }
      }
    }
  }
  return unknowable;
}

}  // namespace

// Only a kernel that is one function has variants that differ in more than their checks.
std::set<ir::LocationId> FindFoldableMath(const ir::Module& module) {
  const ir::Function& kernel = module.functions[ir::kKernelFunction];
  std::vector<const ir::Instruction*> calls;
  std::set<ir::ValueId> literals;
  ir::ForEachInstruction(kernel, [&](const ir::Instruction& each) {
    if (IsApproximate(each)) calls.push_back(&each);
    if (each.op == ir::Op::kConstant) literals.insert(each.result());
  });
  if (calls.empty()) return {};
  const IdVector<ir::ValueId, bool> unknowable = FindUnknowable(module, kernel);
  std::set<ir::LocationId> places;
  for (const ir::Instruction* call : calls) {
    if (std::ranges::none_of(call->operands, [&](ir::ValueId value) -> bool { return unknowable[value]; }) &&
        !std::ranges::all_of(call->operands, [&](ir::ValueId value) { return literals.contains(value); })) {
      places.insert(call->location);
    }
  }
  return places;
}

void MakeMathOpaque(const std::set<ir::LocationId>& places, ir::Module& module) {
  if (places.empty()) return;
  for (ir::Function& function : module.functions) {
    ir::Builder code(function);
    for (const ir::BlockId block : function.blocks.ids()) {
      code.MoveTo(block);
      for (ir::Instruction& each : std::exchange(function.blocks[block].instructions, {})) {
        if (IsApproximate(each) && places.contains(each.location)) {
          // Subtracting +0 changes no number, not even -0.
          const ir::Type type = function.values[each.operands[0]].type;
          const ir::ValueId word = code.Make(ir::Op::kWord, ir::kI32, {}, word::kZero);
          ir::ValueId zero = code.Make(ir::Op::kConvert, {type.kind}, {word});
          if (type.lanes > 1) zero = code.Make(ir::Op::kSplat, type, {zero});
          each.operands[0] = code.Make(ir::Op::kSub, type, {each.operands[0], zero});
        }
        function.blocks[block].instructions.push_back(std::move(each));
      }
    }
  }
}

}  // namespace kernlift::schedule
