#include "translator/lower/heap/objects.h"

#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/lift/lift.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/cells.h"
#include "translator/lower/heap/memory_spaces.h"
#include "translator/lower/heap/suppression.h"
#include "translator/lower/heap/views.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using classfile::ResolvedField;
using ir::Op;
using ir::ValueId;
using Kind = Sort::Kind;

namespace {

constexpr size_t kMaxValueDepth = 16;
constexpr size_t kMaxValueParts = 256;

FieldName NameOf(ResolvedField field) {
  return {field.owner->name, field.field->name, field.field->descriptor};
}

std::string Describe(ResolvedField field) {
  return classfile::SimpleName(field.owner->name) + "." + classfile::ToUtf8(field.field->name);
}

Cell CellOf(PoolId pool, ResolvedField field) {
  return {pool, field.owner->name + "/" + field.field->name, field.field->descriptor};
}

size_t IndexOf(Scope& scope, const Sort& sort, ResolvedField field) {
  const std::vector<ResolvedField>& fields = scope.classes.InstanceFields(sort.class_name);
  const auto found = std::ranges::find(fields, field.field, &ResolvedField::field);
  if (found == fields.end()) classfile::Malformed(Format("{} is static", Describe(field)));
  return static_cast<size_t>(found - fields.begin());
}

bool IsOversized(Datum value) {
  return DepthOf(value) > kMaxValueDepth || PartsOf(value).size() > kMaxValueParts;
}

void NeedIdentity(Scope& scope, const Sort& sort) {
  scope.round.translation.pooled_classes.insert(sort.class_name);
  scope.knowledge.is_obsolete = true;
}

[[noreturn]] void RefuseField(const Sort& sort, ResolvedField field) {
  throw Refusal(codes::kUnsupportedConstruct,
                Format("the code uses {} of {}, which a device cannot do", Describe(field),
                       sort.kind == Kind::kException ? "an exception" : "a string or a class"),
                "Keep the value in a local variable instead.");
}

/// The lazy values of Kotlin and Scala are volatile too, but never change once they are set.
Datum MarkIfVolatile(Scope& scope, Datum read, NodeId holder, ResolvedField field) {
  const bool is_lazy =
      (field.owner->name.starts_with("kotlin/") && field.owner->name.ends_with("LazyImpl")) ||
      field.field->name.find("$lzy") != std::string::npos;
  if (!field.field->Is(classfile::kVolatile) || is_lazy) return read;
  return MarkVolatile(scope, std::move(read), scope.graph.NameOf(holder, NameOf(field)));
}

Datum GetHostField(Scope& scope, const Object& holder, ResolvedField field) {
  const Sort& sort = scope.SortOf(holder);
  if (sort.class_name == kStringClass) RefuseField(sort, field);
  if (std::optional<Datum> special = GetViewField(scope, holder, field)) return std::move(*special);
  if (classfile::IsReference(field.field->descriptor))
    return FollowField(scope, sort.node, RowOf(scope, holder), field);
  const bool is_written = scope.knowledge.written.contains({sort.node, NameOf(field)});
  if (sort.node == kKernelNode && !field.field->Is(classfile::kVolatile) &&
      scope.knowledge.read_by_kernel.insert(NameOf(field)).second)
    scope.round.is_stale |= is_written;
  if (holder.fields.empty() && !is_written) return ScalarField(scope, sort.node, NameOf(field));
  return Load(scope, FieldPlace(scope, holder, NameOf(field)));
}

void Put(Scope& scope, const Object& holder, ResolvedField field, const Datum& value) {
  const Sort& sort = scope.SortOf(holder);
  if (sort.kind == Kind::kPooled)
    return StoreCell(scope, CellOf(sort.pool, field), holder, scope.code.Int(0), value);
  if (sort.kind == Kind::kHost && value.is_reference) {
    throw Refusal(
        codes::kReferenceStore,
        Format("the code stores a reference in {}, of an object that outlives the work item",
               Describe(field)),
        "Keep the reference in a local variable. To give results back, store their numbers in arrays or "
        "in fields of objects that exist before the launch.");
  }
  if (const auto place = MutablePlace(scope, holder, field)) {
    scope.code.Do(Op::kStore, {place->index, value.value}, place->memory);
  }
}

/// Whether two objects of these sorts could be one without the tags and fields telling.
bool HasNoIdentity(const Sort& left, const Sort& right) {
  if (left.class_name != right.class_name) return false;
  if (left.kind == Kind::kClosure || left.kind == Kind::kSlice) return left == right;
  if (classfile::Unboxed(left.class_name)) return left.kind != Kind::kHost || right.kind != Kind::kHost;
  return left.class_name == "java/lang/String" && (left.kind != Kind::kText || right.kind != Kind::kText ||
                                                   left.pieces.size() + right.pieces.size() > 2);
}

/// Arrays of references are never written, so the shape lets one of them be on the device twice.
bool MayBeCopies(const Scope& scope, const Sort& left, const Sort& right) {
  return left.kind == Kind::kHost && right.kind == Kind::kHost && left.node != right.node &&
         left.class_name == right.class_name && left.class_name.starts_with('[') &&
         classfile::IsReference(left.class_name.substr(1)) &&
         (scope.graph[left.node].is_table || scope.graph[right.node].is_table);
}

/// Whether the code only compares two such objects by identity so as to skip a comparison of their values,
/// which would give the same.
bool IsShortcut(const Scope& scope, const Sort& sort) {
  if (sort.kind == Kind::kClosure) return false;
  const Frame& frame = scope.tables.module().locations[scope.code.location()].frame;
  // In Scala a boxed NaN equals itself only by that shortcut.
  if (frame.class_name == "scala.runtime.BoxesRunTime")
    return sort.class_name != "java/lang/Float" && sort.class_name != "java/lang/Double";
  return frame.class_name == "java.util.HashMap" ||
         (frame.class_name.starts_with("kotlin.comparisons.") && frame.method == "compareValues");
}

ValueId SameObject(Scope& scope, const Object& left, const Object& right) {
  const Sort& sort = scope.SortOf(left);
  if (sort.kind == Kind::kUnknown || scope.SortOf(right).kind == Kind::kUnknown) throw AlreadyRefused();
  if (HasNoIdentity(sort, scope.SortOf(right))) {
    if (IsShortcut(scope, sort)) return scope.code.Bool(false);
    throw Refusal(codes::kUnsupportedConstruct,
                  Format("the code compares two {} objects by identity, which they do not keep on a device",
                         classfile::SimpleName(sort.class_name)),
                  "Compare them with equals(), or compare their values.");
  }
  if (MayBeCopies(scope, sort, scope.SortOf(right))) scope.graph.NeedIdentity(sort.class_name);
  if (left.tag != right.tag) return scope.code.Bool(false);
  if (sort.kind == Kind::kValue) NeedIdentity(scope, sort);
  if (sort.kind == Kind::kCharacters) {
    NeedOwnCharacters(scope, sort);
    return scope.code.Bool(true);
  }
  if (sort.kind == Kind::kException) return AreSameException(scope, left, right);
  if (left.fields.empty() || sort.kind == Kind::kValue) return scope.code.Bool(true);
  return scope.code.Compare(Op::kEq, left.fields[0].value, right.fields[0].value);
}

/// JDK 11 attaches a direct buffer to the one that it was made from, which would give chains of any length.
Datum HostBufferBehind(Scope& scope, const Datum& buffers) {
  return scope.Cases(buffers, ir::kRef, [&](const Object& buffer) {
    const Sort& sort = scope.SortOf(buffer);
    if (sort.kind == Kind::kHost) return Datum::Of(buffer);
    return GetField(scope, Datum::Of(buffer),
                    scope.classes.ResolveField({sort.class_name, "att", "Ljava/lang/Object;"}));
  });
}

}  // namespace

