#include "translator/schedule/codegen/barrier_regions.h"

#include <algorithm>
#include <utility>

#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/schedule/codegen/tidy.h"
#include "translator/schedule/codegen/widen.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// What follows from the ids in so many steps is computed again after a barrier, which shows lanes that it is
// consecutive.
constexpr uint32_t kMaxRecomputedDepth = 16;
// Each region may hold a copy of nearly all the kernel's values.
constexpr size_t kMaxCopiedValues = 12000;

ir::Function CutAtBarriers(ir::Function kernel, std::vector<BlockId>& starts, int64_t& fences) {
  const BlockId body = kernel.blocks.Add(std::exchange(kernel.blocks[ir::kEntryBlock], {}));
  Writer code(kernel);
  const Values ids = std::exchange(kernel.blocks[body].parameters, {});
  for (size_t d = 0; d < ids.size(); ++d) {
    const ValueId first =
        code.Multiply(code.Make(Op::kDeviceGroupId, ir::kI32, {}, d), code.Word(word::LocalSize(d)));
    const ValueId local = code.Make(Op::kDeviceLocalId, ir::kI32, {}, d);
    kernel.blocks[ir::kEntryBlock].instructions.push_back({Op::kAdd, {first, local}, {ids[d]}});
  }
  code.Jump(body);
  starts.push_back(body);
  const ir::Cfg cfg(kernel);
  for (const BlockId id : cfg.order()) {
    const ir::Terminator end = kernel.blocks[id].terminator;
    code.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(kernel.blocks[id].instructions, {})) {
      if (instruction.op != Op::kBarrier) {
        kernel.blocks[code.block()].instructions.push_back(std::move(instruction));
        continue;
      }
      fences |= instruction.immediate;
      starts.push_back(code.AddBlock());
      code.Jump(starts.back());
      code.MoveTo(starts.back());
    }
    kernel.blocks[code.block()].terminator = end;
  }
  return kernel;
}

// Gives the blocks' uses the `copies`. A value that is `redefined` on the way travels in a parameter of each.
void Rename(const std::vector<BlockId>& blocks, const std::map<ValueId, ValueId>& copies,
            const Values& redefined, Writer& code) {
  for (const BlockId id : blocks) {
    std::map<ValueId, ValueId> current = copies;
    ir::Block& block = code.function().blocks[id];
    const Values own = block.parameters;
    for (const ValueId value : redefined) current[value] = code.AddParameter(id, code.TypeOf(value));
    for (const ValueId value : own) current.erase(value);
    const auto rename = [&](ValueId& value) {
      if (const auto copy = current.find(value); copy != current.end()) value = copy->second;
    };
    for (ir::Instruction& instruction : block.instructions) {
      std::ranges::for_each(instruction.operands, rename);
      for (const ValueId result : instruction.results) current.erase(result);
    }
    for (ir::Edge& edge : block.terminator.edges) edge.arguments = edge.arguments + redefined;
    ir::ForEachExitUse(block.terminator, rename);
  }
}

ValueId OwnParameter(const Writer& code, size_t position) {
  return code.function().blocks[ir::kEntryBlock].parameters.at(position);
}

ValueId LocalIdIn(const Writer& code) { return OwnParameter(code, BarrierRegion::kOwnParameters - 1); }

}  // namespace

bool BarrierRegion::MayFault() const {
  return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
    return std::ranges::count(block.instructions, Op::kCheck, &ir::Instruction::op) > 0;
  });
}

ir::Function BarrierRegion::AsItem() const {
  ir::Function item = function;
  item.name = "member";
  item.is_item = true;
  Writer(item).ReturnAlways(true);
  return item;
}

size_t CountBarriers(const analysis::Structure& kernel) {
  size_t barriers = 0;
  for (const BlockId id : kernel.cfg.order())
    barriers +=
        std::ranges::count(kernel.function.blocks[id].instructions, Op::kBarrier, &ir::Instruction::op);
  return barriers;
}

std::string ObstacleToRegions(const LaunchAnalysis& launch) {
  if (std::string obstacle = launch.ObstacleToCopying(); !obstacle.empty()) return obstacle;
  const analysis::Structure& kernel = launch.survey.kernel();
  const size_t values = kernel.function.values.size();
  if (values > kMaxWidenedValues || CountBarriers(kernel) * values > kMaxCopiedValues)
    return "the kernel is too large";
  const analysis::Uniformity uniformity(kernel, launch.survey.is_written);
  for (const BlockId id : kernel.cfg.order()) {
    for (const ir::Instruction& instruction : kernel.function.blocks[id].instructions) {
      if (instruction.op == Op::kBarrier && !uniformity.is_common[id])
        return "not all of a group are sure to reach the barrier" + launch.Where(instruction.location);
    }
  }
  return "";
}

