#include "translator/schedule/transforms/fission/cut.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/rewritten.h"

namespace kernlift::schedule {
namespace {

/// The item's place in the range, with dimension 0 innermost.
ir::ValueId PlaceOfItem(Writer& code, int dimensions) {
  ir::ValueId place = code.Make(ir::Op::kGlobalId, ir::kI32, {}, dimensions - 1);
  for (int dimension = dimensions - 2; dimension >= 0; --dimension) {
    const ir::ValueId size = code.Make(ir::Op::kGlobalSize, ir::kI32, {}, dimension);
    place = code.Add(code.Multiply(place, size), code.Make(ir::Op::kGlobalId, ir::kI32, {}, dimension));
  }
  return place;
}

ir::MemoryId MemoryAfter(ir::MemoryId first, size_t count) {
  return static_cast<ir::MemoryId>(Index(first) + count);
}

bool NamesMemory(const ir::Instruction& instruction) {
  return ir::ImmediateOf(instruction.op, ir::Form::kScalar) == ir::Immediate::kMemory;
}

}  // namespace

std::optional<Cut> Cut::After(const analysis::Survey& survey, ir::BlockId header) {
  const analysis::Structure& kernel = survey.kernel();
  const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, kernel.loops.Innermost(header));
  if (!loop || loop->test() == kNo<ir::BlockId> || kernel.loops.Innermost(loop->test()) != loop->id())
    return std::nullopt;
  Cut cut(survey, *loop);
  const bool is_possible =
      cut.FindTail() && cut.FindGuards() && cut.FindHandedValues() && cut.FindHandedArrays();
  return is_possible ? std::optional(std::move(cut)) : std::nullopt;
}

Cut::Cut(const analysis::Survey& survey, const CountedLoop& loop)
    : survey_(&survey),
      kernel_(&survey.kernel()),
      from_(loop.test()),
      side_(loop.ExitEdge()),
      is_in_tail_(kernel_->function.blocks.size()) {}

bool Cut::FindTail() {
  const ir::BlockId start = edge().target;
  for (const ir::BlockId block : kernel_->cfg.order())
    is_in_tail_[block] = kernel_->cfg.Dominates(start, block);
  // The items that a guard turns away may share the last return.
  const auto stays = [&](const ir::Edge& each) {
    const ir::Block& next = kernel_->function.blocks[each.target];
    return is_in_tail_[each.target] ||
           (next.instructions.empty() && next.terminator.exit == ir::Exit::kReturn);
  };
  return !is_in_tail_[from_] && std::ranges::all_of(kernel_->cfg.Predecessors(start), [&](ir::BlockId block) {
    return block == from_ || is_in_tail_[block];
  }) && std::ranges::all_of(kernel_->cfg.order(), [&](ir::BlockId block) {
    return !is_in_tail_[block] ||
           std::ranges::all_of(kernel_->function.blocks[block].terminator.edges, stays);
  });
}

// A guard is a branch with a side from which the cut cannot be reached. No item takes a side that throws.
bool Cut::FindGuards() {
  const IdVector<ir::BlockId, bool> leads_to_cut =
      ir::Reach(is_in_tail_.size(), std::vector{from_},
                [&](ir::BlockId block) { return std::span(kernel_->cfg.Predecessors(block)); });
  for (const ir::BlockId block : kernel_->cfg.order()) {
    const ir::Terminator& end = kernel_->function.blocks[block].terminator;
    for (size_t side = 0; leads_to_cut[block] && side < end.edges.size(); ++side) {
      const ir::BlockId target = end.edges[side].target;
      if (leads_to_cut[target] || is_in_tail_[target] ||
          kernel_->function.blocks[target].terminator.exit == ir::Exit::kUnreachable) {
        continue;
      }
      if (end.exit != ir::Exit::kBranch || kernel_->loops.Innermost(block) != kNo<ir::LoopId> ||
          !kernel_->cfg.Dominates(block, from_)) {
        return false;
      }
      guards_.push_back({end.operands[0], side == 1});
    }
  }
  return true;
}

Values Cut::LiveValues() const {
  std::set<ir::ValueId> live(edge().arguments.begin(), edge().arguments.end());
  for (const ir::BlockId block : kernel_->cfg.order()) {
    if (!is_in_tail_[block]) continue;
    ir::ForEachUse(kernel_->function.blocks[block], [&](ir::ValueId value) {
      if (!is_in_tail_[kernel_->definitions[value].block]) live.insert(value);
    });
  }
  return {live.begin(), live.end()};
}

bool Cut::FindHandedValues() {
  ir::Function draft = kernel_->function;
  Writer code(draft);
  code.MoveTo(code.AddBlock());
  Recomputation again(*survey_, code, [](ir::ValueId) { return std::nullopt; });
  const auto is_lost = [&](ir::ValueId value) { return again.Of(value) == kNo<ir::ValueId>; };
  std::ranges::copy_if(LiveValues(), std::back_inserter(values_), is_lost);
  return std::ranges::none_of(guards_, is_lost, &Guard::condition);
}