Datum NewObject(Scope& scope, const std::string& class_name) {
  // An exception is described once its constructor's arguments are known.
  if (scope.classes.IsSubtype(class_name, "java/lang/Throwable"))
    return scope.Make({Kind::kException, class_name});
  const std::vector<ResolvedField>& fields = scope.classes.InstanceFields(class_name);
  if (!scope.round.translation.pooled_classes.contains(class_name)) {
    Data values;
    for (const ResolvedField field : fields) values.push_back(DefaultOf(scope, field.field->descriptor));
    return scope.Make({Kind::kValue, class_name}, std::move(values));
  }
  const PoolId pool = scope.knowledge.sorts.PoolFor(class_name, {classfile::SimpleName(class_name)});
  Datum made =
      scope.Make({.kind = Kind::kPooled, .class_name = class_name, .pool = pool}, Allocate(scope, pool));
  for (const ResolvedField field : fields)
    Put(scope, made.objects[0], field, DefaultOf(scope, field.field->descriptor));
  return made;
}

void CheckSize(const Datum& value) {
  if (!IsOversized(value)) return;
  throw Refusal(codes::kUnboundedAllocation, "the lambdas made here can hold one another to any depth",
                "Apply the function in a loop instead of composing it in one.");
}

Datum GetField(Scope& scope, const Datum& holder, ResolvedField field) {
  const ir::Type type = lift::TypeOfDescriptor(field.field->descriptor);
  return scope.Cases(scope.Narrow(holder, field.owner->name), type, [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    switch (sort.kind) {
      case Kind::kHost: return MarkIfVolatile(scope, GetHostField(scope, object, field), sort.node, field);
      case Kind::kLocalAtomic: return GetHostField(scope, object, field);
      case Kind::kValue: return object.fields[IndexOf(scope, sort, field)];
      case Kind::kException: {
        const std::optional<size_t> index = ExceptionFieldIndex(scope, object, field);
        return index ? object.fields[*index] : scope.Unknown(type);
      }
      case Kind::kPooled: return LoadCell(scope, CellOf(sort.pool, field), object, scope.code.Int(0));
      default: RefuseField(sort, field);
    }
  });
}

