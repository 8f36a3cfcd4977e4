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

}  // namespace

VolatileOrder::VolatileOrder(const ir::Module& module, const std::function<bool(ir::MemoryId)>& is_hidden) {
  const auto note = [&](Reads& reads, const ir::Instruction& each) {
    if (each.op != ir::Op::kVolatileRead) return;
    const std::string& name = module.symbols[each.As<ir::SymbolId>()].name;
    if (each.results.empty()) references_.insert(name);
    if (!reads.contains(name)) reads[name] = ir::PathOf(module, each.location);
  };
  const auto is_update = [&](const ir::Instruction& each) {
    return IsUpdate(module, each) && !is_hidden(each.As<ir::MemoryId>());
  };
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      note(reads_, each);
      if (updated_.empty() && is_update(each)) updated_ = module.memories[each.As<ir::MemoryId>()].name;
    });
  }
  if (!updated_.empty()) late_ = FindLateReads(module, is_update);
  if (reads_.empty()) return;
  for (const ir::Memory& memory : module.memories) memories_.insert(memory.name);
  for (const ir::Instruction* each : analysis::FindFollowers(module, is_update))
    note(reads_after_updates_, *each);
  const auto is_ordered = [&](const ir::Instruction& each) {
    return each.op == ir::Op::kVolatileRead || each.op == ir::Op::kBarrier || is_update(each);
  };
  orders_reads_ = std::ranges::count(analysis::FindFollowers(module, is_ordered), ir::Op::kVolatileRead,
                                     &ir::Instruction::op) > 0;
}

// An array has the name of the reference that leads to it.
bool VolatileOrder::IsField(const std::string& name) const {
  return references_.contains(name) || !memories_.contains(name);
}

bool VolatileOrder::IsHostsSignal(const Binding& binding, const std::string& name) const {
  if (IsField(name)) return true;
  // The buffer has gone if nothing uses what was read.
  const auto buffer = std::ranges::find(binding.buffers, name, &BufferArgument::name);
  return buffer != binding.buffers.end() && !buffer->may_write &&
         buffer->source.kind == BufferSource::Kind::kColumn &&
         !binding.shape.nodes[buffer->source.node].is_table;
}

Diagnostic VolatileOrder::DescribeLateRead(const std::string& field, const std::vector<Frame>& path,
                                           bool is_in_later_pass) const {
  return {
      .code = codes::kLateVolatileRead,
      .cause = Format("a work item may read {} after {} has updated an atomic or a volatile field, such as "
                      "{}{}, and a device would read it before Java's threads could see that update",
                      NameOfAtomic(field), is_in_later_pass ? "an earlier pass" : "it",
                      updated_ == field ? "an element of " : "", NameOfAtomic(updated_)),
      .remedy = Format("{}, or keep its value in a variable that is not volatile or atomic.",
                       is_in_later_pass ? "Execute one pass at a time"
                                        : "Read it once, before the work item's first update"),
      .path = path};
}

Result<> VolatileOrder::Describe(Binding& binding) const {
  for (ScalarArgument& scalar : binding.scalars) scalar.is_volatile = reads_.contains(scalar.name);
  for (BufferArgument& buffer : binding.buffers) buffer.is_read_late = late_.memories.contains(buffer.name);
  binding.reads_fields_late = late_.has_fields;
  binding.updates_shared = !updated_.empty();
  binding.orders_reads = orders_reads_;
  binding.reads_volatile_references = !references_.empty();
  for (const auto& [name, path] : reads_) {
    binding.reads_volatile_fields |= IsField(name);
    if (!updated_.empty() && IsHostsSignal(binding, name))
      binding.obstacle_to_passes = DescribeLateRead(name, path, true);
  }
  Diagnostics refusals;
  for (const auto& [name, path] : reads_after_updates_) {
    if (IsHostsSignal(binding, name)) refusals.push_back(DescribeLateRead(name, path, false));
  }
  if (!refusals.empty()) return refusals;
  return {};
}

}  // namespace kernlift::lower
