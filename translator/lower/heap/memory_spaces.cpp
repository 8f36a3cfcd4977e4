#include "translator/lower/heap/memory_spaces.h"

#include <charconv>

#include "translator/lower/heap/cells.h"
#include "translator/lower/heap/host_objects.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

constexpr const char* kAtomicInteger = "java/util/concurrent/atomic/AtomicInteger";

[[noreturn]] void RefuseSpace(const std::string& name, std::string_view why) {
  throw Refusal(
      codes::kMemorySpace, Format("{} {}", name, why),
      "Give the kernel a field of its own for the array: one-dimensional and primitive if it is private, "
      "rectangular if it is local.");
}

Datum PrivateField(Scope& scope, const Link& link, int32_t limit) {
  const std::string name = scope.graph.NameOf(link.from, *link.field);
  const std::string& type = link.field->descriptor;
  if (classfile::IsReference(type.substr(1)))
    RefuseSpace(name, "is private memory, but not an array of primitives");
  if (link.targets.empty()) return FixedArray(scope, type, std::max(limit, 0), name);
  const int32_t length = scope.graph.FixLength(link.targets[0]);
  if (length > limit) {
    throw Refusal(codes::kPrivateArrayTooLong,
                  Format("{} has {} elements, but is declared as private memory of {}", name, length, limit),
                  Format("Declare it with @PrivateMemorySpace({}), or make the array shorter.", length));
  }
  return FixedArray(scope, type, length, std::to_string(Index(link.targets[0])));
}

void Mark(Scope& scope, std::set<NodeId>& arrays, const Link& link) {
  for (const NodeId target : link.targets) scope.round.is_stale |= arrays.insert(target).second;
}

}  // namespace

const classfile::Annotation* FindKernelAnnotation(const classfile::Declaration& declaration,
                                                  std::string_view name) {
  for (const classfile::Annotation& annotation : declaration.annotations) {
    for (const std::string_view package : {"com/aparapi", "com/amd/aparapi"}) {
      if (annotation.type == Format("{}/Kernel${}", package, name)) return &annotation;
    }
  }
  return nullptr;
}

std::optional<int32_t> PrivateLength(const classfile::Field& field) {
  constexpr std::string_view kSuffix = "_$private$";
  if (const auto* annotation = FindKernelAnnotation(field, "PrivateMemorySpace")) return annotation->value;
  const size_t suffix = field.name.rfind(kSuffix);
  if (suffix == std::string::npos) return std::nullopt;
  const char* end = field.name.data() + field.name.size();
  int32_t length = 0;
  const auto parsed = std::from_chars(field.name.data() + suffix + kSuffix.size(), end, length);
  if (parsed.ec == std::errc() && parsed.ptr == end) return length;
  throw Refusal(codes::kMemorySpace,
                Format("the name {} does not end in a length", classfile::ToUtf8(field.name)),
                "Name it like scratch_$private$16, or use @PrivateMemorySpace(16).");
}

Datum FollowField(Scope& scope, NodeId holder, ir::ValueId row, classfile::ResolvedField resolved) {
  const classfile::Field& field = *resolved.field;
  const LinkId id = scope.graph.Follow(holder, FieldName{resolved.owner->name, field.name, field.descriptor});
  if (!field.descriptor.starts_with('[')) return Referent(scope, id, row);
  const Link& link = scope.graph.shape().links[id];
  const std::optional<int32_t> private_length = PrivateLength(field);
  const bool is_local = FindKernelAnnotation(field, "Local") != nullptr || field.name.ends_with("_$local$");
  const bool is_row = (holder != kStatics && scope.graph[holder].is_table) ||
                      (!link.targets.empty() && scope.graph.TableOf(link.targets[0]) != kNo<NodeId>);
  if (is_row && (is_local || private_length)) {
    RefuseSpace(scope.graph.NameOf(holder, *link.field),
                "is local or private memory, but is reached through an array");
  }
  if (private_length) return PrivateField(scope, link, *private_length);
  if (is_local) Mark(scope, scope.knowledge.local_arrays, link);
  if (FindKernelAnnotation(field, "Constant") != nullptr || field.name.ends_with("_$constant$")) {
    Mark(scope, scope.knowledge.constant_arrays, link);
  }
  return Referent(scope, id, row);
}

Datum FollowElement(Scope& scope, NodeId array, ir::ValueId position) {
  const bool is_local = scope.knowledge.local_arrays.contains(array);
  if (is_local && scope.graph[array].class_name == Format("[L{};", kAtomicInteger)) {
    return scope.Make({Sort::Kind::kLocalAtomic, kAtomicInteger, array}, {scope.code.Wrap(position)});
  }
  const LinkId id = scope.graph.Follow(array, std::nullopt);
  if (is_local) {
    const Link& link = scope.graph.shape().links[id];
    const bool holds_arrays = scope.graph[array].class_name.starts_with("[[");
    if (link.nullable || link.targets.size() > 1 ||
        (!link.targets.empty() && !(holds_arrays && scope.graph[link.targets[0]].regular))) {
      RefuseSpace(scope.graph.NameOf(array),
                  "is local memory, but does not hold distinct arrays of one length");
    }
    Mark(scope, scope.knowledge.local_arrays, link);
  }
  return Referent(scope, id, position);
}

}  // namespace kernlift::lower
