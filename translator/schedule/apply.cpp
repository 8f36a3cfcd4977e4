#include "translator/schedule/apply.h"

#include <algorithm>
#include <utility>

#include "translator/passes/convert_branches.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/transforms/tile/tile_writer.h"
#include "translator/schedule/codegen/items.h"
#include "translator/schedule/transforms/check_barriers/check_barriers.h"
#include "translator/schedule/transforms/work_item_loops/work_item_loops.h"
#include "translator/schedule/transforms/no_wrap/no_wrap.h"
#include "translator/schedule/codegen/opaque_math.h"
#include "translator/schedule/transforms/unroll/unroll.h"
#include "translator/schedule/transforms/privatise/write.h"
#include "translator/schedule/codegen/versioning.h"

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
  for (const RowVectors& vectors : variant.special.strips) {
    for (const RowVectors::Row& row : vectors.rows) module.memories[row.memory].moves_in_pieces = true;
  }
  if (variant.tiled) {
    RewriteLoops(module, variant.special, module.functions[ir::kKernelFunction]);
    const Tile& tile = variant.tiled->tile;
    const auto block = tile.is_cooperative ? ReduceCooperatively : tile.is_shared ? TileInLocalMemory : TileWithPacking;
    block(module, variant.mapping, *variant.tiled);
    if (tile.is_shared) StraightenParts(module);
  } else if (variant.coarsening.lanes > 1 || !variant.special.shortcuts.empty()) {
    RunInTiers(module, variant);
  } else if (variant.member_loops) {
    RunMembersInLoops(module, *variant.member_loops);
  } else if (variant.has_meetings) {
    RewriteLoops(module, variant.special, module.functions[ir::kKernelFunction]);
    RunWithMeetings(module);
  } else if (variant.privatisation) {
    RunWithPrivateCopies(module, variant.mapping, *variant.privatisation);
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
