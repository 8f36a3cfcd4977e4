#include "translator/lower/sharing/volatile_order.h"

#include <algorithm>

#include "translator/analysis/store_order.h"
#include "translator/ir/walk.h"
#include "translator/lower/sharing/waiting_loops.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

bool IsUpdate(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.op != ir::Op::kAtomic && instruction.op != ir::Op::kStore) return false;
  const ir::Memory& memory = module.memories[instruction.As<ir::MemoryId>()];
  return memory.space == ir::Space::kGlobal && !memory.is_log &&
         (instruction.op == ir::Op::kAtomic || memory.is_volatile);
}

/// Null for a field that is a scalar or a reference.
const BufferArgument* FindBuffer(const Binding& binding, const std::string& name) {
  const auto found = std::ranges::find(binding.buffers, name, &BufferArgument::name);
  return found == binding.buffers.end() ? nullptr : &*found;
}

bool IsSingleField(const BufferSource& source, const Shape& shape) {
  return source.kind == BufferSource::Kind::kColumn && !shape.nodes[source.node].is_table;
}

Diagnostic DescribeLateRead(std::string_view name, std::vector<Frame> path) {
  return {
      .code = codes::kLateVolatileRead,
      .cause = Format("a work item may read {} after it has updated an atomic or another volatile field, and "
                      "a device would read it before Java's threads could see that update",
                      name),
      .remedy = Format("Read {} once, before the work item's first update, or pass its value in a plain "
                       "variable.",
                       name),
      .path = std::move(path)};
}

}  // namespace

VolatileOrder::VolatileOrder(const ir::Module& module) {
  const auto name_of = [&](const ir::Instruction& read) {
    return module.symbols[read.As<ir::SymbolId>()].name;
  };
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      if (each.op == ir::Op::kVolatileRead) names_.insert(name_of(each));
    });
  }
  if (names_.empty()) return;
  const auto is_update = [&](const ir::Instruction& each) { return IsUpdate(module, each); };
  for (const ir::Instruction* each : analysis::FindFollowers(module, is_update)) {
    if (each->op == ir::Op::kVolatileRead &&
        std::ranges::count(late_reads_, name_of(*each), &Read::name) == 0)
      late_reads_.push_back({name_of(*each), ir::PathOf(module, each->location)});
  }
  const auto is_ordered = [&](const ir::Instruction& each) {
    return each.op == ir::Op::kVolatileRead || each.op == ir::Op::kBarrier || is_update(each);
  };
  orders_reads_ = std::ranges::count(analysis::FindFollowers(module, is_ordered), ir::Op::kVolatileRead,
                                     &ir::Instruction::op) > 0;
}

Result<> VolatileOrder::Describe(Binding& binding) const {
  for (ScalarArgument& scalar : binding.scalars) scalar.is_volatile = names_.contains(scalar.name);
  binding.reads_volatile_fields = std::ranges::any_of(
      names_, [&](const std::string& name) { return FindBuffer(binding, name) == nullptr; });
  Diagnostics refusals;
  for (const auto& [name, path] : late_reads_) {
    const BufferArgument* buffer = FindBuffer(binding, name);
    if (buffer == nullptr || (!buffer->may_write && IsSingleField(buffer->source, binding.shape)))
      refusals.push_back(DescribeLateRead(NameOfAtomic(name), path));
  }
  binding.orders_reads = orders_reads_;
  if (!refusals.empty()) return refusals;
  return {};
}

}  // namespace kernlift::lower
