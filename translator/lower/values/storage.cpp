#include "translator/lower/values/storage.h"

#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::lower {
namespace {

/// Keeps the items that instructions name through immediates of `kind`; those that `goes_first` picks lead.
/// Gives the new ids, with `kNo` for the rest.
template <typename Id, typename Item, typename Extra, typename GoesFirst>
IdVector<Id, Id> KeepUsed(ir::Module& module, ir::Immediate kind, IdVector<Id, Item>& items,
                          IdVector<Id, Extra>& extras, const GoesFirst& goes_first) {
  std::vector<ir::Instruction*> users;
  IdVector<Id, bool> used(items.size(), false);
  for (ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](ir::Instruction& instruction) {
      if (ir::ImmediateOf(instruction.op, module.form) != kind) return;
      users.push_back(&instruction);
      used[instruction.As<Id>()] = true;
    });
  }
  extras.resize(items.size());
  IdVector<Id, Item> kept_items;
  IdVector<Id, Extra> kept_extras;
  IdVector<Id, Id> renamed(items.size(), kNo<Id>);
  for (const bool first : {true, false}) {
    for (const Id id : items.ids()) {
      if (!used[id] || goes_first(items[id]) != first) continue;
      renamed[id] = kept_items.Add(items[id]);
      kept_extras.Add(extras[id]);
    }
  }
  for (ir::Instruction* user : users) user->immediate = static_cast<int64_t>(renamed[user->As<Id>()]);
  items = std::move(kept_items);
  extras = std::move(kept_extras);
  return renamed;
}

}  // namespace

Storage::Storage(ir::Module& module) : module_(module) {
  module.scalars = {};
  module.memories = {};
}

ir::ScalarId Storage::ScalarFor(const ScalarSource& source, const ir::Scalar& scalar) {
  const auto [entry, fresh] = scalars_.try_emplace({source.kind, source.node, source.field});
  if (fresh) {
    entry->second = module_.scalars.Add(scalar);
    sources_.Add(source);
  }
  return entry->second;
}

ir::MemoryId Storage::BufferFor(const BufferSource& source, const ir::Memory& memory) {
  const auto [entry, fresh] = buffers_.try_emplace(
      {source.kind, source.node, source.field, source.link, source.text, source.bank, memory.element});
  if (fresh) {
    entry->second = module_.memories.Add(memory);
    purposes_.Add({source});
  }
  return entry->second;
}

ir::MemoryId Storage::MemoryFor(const std::string& key, const ir::Memory& memory, const Purpose& purpose) {
  const auto [entry, fresh] = others_.try_emplace(key);
  if (fresh) {
    entry->second = module_.memories.Add(memory);
    purposes_.Add(purpose);
  }
  return entry->second;
}

void Storage::Compact() {
  KeepUsed(module_, ir::Immediate::kScalar, module_.scalars, sources_,
           [](const ir::Scalar&) { return true; });
  const auto renamed = KeepUsed(module_, ir::Immediate::kMemory, module_.memories, purposes_,
                                [](const ir::Memory& memory) { return memory.space == ir::Space::kGlobal; });
  for (ir::Memory& memory : module_.memories) {
    for (ir::MemoryId& holder : memory.holders) holder = renamed[holder];
    std::erase(memory.holders, kNo<ir::MemoryId>);
  }
}

void Storage::Describe(Binding& binding) const {
  for (const ir::ScalarId id : module_.scalars.ids()) {
    binding.scalars.push_back({module_.scalars[id].name, module_.scalars[id].type, sources_[id]});
  }
  for (const ir::MemoryId id : module_.memories.ids()) {
    const ir::Memory& memory = module_.memories[id];
    if (memory.space == ir::Space::kGlobal)
      binding.buffers.push_back({memory.name, memory.element, *purposes_[id].source});
  }
  for (const ir::Function& function : module_.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      const bool writes = instruction.op == ir::Op::kStore || instruction.op == ir::Op::kAtomic;
      const auto index = instruction.As<size_t>();
      if (writes && index < binding.buffers.size()) binding.buffers[index].may_write = true;
    });
  }
}

}  // namespace kernlift::lower
