#include "translator/lower/recursion/frames.h"

#include <algorithm>

#include "translator/ir/typing.h"
#include "translator/support/format.h"

namespace kernlift::lower {
namespace {

/// A GPU sets the stack aside for every work item that it could run at once. This much takes 2 GB of an H100.
constexpr uint64_t kStackBytes = 8 << 10;
constexpr uint64_t kFewestFrames = 32;
constexpr uint64_t kMostFrames = 1024;

/// What one more object of the pool takes. A length that only the launch can tell counts as long.
uint64_t SlotBytes(const ir::Module& module, const Storage& storage, PoolId pool, const Pool& description) {
  if (!description.length) return kStackBytes;
  uint64_t bytes = 0;
  for (const ir::MemoryId id : storage.purposes().ids()) {
    if (storage.purposes()[id].pool == pool)
      bytes += uint64_t{module.memories[id].capacity} * SizeOf(module.memories[id].element);
  }
  return bytes;
}

}  // namespace

std::vector<ir::MemoryId> Frames::Place(const std::vector<Item>& items) {
  std::map<Item, size_t> counts;
  std::vector<ir::MemoryId> memories;
  for (const Item& item : items) {
    const auto [place, is_new] = places_.try_emplace({item, counts[item]++});
    if (is_new) {
      place->second = storage_.MemoryFor(Format("frames {} {}", key_, places_.size()),
                                         {.name = name_,
                                          .space = ir::Space::kPrivate,
                                          .element = ir::PrimitiveFor(item.type),
                                          .holds_refs = item.type == ir::kRef,
                                          .location = location_},
                                         {.holds = item.holds});
    }
    memories.push_back(place->second);
  }
  return memories;
}

void Frames::Store(ir::Builder& code, ir::MemoryId place, ir::ValueId depth, ir::ValueId value) {
  if (code.TypeOf(value) == ir::kBool) value = code.Make(ir::Op::kConvert, ir::kI32, {value});
  code.Do(ir::Op::kStore, {depth, value}, place);
}

ir::ValueId Frames::Load(ir::Builder& code, ir::MemoryId place, ir::ValueId depth, ir::Type type) {
  const ir::ValueId value = code.Make(ir::Op::kLoad, type == ir::kBool ? ir::kI32 : type, {depth}, place);
  return type == ir::kBool ? code.Compare(ir::Op::kNe, value, code.Int(0)) : value;
}

uint32_t Frames::Size(const IdVector<PoolId, Pool>& pools) {
  uint64_t bytes = 0;
  for (const auto& [place, memory] : places_) {
    bytes += SizeOf(module_.memories[memory].element);
    const PoolId pool = place.first.holds;
    if (pool != kNo<PoolId>) bytes += SlotBytes(module_, storage_, pool, pools[pool]);
  }
  const auto count = static_cast<uint32_t>(
      std::clamp(kStackBytes / std::max<uint64_t>(bytes, 1), kFewestFrames, kMostFrames));
  for (const auto& [place, memory] : places_) module_.memories[memory].capacity = count;
  return count;
}

}  // namespace kernlift::lower