bool Cut::FindHandedArrays() {
  std::set<ir::MemoryId> in_head;
  std::set<ir::MemoryId> in_tail;
  for (const ir::BlockId block : kernel_->cfg.order()) {
    for (const ir::Instruction& each : kernel_->function.blocks[block].instructions) {
      if (NamesMemory(each) && survey_->module.memories[each.As<ir::MemoryId>()].space != ir::Space::kGlobal)
        (is_in_tail_[block] ? in_tail : in_head).insert(each.As<ir::MemoryId>());
    }
  }
  std::ranges::set_intersection(in_head, in_tail, std::back_inserter(arrays_));
  return std::ranges::all_of(arrays_, [&](ir::MemoryId id) {
    const ir::Memory& memory = survey_->module.memories[id];
    return memory.space == ir::Space::kPrivate && memory.slots == 1 && memory.holders.empty();
  });
}

ir::MemoryId Cut::AddBuffers(ir::Module& module) const {
  const auto first = std::ranges::count(module.memories, ir::Space::kGlobal, &ir::Memory::space);
  for (const ir::ValueId value : values_)
    AddBuffer(module, "handed", ir::PrimitiveFor(kernel_->function.values[value].type));
  for (const ir::MemoryId array : arrays_)
    AddBuffer(module, survey_->module.memories[array].name, survey_->module.memories[array].element);
  return static_cast<ir::MemoryId>(first);
}

// Each item's private array becomes a row of the buffer.
void Cut::ExpandArrays(ir::Module& module, ir::MemoryId first, int dimensions) const {
  Writer code(module.functions[ir::kKernelFunction]);
  struct Row {
    ir::MemoryId buffer;
    ir::ValueId length;
    ir::ValueId start;
  };
  std::map<ir::MemoryId, Row> rows;
  code.Prepend(ir::kEntryBlock, [&] {
    for (size_t i = 0; i < arrays_.size(); ++i) {
      const ir::ValueId length = AddSize(module, code, "length");
      rows[MemoryAfter(arrays_[i], values_.size() + arrays_.size())] = {
          MemoryAfter(first, values_.size() + i), length,
          code.Multiply(PlaceOfItem(code, dimensions), length)};
    }
  });
  for (const ir::BlockId block : code.function().blocks.ids()) {
    const ir::Terminator end = std::exchange(code.function().blocks[block].terminator, {});
    code.MoveTo(block);
    for (ir::Instruction& each : std::exchange(code.function().blocks[block].instructions, {})) {
      const auto row = NamesMemory(each) ? rows.find(each.As<ir::MemoryId>()) : rows.end();
      if (row != rows.end() && each.op == ir::Op::kReserve) continue;
      if (row != rows.end() && each.op == ir::Op::kCapacity) {
        each = {ir::Op::kAdd, {row->second.length, code.Int(0)}, each.results};
      } else if (row != rows.end()) {
        each.immediate = Index(row->second.buffer);
        each.operands[0] = code.Add(row->second.start, each.operands[0]);
      }
      code.function().blocks[block].instructions.push_back(std::move(each));
    }
    code.function().blocks[block].terminator = end;
  }
}

ir::Module Cut::Head(int dimensions) const {
  ir::Module module = survey_->module;
  const ir::MemoryId first = AddBuffers(module);
  Writer code(module.functions[ir::kKernelFunction]);
  const ir::BlockId last = code.AddBlock();
  code.function().blocks[from_].terminator.edges[side_] = {last};
  code.MoveTo(last);
  for (size_t i = 0; i < values_.size(); ++i)
    code.StoreKept(MemoryAfter(first, i), PlaceOfItem(code, dimensions), values_[i]);
  code.End(ir::Exit::kReturn);
  ExpandArrays(module, first, dimensions);
  passes::Simplify(module);
  return module;
}

ir::Module Cut::Tail(int dimensions) const {
  ir::Module module = survey_->module;
  const ir::MemoryId first = AddBuffers(module);
  Writer code(module.functions[ir::kKernelFunction]);
  code.function().blocks[ir::kEntryBlock] = {};
  code.MoveTo(ir::kEntryBlock);
  Recomputation again(*survey_, code, [&](ir::ValueId value) -> std::optional<ir::ValueId> {
    const auto place = static_cast<size_t>(std::ranges::find(values_, value) - values_.begin());
    if (place == values_.size()) return std::nullopt;
    return code.LoadKept(MemoryAfter(first, place), PlaceOfItem(code, dimensions), code.TypeOf(value));
  });
  for (const auto& [condition, truth] : guards_)
    code.ReturnIf(truth ? code.Not(again.Of(condition)) : again.Of(condition), {});
  std::map<ir::ValueId, ir::ValueId> replacements;
  for (const ir::ValueId value : LiveValues()) replacements[value] = again.Of(value);
  const auto replace = [&](ir::ValueId& value) {
    if (const auto found = replacements.find(value); found != replacements.end()) value = found->second;
  };
  Values arguments = edge().arguments;
  std::ranges::for_each(arguments, replace);
  code.Jump(edge().target, std::move(arguments));
  for (const ir::BlockId block : kernel_->cfg.order()) {
    if (is_in_tail_[block]) ir::ForEachUse(code.function().blocks[block], replace);
  }
  ExpandArrays(module, first, dimensions);
  passes::Simplify(module);
  return module;
}

}  // namespace kernlift::schedule
