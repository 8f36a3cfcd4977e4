#include "translator/lower/heap/host_objects.h"

#include <algorithm>

#include "translator/support/format.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

ValueId ReadScalar(Scope& scope, const ScalarSource& source, const ir::Scalar& scalar) {
  return scope.code.Make(Op::kScalar, ir::TypeOf(scalar.type), {},
                         scope.round.storage.ScalarFor(source, scalar));
}

ValueId ReadInts(Scope& scope, const BufferSource& source, const std::string& name, ValueId index) {
  return Load(scope,
              {scope.round.storage.BufferFor(source, {.name = name, .location = scope.code.location()}),
               index})
      .value;
}

ValueId CommonLength(Scope& scope, NodeId node) {
  return ReadScalar(scope, {ScalarSource::Kind::kLength, node}, {scope.graph.NameOf(node) + ".length"});
}

}  // namespace

Datum Load(Scope& scope, Place place) {
  const ir::Memory& memory = scope.tables.module().memories[place.memory];
  const ir::Type type = memory.holds_refs ? ir::kRef : ir::TypeOf(memory.element);
  return scope.code.Wrap(scope.code.Make(Op::kLoad, type, {place.index}, place.memory));
}

Object HostObject(Scope& scope, NodeId node, ValueId row) {
  if (const NodeId table = scope.graph.TableOf(node); table != kNo<NodeId>) {
    const std::vector<NodeId>& pinned = scope.graph[table].pinned;
    return HostObject(scope, table,
                      scope.code.Int(static_cast<int32_t>(std::ranges::find(pinned, node) - pinned.begin())));
  }
  Object object{scope.knowledge.sorts.Intern({Sort::Kind::kHost, scope.graph[node].class_name, node})};
  if (scope.graph[node].is_table) object.fields = {scope.code.Wrap(row)};
  return object;
}

Datum Referent(Scope& scope, LinkId id, ValueId position) {
  const Link& link = scope.graph.shape().links[id];
  const std::string name =
      link.field ? scope.graph.NameOf(link.from, *link.field) : scope.graph.NameOf(link.from) + "[]";
  Datum referent{.nullable = link.nullable};
  ValueId row = kNo<ValueId>;
  for (const NodeId target : link.targets) {
    if (scope.graph[target].is_table && row == kNo<ValueId>) {
      row = scope.graph[target].regular
                ? position
                : ReadInts(scope, {.kind = BufferSource::Kind::kRows, .link = id}, name + " rows", position);
    }
    Widen(referent, Datum::Of(HostObject(scope, target, row)));
  }
  if (referent.CaseCount() > 1)
    referent.value =
        ReadInts(scope, {.kind = BufferSource::Kind::kTags, .link = id}, name + " classes", position);
  return referent;
}

ValueId RowOf(Scope& scope, const Object& object) {
  return object.fields.empty() ? scope.code.Int(0) : object.fields[0].value;
}

Datum ScalarField(Scope& scope, NodeId node, const FieldName& field) {
  return scope.code.Wrap(ReadScalar(scope, {ScalarSource::Kind::kField, node, field},
                                    {scope.graph.NameOf(node, field), PrimitiveOf(field.descriptor[0])}));
}

Place FieldPlace(Scope& scope, const Object& object, const FieldName& field) {
  const Sort& sort = scope.SortOf(object);
  const ValueId row = RowOf(scope, object);
  if (sort.kind == Sort::Kind::kLocalAtomic) return {HostElements(scope, sort.node, Primitive::kInt), row};
  if (object.fields.empty() && scope.knowledge.written.insert({sort.node, field}).second)
    scope.round.is_stale = true;
  ir::Memory memory{.name = scope.graph.NameOf(sort.node, field),
                    .element = PrimitiveOf(field.descriptor[0]),
                    .location = scope.code.location()};
  if (sort.node != kKernelNode || !scope.knowledge.read_by_kernel.contains(field)) {
    memory.is_volatile = scope.classes.ResolveField({field.owner, field.name, field.descriptor})
                             .field->Is(classfile::kVolatile);
    return {scope.round.storage.BufferFor({BufferSource::Kind::kColumn, sort.node, field}, memory), row};
  }
  memory.space = ir::Space::kPrivate;
  memory.capacity = 1;
  const std::string key = Format("item {}.{}", field.owner, field.name);
  return {scope.round.item_fields[field] = scope.round.storage.MemoryFor(key, memory), row};
}

Datum MarkVolatile(Scope& scope, Datum read, const std::string& name) {
  const ir::SymbolId symbol = scope.tables.Intern(ir::Symbol{.name = name});
  if (read.is_reference) {
    scope.code.Do(Op::kVolatileRead, {}, symbol);
  } else {
    read.value = scope.code.Make(Op::kVolatileRead, read.type, {read.value}, symbol);
  }
  return read;
}

ValueId HostHash(Scope& scope, NodeId string) {
  return ReadScalar(scope, {ScalarSource::Kind::kHash, string}, {scope.graph.NameOf(string) + ".hash"});
}

ValueId HostLength(Scope& scope, const Object& array) {
  const NodeId node = scope.SortOf(array).node;
  if (!scope.graph[node].is_table || scope.graph[node].regular) return CommonLength(scope, node);
  return ReadInts(scope, {BufferSource::Kind::kLengths, node}, scope.graph.NameOf(node) + ".length",
                  RowOf(scope, array));
}

ValueId HostPosition(Scope& scope, const Object& array, ValueId index) {
  const NodeId node = scope.SortOf(array).node;
  if (!scope.graph[node].is_table) return index;
  const ValueId row = RowOf(scope, array);
  const ValueId start =
      scope.graph[node].regular
          ? scope.code.Binary(Op::kMul, row, CommonLength(scope, node))
          : ReadInts(scope, {BufferSource::Kind::kOffsets, node}, scope.graph.NameOf(node) + " offsets", row);
  return scope.code.Binary(Op::kAdd, start, index);
}

ir::MemoryId HostElements(Scope& scope, NodeId node, Primitive element) {
  ir::Memory memory{.name = scope.graph.NameOf(node), .element = element, .location = scope.code.location()};
  if (scope.graph[node].class_name == "[B") scope.knowledge.regions.Access(node, element);
  if (!scope.knowledge.local_arrays.contains(node)) {
    memory.prefers_constant = scope.knowledge.constant_arrays.contains(node);
    return scope.round.storage.BufferFor({BufferSource::Kind::kElements, node}, memory);
  }
  memory.space = ir::Space::kLocal;
  return scope.round.local_memories[node] =
             scope.round.storage.MemoryFor(Format("local {}", Index(node)), memory);
}

void EmitPrologue(Scope& scope) {
  for (const auto& [node, memory] : scope.round.local_memories) {
    scope.code.SetLocation(scope.tables.module().memories[memory].location);
    ValueId count = CommonLength(scope, node);
    for (NodeId rows = node; scope.graph[rows].is_table;) {
      rows = scope.graph.ParentOf(rows);
      count = scope.code.Binary(Op::kMul, count, CommonLength(scope, rows));
    }
    scope.code.Do(Op::kReserve, {count}, memory);
  }
  scope.code.SetLocation(kNo<ir::LocationId>);
  if (scope.round.exception_count != kNo<ir::MemoryId>)
    scope.code.Do(Op::kStore, {scope.code.Int(0), scope.code.Int(0)}, scope.round.exception_count);
  for (const auto& [field, memory] : scope.round.item_fields) {
    scope.code.Do(Op::kStore, {scope.code.Int(0), ScalarField(scope, kKernelNode, field).value}, memory);
  }
}

}  // namespace kernlift::lower
