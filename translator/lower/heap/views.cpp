#include "translator/lower/heap/views.h"

#include "translator/lift/lift.h"
#include "translator/lower/heap/throwing.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

/// What the host works out for each view: a scalar for a single, and a buffer for a table.
ValueId ReadOfView(Scope& scope, const Object& view, ScalarSource::Kind scalar, BufferSource::Kind buffer,
                   Primitive type, const std::string& what) {
  const NodeId node = scope.SortOf(view).node;
  const std::string name = scope.graph.NameOf(node) + what;
  Storage& storage = scope.round.storage;
  if (!scope.graph[node].is_table)
    return scope.code.Make(Op::kScalar, ir::TypeOf(type), {},
                           storage.ScalarFor({scalar, node}, {name, type}));
  const ir::Memory memory{.name = name, .element = type, .location = scope.code.location()};
  return Load(scope, {storage.BufferFor({buffer, node}, memory), RowOf(scope, view)}).value;
}

}  // namespace

ValueId ViewStart(Scope& scope, const Object& view) {
  const NodeId node = scope.SortOf(view).node;
  if (scope.knowledge.regions.RegionOf(node).views.size() == 1 && !scope.graph[node].is_table)
    return scope.code.Fixed(ir::kI64, 0);
  return ReadOfView(scope, view, ScalarSource::Kind::kViewStart, BufferSource::Kind::kViewStarts,
                    Primitive::kLong, " start");
}

void RequireOpenArena(Scope& scope, const Object& view) {
  const NodeId node = scope.SortOf(view).node;
  const Barred worst = scope.knowledge.regions.RegionOf(node).barred;
  if (worst == Barred::kNo) return;
  if (worst == Barred::kUnknown) {
    throw Refusal(
        codes::kHostOnlyCall,
        Format("{} belongs to a scope that this JDK gives no way to hold open", scope.graph.NameOf(node)),
        "Use JDK 22 or later, or a buffer from allocateDirect() or FileChannel.map().");
  }
  const ValueId barred = ReadOfView(scope, view, ScalarSource::Kind::kViewBarred,
                                    BufferSource::Kind::kViewsBarred, Primitive::kInt, " barred");
  const auto rule_out = [&](Barred reason, std::string_view exception, std::string_view message) {
    Require(scope, scope.code.Compare(Op::kNe, barred, scope.code.Int(static_cast<int32_t>(reason))),
            scope.tables.Intern(lift::Throwing(exception, message)));
  };
  rule_out(Barred::kWrongThread, "WrongThreadException", "Attempted access outside owning thread");
  rule_out(Barred::kClosed, "IllegalStateException", "Already closed");
}

std::optional<Datum> GetViewField(Scope& scope, const Object& holder, classfile::ResolvedField field) {
  const std::string& owner = field.owner->name;
  const std::string& name = field.field->name;
  const Sort& sort = scope.SortOf(holder);
  const bool is_of_buffer = owner.starts_with("java/nio/") && owner.find("Buffer") != std::string::npos;
  if (is_of_buffer && (name == "segment" || name == "att")) return Datum::Null();
  if (is_of_buffer && name == "address" && sort.class_name.starts_with("java/nio/Direct"))
    return scope.code.Wrap(ViewStart(scope, holder));
  const bool is_steady = is_of_buffer ? name == "bigEndian"
                                      : owner.starts_with("jdk/internal/foreign/") &&
                                            (name == "byteAlignment" || name == "readOnly");
  const FieldName steady{owner, name, field.field->descriptor};
  if (!is_steady || scope.knowledge.written.contains({sort.node, steady})) return std::nullopt;
  const std::optional<uint64_t> bits = scope.graph.FixBits(sort.node, steady, UINT64_MAX);
  if (!bits) return std::nullopt;
  return scope.code.Wrap(
      scope.code.Fixed(lift::TypeOfDescriptor(steady.descriptor), static_cast<int64_t>(*bits)));
}

}  // namespace kernlift::lower
