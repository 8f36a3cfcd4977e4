#include "translator/lift/locations.h"

#include <utility>

#include "translator/classfile/names.h"

namespace kernlift::lift {
namespace {

/// Kotlin marks the code of an inlined function with a variable that is named after it.
std::string InlinedFunctionAt(classfile::ResolvedMethod method, uint32_t offset) {
  constexpr std::string_view kMark = "$i$f$";
  const classfile::ConstantPool& pool = method.owner->pool;
  std::string_view name = "inlined";
  uint32_t latest = 0;
  for (const classfile::LocalName& local : method.method->body.value().locals) {
    const bool is_inner =
        latest <= local.begin && local.begin <= offset && offset - local.begin < local.length;
    if (!is_inner || pool.TagAt(local.name) != classfile::Tag::kUtf8 ||
        !pool.Utf8(local.name).starts_with(kMark))
      continue;
    name = std::string_view(pool.Utf8(local.name)).substr(kMark.size());
    latest = local.begin;
  }
  return classfile::ToUtf8(name.substr(0, name.find('\\')));
}

}  // namespace

ir::LocationId LocationOf(classfile::ResolvedMethod method, uint32_t offset, Tables& tables) {
  const classfile::ClassFile& owner = *method.owner;
  const std::optional<classfile::Body>& body = method.method->body;
  Frame frame{classfile::JavaName(owner.name), classfile::ToUtf8(method.method->name),
              classfile::ToUtf8(owner.source_file), body ? body->LineAt(offset) : 0};
  const auto origin = body ? owner.source_map.OriginOf(frame.line) : std::nullopt;
  if (!origin) return tables.Intern(frame);
  const bool is_of_library = origin->path.starts_with("kotlin/") && !owner.name.starts_with("kotlin/");
  if (!is_of_library && origin->line == frame.line && origin->file == owner.source_file)
    return tables.Intern(frame);

  const auto call = owner.source_map.InlinedAt(frame.line);
  const classfile::SourceMap::Place& own = call ? *call : *origin;
  frame.traced_class = frame.class_name;
  // Without a call, the whole class is a copy of one in an inlined function, as for the comparator of
  // sortedBy.
  if (!call && is_of_library) frame.class_name = classfile::JavaName(origin->path);
  frame.traced_file = std::exchange(frame.file, classfile::ToUtf8(own.file));
  frame.traced_line = std::exchange(frame.line, own.line);
  const ir::LocationId caller = tables.Intern(frame);
  if (!call || origin->path.starts_with("kotlin/")) return caller;
  return tables.Intern({.class_name = classfile::JavaName(origin->path),
                        .method = InlinedFunctionAt(method, offset),
                        .file = classfile::ToUtf8(origin->file),
                        .line = origin->line,
                        .is_inlined = true},
                       caller);
}

}  // namespace kernlift::lift