BarrierRegions::BarrierRegions(ir::Module& module, uint32_t group_size)
    : module_(module),
      kernel_(CutAtBarriers(module.functions[ir::kKernelFunction], starts_, fences_)),
      structure_(kernel_),
      uniformity_(structure_, WrittenBy(kernel_, module)),
      live_(kernel_.blocks.size()),
      is_apart_(kernel_.values.size()) {
  FindLive();
  ChooseKept(group_size);
  FindApart();
}

void BarrierRegions::FindLive() {
  for (const BlockId user : structure_.cfg.order()) {
    ir::ForEachUse(kernel_.blocks[user], [&](ValueId value) {
      for (std::vector<BlockId> pending{user}; !pending.empty();) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (block == structure_.definitions[value].block || !live_[block].insert(value).second) continue;
        const std::vector<BlockId>& sources = structure_.cfg.Predecessors(block);
        pending.insert(pending.end(), sources.begin(), sources.end());
      }
    });
  }
}

void BarrierRegions::ChooseKept(uint32_t group_size) {
  IdVector<ValueId, uint32_t> depths(kernel_.values.size());
  for (const BlockId id : structure_.cfg.order()) {
    ir::ForEachDefinition(kernel_.blocks[id], [&](ValueId value) {
      if (!uniformity_.varies[value]) return;
      const ir::Instruction* made = structure_.definitions[value].instruction;
      if (made == nullptr || !ir::IsPure(made->op) || made->op == Op::kMath || made->op == Op::kDiv ||
          made->op == Op::kRem) {
        depths[value] = kMaxRecomputedDepth + 1;
        return;
      }
      for (const ValueId operand : made->operands)
        depths[value] = std::max(depths[value], depths[operand] + 1);
    });
  }
  for (const BlockId start : starts_) {
    for (const ValueId value : live_[start]) {
      if (depths[value] <= kMaxRecomputedDepth || kept_.contains(value)) continue;
      kept_[value] = module_.memories.Add({.name = kernel_.values[value].name + " kept",
                                           .space = ir::Space::kPrivate,
                                           .element = ir::PrimitiveFor(kernel_.values[value].type),
                                           .capacity = group_size});
    }
  }
}

void BarrierRegions::FindApart() {
  IdVector<ValueId, bool> is_alike(kernel_.values.size());
  const auto alike = [&](ValueId value) { return is_alike[value] || !uniformity_.varies[value]; };
  for (const BlockId id : structure_.cfg.order()) {
    for (const ir::Instruction& instruction : kernel_.blocks[id].instructions) {
      const Op op = instruction.op;
      if (!ir::IsPure(op)) continue;
      const ValueId result = instruction.result();
      const ir::Operands& operands = instruction.operands;
      if (op == Op::kDeviceLocalId && instruction.immediate == 0) {
        is_apart_[result] = true;
      } else if (std::ranges::all_of(operands, alike)) {
        is_alike[result] = true;
      } else if (op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kShl) {
        is_apart_[result] =
            (is_apart_[operands[0]] && alike(operands[1])) || (is_apart_[operands[1]] && alike(operands[0]));
      }
    }
  }
}

std::vector<BlockId> BarrierRegions::BlocksFrom(BlockId start) const {
  std::vector<BlockId> blocks{start};
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const ir::Edge& edge : kernel_.blocks[blocks[i]].terminator.edges) {
      if (std::ranges::count(starts_, edge.target) == 0 && std::ranges::count(blocks, edge.target) == 0)
        blocks.push_back(edge.target);
    }
  }
  return blocks;
}

// Work items that update one element without an atomic are in a race. One after the other, they still lose
// nothing.
bool BarrierRegions::SuitsLanes(const std::vector<BlockId>& blocks) const {
  std::set<ir::MemoryId> loaded;
  std::set<ir::MemoryId> contended;
  for (const BlockId id : blocks) {
    for (const ir::Instruction& instruction : kernel_.blocks[id].instructions) {
      if (instruction.op == Op::kAtomic) return false;
      if (instruction.op == Op::kLoad) loaded.insert(instruction.As<ir::MemoryId>());
      if (instruction.op == Op::kStore && !is_apart_[instruction.operands[0]])
        contended.insert(instruction.As<ir::MemoryId>());
    }
  }
  return std::ranges::none_of(contended, [&](ir::MemoryId memory) { return loaded.contains(memory); });
}