std::optional<Place> MutablePlace(Scope& scope, const Object& holder, ResolvedField field) {
  const Sort& sort = scope.SortOf(holder);
  switch (sort.kind) {
    case Kind::kHost:
    case Kind::kLocalAtomic: return FieldPlace(scope, holder, NameOf(field));
    case Kind::kPooled: return CellPlace(scope, CellOf(sort.pool, field), holder, scope.code.Int(0));
    case Kind::kValue: NeedIdentity(scope, sort); return std::nullopt;
    default: RefuseField(sort, field);
  }
}

void PutField(Scope& scope, const Datum& holder, ResolvedField field, const Datum& value) {
  scope.Cases(scope.Narrow(holder, field.owner->name), ir::kRef, [&](const Object& object) {
    Put(scope, object, field, value);
    return Datum::Nothing();
  });
}

Datum InitField(Scope& scope, const Datum& holder, ResolvedField field, const Datum& given) {
  const bool is_attachment = field.field->name == "att" && field.owner->name.starts_with("java/nio/Direct");
  const Datum value = is_attachment ? HostBufferBehind(scope, given) : given;
  return scope.Cases(holder, ir::kRef, [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    Datum result = Datum::Of(object);
    if (sort.kind == Kind::kException) {
      if (const auto index = ExceptionFieldIndex(scope, object, field))
        result.objects[0].fields[*index] = value;
      return result;
    }
    if (sort.kind != Kind::kValue) {
      Put(scope, object, field, value);
      return result;
    }
    const std::string declared = classfile::ClassOfDescriptor(field.field->descriptor);
    result.objects[0].fields[IndexOf(scope, sort, field)] = scope.Narrow(value, declared);
    if (!IsOversized(result)) return result;
    NeedIdentity(scope, sort);
    return Datum::Of(object);
  });
}

