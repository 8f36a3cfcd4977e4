#include "translator/schedule/apply.h"

#include <algorithm>
#include <utility>

#include "translator/passes/convert_branches.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/block_writer.h"
#include "translator/schedule/items.h"
#include "translator/schedule/meetings.h"
#include "translator/schedule/members.h"
#include "translator/schedule/no_wrap.h"
#include "translator/schedule/opaque_math.h"
#include "translator/schedule/specialise.h"
#include "translator/schedule/tally.h"
#include "translator/schedule/tiers.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

// A block that no work item leaves, and in which none faults, is never entered.
bool IsDeadEnd(const ir::Block& block) {
  return block.terminator.exit == ir::Exit::kUnreachable &&
         std::none_of(block.instructions.begin(), block.instructions.end(), [](const ir::Instruction& step) {
           return step.op == Op::kCheck || step.op == Op::kCall;
         });
}

void AvoidDeadEnds(ir::Function& function) {
  for (ir::Block& block : function.blocks) {
    ir::Terminator& end = block.terminator;
    for (size_t dead = 0; dead < 2 && end.exit == ir::Exit::kBranch; ++dead) {
      if (IsDeadEnd(function.blocks[end.edges[dead].target])) {
        end = {.exit = ir::Exit::kJump, .edges = {end.edges[1 - dead]}, .location = end.location};
      }
    }
  }
}

void RemoveSettled(const Variant& variant, ir::Module& module) {
  size_t check = 0;
  for (ir::Function& function : module.functions) {
    for (ir::Block& block : function.blocks) {
      std::vector<ir::Instruction> kept;
      for (ir::Instruction& instruction : block.instructions) {
        if (instruction.op == Op::kReserve || (instruction.op == Op::kCheck && variant.proven.at(check++))) {
          continue;
        }
        kept.push_back(std::move(instruction));
      }
      block.instructions = std::move(kept);
    }
    AvoidDeadEnds(function);
  }
  const auto slots = ir::CountSlots(module, variant.capacities);
  for (const ir::MemoryId id : module.memories.ids()) {
    module.memories[id].capacity = variant.capacities[id];
    module.memories[id].slots = slots[id];
    module.memories[id].holders.clear();
  }
}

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

// A GPU's driver interleaves the iterations of a tile only if no branch parts them.
void StraightenParts(ir::Module& module) {
  passes::Simplify(module);
  for (const ir::FunctionId id : module.functions.ids()) {
    if (id != ir::kKernelFunction) passes::ConvertLikelyBranches(module.functions[id]);
  }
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

ir::Module Apply(ir::Module module, const Variant& variant) {
  const std::set<ir::LocationId> foldable = FindFoldableMath(module);
  RemoveSettled(variant, module);
  MarkUnwrapped(variant.unwrapped, module.functions[ir::kKernelFunction]);
  for (const ir::FunctionId id : module.functions.ids()) BindItem(id, variant, module);
  for (const ir::MemoryId id : variant.streamed) module.memories[id].is_streamed = true;
  module.form = ir::Form::kScheduled;
  for (const Strip& strip : variant.special.strips) {
    for (const Strip::Row& row : strip.rows) module.memories[row.memory].moves_in_pieces = true;
  }
  if (variant.blocking) {
    RewriteLoops(module, variant.special, module.functions[ir::kKernelFunction]);
    const Tile& tile = variant.blocking->tile;
    const auto block = tile.stages_terms ? BlockByTerms : tile.is_shared ? BlockInLocalMemory : BlockInPanels;
    block(module, variant.mapping, *variant.blocking);
    if (tile.is_shared) StraightenParts(module);
  } else if (variant.bundle.lanes > 1 || !variant.special.shortcuts.empty()) {
    RunInTiers(module, variant);
  } else if (variant.member_loops) {
    RunMembersInLoops(module, *variant.member_loops);
  } else if (variant.has_meetings) {
    RewriteLoops(module, variant.special, module.functions[ir::kKernelFunction]);
    RunWithMeetings(module);
  } else if (variant.tallying) {
    RunWithTallies(module, variant.mapping, *variant.tallying);
  } else {
    if (!variant.special.empty()) module.functions[ir::kKernelFunction] = Specialise(module, variant.special);
    RunOneItemEach(variant.mapping, module.functions[ir::kKernelFunction]);
  }
  for (ir::Function& function : module.functions) OffsetGroupIds(function);
  MakeMathOpaque(foldable, module);
  passes::Simplify(module);
  return module;
}

}  // namespace kernlift::schedule
