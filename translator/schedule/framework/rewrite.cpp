#include "translator/schedule/framework/rewrite.h"

#include <algorithm>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/codegen/items.h"
#include "translator/schedule/codegen/opaque_math.h"
#include "translator/schedule/codegen/tidy.h"
#include "translator/schedule/codegen/versioning.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

// One work item for each of the user's: a new entry finds the axes and goes on to the old one.
void RunOneItemEach(const Mapping& mapping, ir::Function& kernel) {
  const ir::BlockId body = kernel.blocks.Add(std::exchange(kernel.blocks[ir::kEntryBlock], {}));
  Writer code(kernel);
  const Values axes = DeviceAxes(code, mapping);
  if (!mapping.is_padded) return code.Jump(body, axes);
  const ir::BlockId outside = code.AddBlock();
  code.Branch(IsInside(code, mapping, axes), {body, axes}, {outside});
  code.MoveTo(outside);
  code.End(ir::Exit::kReturn);
}

// OpenCL adds a global offset to the ids of work items, but not to those of groups.
void OffsetGroupIds(ir::Function& function) {
  ir::Builder code(function);
  for (const ir::BlockId block : function.blocks.ids()) {
    code.MoveTo(block);
    for (ir::Instruction& instruction : std::exchange(function.blocks[block].instructions, {})) {
      if (instruction.op == Op::kDeviceGroupId) {
        const auto dimension = instruction.As<size_t>();
        instruction.operands = {code.Make(Op::kDeviceGroupId, ir::kI32, {}, dimension),
                                code.Make(Op::kWord, ir::kI32, {}, word::FirstGroup(dimension))};
        instruction.op = Op::kAdd;
        instruction.immediate = ir::kNoWrap;
      }
      function.blocks[block].instructions.push_back(std::move(instruction));
    }
  }
}

}  // namespace

Rewrite::Rewrite(ir::Module source)
    : module(std::move(source)),
      given_scalars_(module.scalars.size()),
      foldable_math_(FindFoldableMath(module)) {}

void Rewrite::BindAddedSizes() {
  const size_t first =
      word::Length(std::ranges::count(module.memories, ir::Space::kGlobal, &ir::Memory::space));
  for (ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](ir::Instruction& instruction) {
      if (instruction.op != Op::kScalar || instruction.As<size_t>() < given_scalars_) return;
      instruction.op = Op::kWord;
      instruction.immediate = static_cast<int64_t>(first + instruction.As<size_t>() - given_scalars_);
    });
  }
  module.scalars.resize(given_scalars_);
}

ir::Function& Rewrite::Item() {
  return item_ ? *item_ : item_.emplace(module.functions[ir::kKernelFunction]);
}

ir::Module& Rewrite::ModuleForEntry() {
  KL_INVARIANT(!has_entry_ && !is_peeled);
  has_entry_ = true;
  if (item_) module.functions[ir::kKernelFunction] = std::move(*item_);
  return module;
}

void Rewrite::RunInLanes(const Coarsening& coarsening) {
  KL_INVARIANT(!has_entry_);
  has_entry_ = true;
  WriteVersions(module, {TakeTidyItem(), mapping, coarsening, is_peeled, blended});
}

ir::Module Rewrite::Finish() && {
  KL_INVARIANT(module.form == ir::Form::kScheduled);
  if (!has_entry_ && is_peeled) RunInLanes({});
  if (!has_entry_) {
    if (item_) module.functions[ir::kKernelFunction] = TakeTidyItem();
    RunOneItemEach(mapping, module.functions[ir::kKernelFunction]);
  }
  for (ir::Function& function : module.functions) OffsetGroupIds(function);
  MakeMathOpaque(foldable_math_, module);
  passes::Simplify(module);
  if (lengths_for_groups && GroupChecks(module, *lengths_for_groups)) passes::Simplify(module);
  return std::move(module);
}

ir::Function Rewrite::TakeTidyItem() {
  ir::Function item = std::move(Item());
  Tidy(module, item);
  HoistInvariants(module, item);
  return item;
}

}  // namespace kernlift::schedule