Datum GetStatic(Scope& scope, ResolvedField field) {
  const ir::Type type = lift::TypeOfDescriptor(field.field->descriptor);
  const FieldName name = NameOf(field);
  if (type == ir::kRef) {
    return MarkIfVolatile(scope, FollowField(scope, kStatics, kNo<ValueId>, field), kStatics, field);
  }
  if (!field.field->Is(classfile::kFinal))
    return MarkIfVolatile(scope, ScalarField(scope, kStatics, name), kStatics, field);
  if (const auto bits = scope.round.translation.host.ReadConstant(ObjectId::kNull, name)) {
    return scope.code.Wrap(scope.code.Fixed(type, static_cast<int64_t>(*bits)));
  }
  return scope.code.Wrap(scope.code.Assume(ScalarField(scope, kStatics, name).value, {.unread = {name}}));
}

void PutStatic(ResolvedField field) {
  // Eclipse's compiler caches the table of an enum switch on first use. Computing it again gives the same.
  if (field.field->Is(classfile::kSynthetic) && field.field->name.starts_with("$SWITCH_TABLE$")) return;
  throw Refusal(
      codes::kStaticStore,
      Format("the code stores to the static field {}, which all work items would race for", Describe(field)),
      "Store to an element of an array, or update an AtomicInteger.");
}

void Lock(const Scope& scope, const Datum& monitor) {
  const auto is_own = [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    // Java keeps one box for each small number.
    if (sort.kind == Kind::kValue) return !classfile::Unboxed(sort.class_name);
    return sort.kind == Kind::kPooled;
  };
  if (!monitor.nullable && std::ranges::all_of(monitor.objects, is_own)) return;
  throw Refusal(
      codes::kLock, "the code is synchronized, and work items on a device cannot wait for a lock",
      "Update shared counters with AtomicInteger or atomicAdd, or give each work item its own element.");
}

ValueId Same(Scope& scope, const Datum& left, const Datum& right) {
  Coder& code = scope.code;
  ValueId same = code.Binary(Op::kAnd, code.HasTag(left, Tag::kNull), code.HasTag(right, Tag::kNull));
  for (const Object& one : left.objects) {
    for (const Object& other : right.objects) {
      const ValueId equal = SameObject(scope, one, other);
      if (code.Known(equal) == 0) continue;
      const ValueId tagged = code.Binary(Op::kAnd, code.HasTag(left, one.tag), code.HasTag(right, other.tag));
      same = code.Binary(Op::kOr, same, code.Binary(Op::kAnd, tagged, equal));
    }
  }
  return same;
}

std::vector<ResolvedField> UserFields(const Scope& scope, const std::string& class_name) {
  std::vector<ResolvedField> fields = scope.classes.InstanceFields(class_name);
  std::erase_if(fields, [](ResolvedField field) { return IsLibraryClass(field.owner->name); });
  return fields;
}

std::optional<size_t> ExceptionFieldIndex(Scope& scope, const Object& exception, ResolvedField field) {
  const Sort& sort = scope.SortOf(exception);
  const std::vector<ResolvedField> fields = UserFields(scope, sort.class_name);
  const auto found = std::ranges::find(fields, field.field, &ResolvedField::field);
  if (found == fields.end()) {
    throw Refusal(codes::kUnsupportedConstruct, "an exception on a device has none of the JDK's fields",
                  "Keep the value in a local variable instead.");
  }
  if (scope.knowledge.exceptions_have.fields.contains(sort.class_name))
    return exception.fields.size() - static_cast<size_t>(fields.end() - found);
  scope.round.translation.exception_needs.fields.insert(sort.class_name);
  scope.knowledge.is_obsolete = true;
  return std::nullopt;
}

}  // namespace kernlift::lower
