#include "native/jvm/classes/class_resolver.h"

#include "translator/classfile/names.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

std::string ElementOf(const std::string& name) {
  return name.starts_with('[') && name.ends_with(';')
             ? classfile::ClassOfDescriptor(name.substr(name.find_first_not_of('[')))
             : name;
}

}  // namespace

void ClassResolver::NoteUse(const std::string& user, const std::string& name) {
  // Only the JDK may define such a class, so every loader agrees on it.
  if (!name.starts_with("java/")) users_[ElementOf(name)].insert(user);
}

Local<jclass> ClassResolver::Resolve(const std::string& name) {
  if (classes_.bound().contains(name)) return classes_.Find(env_, name);
  const auto first_meaning = [&] {
    for (const std::string& user : UsersOf(name)) {
      if (Local<jclass> meaning = MeaningTo(user, name)) return meaning;
    }
    return classes_.Find(env_, name);
  };
  Local<jclass> type = first_meaning();
  if (type) classes_.Bind(env_, name, *type);
  return type;
}

std::optional<Diagnostic> ClassResolver::FindClash() const {
  for (const auto& [name, type] : classes_.bound()) {
    for (const std::string& user : UsersOf(name)) {
      const Local<jclass> meaning = MeaningTo(user, name);
      if (!meaning || type.Is(env_, *meaning)) continue;
      return Diagnostic{
          .code = codes::kClassClash,
          .cause = Format("the kernel uses two classes named {}, from different class loaders: {} means one, "
                          "and the rest of its code or objects another",
                          classfile::JavaName(name), classfile::JavaName(user)),
          .remedy =
              "Keep that class in only one of the loaders, such as by taking its jar out of the plugin."};
    }
  }
  return std::nullopt;
}

std::set<std::string> ClassResolver::UsersOf(const std::string& name) const {
  const auto found = classes_.HasSeveralLoaders() ? users_.find(ElementOf(name)) : users_.end();
  return found == users_.end() ? std::set<std::string>() : found->second;
}

Local<jclass> ClassResolver::MeaningTo(const std::string& user, const std::string& name) const {
  // A remembered refusal is checked without reading the classes, which may leave a user unbound.
  const Local<jclass> type = classes_.Find(env_, user);
  return type ? ResolveClass(env_, name, *type) : Local<jclass>(env_, nullptr);
}

}  // namespace kernlift::jvm
