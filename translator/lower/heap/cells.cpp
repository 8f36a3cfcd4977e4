#include "translator/lower/heap/cells.h"

#include "translator/classfile/names.h"
#include "translator/ir/typing.h"
#include "translator/lift/lift.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

Datum& TypeOf(Scope& scope, const Cell& cell) {
  const ir::Type type = lift::TypeOfDescriptor(cell.descriptor);
  const Datum initial = type == ir::kRef ? Datum::Null() : Datum::Of(type, kNo<ValueId>);
  return scope.knowledge.cells.try_emplace({cell.pool, cell.name}, initial).first->second;
}

Primitive ElementFor(const Cell& cell, ir::Type type) {
  return classfile::IsReference(cell.descriptor) ? ir::PrimitiveFor(type) : PrimitiveOf(cell.descriptor[0]);
}

/// The sorts that are stored at a constant index of an array of references, or with none at the other
/// indices. So each of a call's variable arguments keeps its own type.
std::set<Tag>& SortsAt(Scope& scope, const Cell& cell, std::optional<int32_t> index) {
  return scope.knowledge.element_sorts[{cell.pool, index}];
}

std::vector<ir::MemoryId> MemoriesOf(Scope& scope, const Cell& cell) {
  const Pool& pool = scope.knowledge.sorts.pools()[cell.pool];
  std::vector<ir::MemoryId> memories;
  for (const Datum* part : PartsOf(TypeOf(scope, cell))) {
    const ir::Memory memory{
        .name = cell.name.empty() ? pool.name : pool.name + "." + classfile::SimpleName(cell.name),
        .space = ir::Space::kPrivate,
        .element = ElementFor(cell, part->type),
        .capacity = static_cast<uint32_t>(std::max(pool.length.value_or(1), 1)),
        .holds_refs = part->type == ir::kRef,
        .location = scope.code.location()};
    const std::string key =
        Format("cell {} {} {} {}", Index(cell.pool), memories.size(), Index(part->type.kind), cell.name);
    memories.push_back(scope.round.storage.MemoryFor(key, memory, {.pool = cell.pool, .holds = part->pool}));
  }
  return memories;
}

Place PlaceIn(Scope& scope, const Cell& cell, ir::MemoryId memory, const Object& object, ValueId index) {
  Coder& code = scope.code;
  const std::optional<int32_t> length = scope.knowledge.sorts.pools()[cell.pool].length;
  const ValueId slot = code.Make(Op::kSlotIndex, ir::kI32, {object.fields[0].value});
  const ValueId stride = length ? code.Int(*length) : code.Make(Op::kCapacity, ir::kI32, {}, memory);
  return {memory, code.Binary(Op::kAdd, code.Binary(Op::kMul, slot, stride), index)};
}

}  // namespace

Data Allocate(Scope& scope, PoolId pool) {
  scope.instance.allocates = true;
  return {SlotDatum(pool, scope.code.Make(Op::kAllocate, ir::kRef, {}, pool))};
}

Datum SlotDatum(PoolId pool, ValueId slot) {
  return {.is_reference = false, .type = ir::kRef, .pool = pool, .value = slot};
}

void Reserve(Scope& scope, const Cell& cell, ValueId length) {
  scope.instance.sizes_memory = true;
  for (const ir::MemoryId memory : MemoriesOf(scope, cell)) scope.code.Do(Op::kReserve, {length}, memory);
}

Place CellPlace(Scope& scope, const Cell& cell, const Object& object, ValueId index) {
  return PlaceIn(scope, cell, MemoriesOf(scope, cell).at(0), object, index);
}

Datum LoadCell(Scope& scope, const Cell& cell, const Object& object, ValueId index) {
  Datum datum = TypeOf(scope, cell);
  const std::vector<Datum*> parts = PartsOf(datum);
  const std::vector<ir::MemoryId> memories = MemoriesOf(scope, cell);
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i]->value = Load(scope, PlaceIn(scope, cell, memories[i], object, index)).value;
  if (const auto known = scope.code.Known(index); known && cell.name.empty()) {
    std::erase_if(datum.objects, [&](const Object& each) {
      return !SortsAt(scope, cell, known).contains(each.tag) &&
             !SortsAt(scope, cell, std::nullopt).contains(each.tag);
    });
  }
  return datum;
}

void StoreCell(Scope& scope, const Cell& cell, const Object& object, ValueId index, const Datum& value) {
  Datum& type = TypeOf(scope, cell);
  Datum stored =
      type.is_reference ? scope.Narrow(value, classfile::ClassOfDescriptor(cell.descriptor)) : value;
  if (Widen(type, stored)) scope.round.is_stale = true;
  if (cell.name.empty()) {
    for (const Object& each : stored.objects)
      scope.round.is_stale |= SortsAt(scope, cell, scope.code.Known(index)).insert(each.tag).second;
  }
  for (const Datum* part : PartsOf(stored)) scope.instance.stores_slots |= part->type == ir::kRef;
  std::vector<ValueId> values;
  scope.code.Flatten(stored, type, values);
  const std::vector<ir::MemoryId> memories = MemoriesOf(scope, cell);
  for (size_t i = 0; i < values.size(); ++i) {
    scope.code.Do(Op::kStore, {PlaceIn(scope, cell, memories[i], object, index).index, values[i]},
                  memories[i]);
  }
}

Datum DefaultOf(Scope& scope, std::string_view descriptor) {
  return classfile::IsReference(descriptor) ? Datum::Null()
                                            : scope.code.Placeholder(lift::TypeOfDescriptor(descriptor));
}

Sort ArraySort(Scope& scope, const std::string& class_name, std::optional<int32_t> length,
               const std::string& site) {
  const bool is_shared = length && !IsReference(class_name.substr(1));
  const std::string key = Format("{} {} {}", class_name, length.value_or(-1), is_shared ? "" : site);
  const std::string name = classfile::SimpleName(class_name) + (length ? std::to_string(*length) : "");
  return {.kind = Sort::Kind::kArray,
          .class_name = class_name,
          .pool = scope.knowledge.sorts.PoolFor(key, {name, length})};
}

Datum FixedArray(Scope& scope, const std::string& class_name, int32_t length, const std::string& owner) {
  const Sort sort = ArraySort(scope, class_name, length, "");
  const uint32_t slot = scope.knowledge.sorts.FixedSlot(sort.pool, owner);
  return scope.Make(sort, {SlotDatum(sort.pool, scope.code.Constant(ir::kRef, slot))});
}

}  // namespace kernlift::lower