ValueId BarrierRegions::Restore(ValueId value, Writer& code, Copies& copies, Values& shared) const {
  if (const auto copy = copies.find(value); copy != copies.end()) return copy->second;
  const auto& [type, name] = kernel_.values[value];
  const ir::Instruction* made = structure_.definitions[value].instruction;
  ValueId copy{};
  if (const auto kept = kept_.find(value); kept != kept_.end()) {
    copy = code.LoadKept(kept->second, LocalIdIn(code), type);
  } else if (made == nullptr || (!uniformity_.varies[value] && !made->operands.empty())) {
    shared.push_back(value);
    copy = code.AddParameter(ir::kEntryBlock, type);
  } else {
    Values operands;
    for (const ValueId operand : made->operands) operands.push_back(Restore(operand, code, copies, shared));
    copy = code.Copy(*made, {type}, operands)[0];
  }
  return copies[value] = code.Named(copy, name);
}

// Stores what the blocks may have changed of the values that are kept for the region from `next`.
void BarrierRegions::Save(BlockId next, const std::vector<BlockId>& blocks, Writer& code) const {
  for (const ValueId value : live_[next]) {
    const auto kept = kept_.find(value);
    if (kept != kept_.end() && std::ranges::count(blocks, structure_.definitions[value].block) > 0)
      code.StoreKept(kept->second, LocalIdIn(code), value);
  }
}

ir::Function BarrierRegions::Skeleton() const {
  ir::Function skeleton = kernel_;
  Writer code(skeleton);
  const auto varies = [&](ValueId value) -> bool { return uniformity_.varies[value]; };
  for (const BlockId id : skeleton.blocks.ids()) {
    std::erase_if(skeleton.blocks[id].instructions, [&](const ir::Instruction& instruction) {
      return instruction.results.empty() || varies(instruction.result());
    });
    code.MoveTo(id);
    ir::Terminator& end = skeleton.blocks[id].terminator;
    if (!uniformity_.is_common[id] || std::ranges::any_of(end.operands, varies)) {
      const auto& [join, arguments] = uniformity_.rejoins[id];
      join == kNo<BlockId> ? code.End(ir::Exit::kReturn) : code.Jump(join, arguments);
    }
    ir::ForEachExitUse(end, [&](ValueId& value) {
      if (varies(value)) value = code.Constant(code.TypeOf(value), 0);
    });
  }
  return skeleton;
}

BarrierRegion BarrierRegions::From(BlockId start) const {
  const std::vector<BlockId> blocks = BlocksFrom(start);
  BarrierRegion region{.function = kernel_, .suits_lanes = SuitsLanes(blocks)};
  region.function.blocks[ir::kEntryBlock] = {};
  Writer code(region.function);
  code.AddParameters(ir::kEntryBlock, std::vector(BarrierRegion::kOwnParameters, ir::kI32));
  const ValueId zero = code.Int(0);
  Copies copies;
  Values redefined;
  Values first;
  for (const ValueId value : live_[start]) {
    const ValueId copy = Restore(value, code, copies, region.shared);
    if (std::ranges::count(blocks, structure_.definitions[value].block) == 0) continue;
    redefined.push_back(value);
    first.push_back(copy);
  }
  code.Jump(start, first);
  for (const BlockId id : blocks) {
    const std::vector<ir::Edge>& edges = kernel_.blocks[id].terminator.edges;
    if (edges.empty() || std::ranges::count(starts_, edges[0].target) == 0) continue;
    region.ends_at_barrier = true;
    code.MoveTo(id);
    Save(edges[0].target, blocks, code);
    code.End(ir::Exit::kReturn);
  }
  // What was restored only for the sake of another value is not in use here before it is defined anew.
  std::erase_if(copies, [&](const auto& copy) { return !live_[start].contains(copy.first); });
  Rename(blocks, copies, redefined, code);
  ir::ForEachInstruction(region.function, [&](ir::Instruction& instruction) {
    if (instruction.op == Op::kDeviceLocalId)
      instruction = {Op::kAdd, {OwnParameter(code, instruction.As<size_t>()), zero}, instruction.results};
  });
  Tidy(module_, region.function);
  return region;
}

}  // namespace kernlift::schedule
