#include "translator/classfile/class_library.h"

#include <algorithm>

#include "translator/support/format.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::classfile {
namespace {

constexpr const char* kObject = "java/lang/Object";

[[noreturn]] void MissingMember(const char* kind, const MemberName& member) {
  throw Refusal(codes::kMemberNotFound,
                Format("{} has no {} {}", JavaName(member.owner), kind, ToUtf8(member.name)),
                "The class files do not match each other. Compile them again, together.");
}

std::string_view PackageOf(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

bool Overrides(ResolvedMethod method, ResolvedMethod above) {
  if (method.method->Is(kPrivate) || method.method->Is(kStatic)) return false;
  return above.method->Is(kPublic) || above.method->Is(kProtected) ||
         PackageOf(method.owner->name) == PackageOf(above.owner->name);
}

}  // namespace

const ClassFile& ClassLibrary::Get(const std::string& name) {
  if (const auto known = classes_.find(name); known != classes_.end()) return known->second;
  const auto bytes = source_(name);
  if (!bytes) {
    throw Refusal(codes::kClassNotFound, Format("the class file of {} cannot be found", JavaName(name)),
                  "Put the class on the class path, where its loader can read it as a resource.");
  }
  Result<ClassFile> parsed = ParseClass(*bytes);
  if (!parsed) {
    const Diagnostic& error = parsed.errors()[0];
    throw Refusal(error.code, Format("the class file of {} cannot be read: {}", JavaName(name), error.cause),
                  error.remedy);
  }
  // A hidden class is loaded under another name than its file has.
  parsed->name = name;
  NoteUses(name, parsed->interfaces);
  NoteUses(name, {parsed->super_name});
  return classes_.emplace(name, std::move(*parsed)).first->second;
}

const std::vector<const ClassFile*>& ClassLibrary::Chain(const std::string& name) {
  if (const auto known = chains_.find(name); known != chains_.end()) return known->second;
  std::vector<const ClassFile*> chain{&Get(name.starts_with('[') ? kObject : name)};
  while (!chain.back()->super_name.empty()) {
    const ClassFile* next = &Get(chain.back()->super_name);
    if (std::ranges::count(chain, next) > 0) Malformed(Format("{} extends itself", JavaName(next->name)));
    chain.push_back(next);
  }
  return chains_[name] = std::move(chain);
}

const std::vector<const ClassFile*>& ClassLibrary::Ancestors(const std::string& name) {
  if (const auto known = ancestors_.find(name); known != ancestors_.end()) return known->second;
  std::vector<const ClassFile*> all = Chain(name);
  for (size_t i = 0; i < all.size(); ++i) {
    for (const std::string& implemented : all[i]->interfaces) {
      const ClassFile* next = &Get(implemented);
      if (std::ranges::count(all, next) == 0) all.push_back(next);
    }
  }
  return ancestors_[name] = std::move(all);
}

bool ClassLibrary::IsSubtype(const std::string& name, const std::string& ancestor) {
  if (name == ancestor || ancestor == kObject) return true;
  if (!name.starts_with('[')) {
    return std::ranges::any_of(Ancestors(name),
                               [&](const ClassFile* above) { return above->name == ancestor; });
  }
  if (!ancestor.starts_with('['))
    return ancestor == "java/lang/Cloneable" || ancestor == "java/io/Serializable";
  const std::string element = name.substr(1);
  const std::string wanted = ancestor.substr(1);
  return IsReference(element) && IsReference(wanted) &&
         IsSubtype(ClassOfDescriptor(element), ClassOfDescriptor(wanted));
}

std::vector<const ClassFile*> ClassLibrary::InitialisedWith(const std::string& name) {
  if (Get(name).Is(kInterface)) return {&Get(name)};
  std::vector<const ClassFile*> all = InterfacesWithCode(name);
  all.insert(all.end(), Chain(name).rbegin(), Chain(name).rend());
  return all;
}

std::vector<const ClassFile*> ClassLibrary::InterfacesWithCode(const std::string& name) {
  const auto is_default = [](const Method& method) { return !method.Is(kAbstract) && !method.Is(kStatic); };
  std::vector<const ClassFile*> interfaces = Ancestors(name);
  std::erase_if(interfaces, [&](const ClassFile* type) {
    return !type->Is(kInterface) || std::ranges::none_of(type->methods, is_default);
  });
  return interfaces;
}

ResolvedField ClassLibrary::ResolveField(const MemberName& field) {
  // Class by class, its interfaces before its superclass.
  for (const ClassFile* owner : Chain(field.owner)) {
    if (const Field* found = owner->FindField(field.name, field.descriptor)) return {owner, found};
    for (const std::string& implemented : owner->interfaces) {
      for (const ClassFile* above : Ancestors(implemented)) {
        if (const Field* found = above->FindField(field.name, field.descriptor)) return {above, found};
      }
    }
  }
  MissingMember("field", field);
}

ResolvedMethod ClassLibrary::FindInInterfaces(const std::string& name, const std::string& method,
                                              const std::string& descriptor) {
  std::vector<ResolvedMethod> candidates;
  for (const ClassFile* owner : Ancestors(name)) {
    const Method* found = owner->Is(kInterface) ? owner->FindMethod(method, descriptor) : nullptr;
    if (found != nullptr && !found->Is(kPrivate) && !found->Is(kStatic)) candidates.push_back({owner, found});
  }
  ResolvedMethod best;
  for (const ResolvedMethod& candidate : candidates) {
    const bool overridden = std::ranges::any_of(candidates, [&](const ResolvedMethod& other) {
      return other.owner != candidate.owner && IsSubtype(other.owner->name, candidate.owner->name);
    });
    if (!overridden && (best.method == nullptr || candidate.method->body)) best = candidate;
  }
  return best;
}

ResolvedMethod ClassLibrary::ResolveMethod(const MemberName& method) {
  for (const ClassFile* owner : Chain(method.owner)) {
    if (const Method* found = owner->FindMethod(method.name, method.descriptor)) return {owner, found};
  }
  const ResolvedMethod inherited = FindInInterfaces(method.owner, method.name, method.descriptor);
  if (inherited.method == nullptr) MissingMember("method", method);
  return inherited;
}

ResolvedMethod ClassLibrary::SelectMethod(const std::string& receiver, ResolvedMethod declared) {
  const Method& wanted = *declared.method;
  if (wanted.Is(kPrivate)) return declared;
  // From the top down, since a package-private method is overridden only through a chain of overriders.
  const std::vector<const ClassFile*>& chain = Chain(receiver);
  const auto top = std::ranges::find(chain, declared.owner);
  ResolvedMethod selected = declared;
  for (auto below = std::make_reverse_iterator(top); below != chain.rend(); ++below) {
    const ResolvedMethod candidate{*below, (*below)->FindMethod(wanted.name, wanted.descriptor)};
    const bool hidden =
        candidate.owner->name == kObject && candidate.method != nullptr && !candidate.method->Is(kPublic);
    if (candidate.method == nullptr || hidden) continue;
    if (Overrides(candidate, selected) || Overrides(candidate, declared)) selected = candidate;
  }
  if (!selected.owner->Is(kInterface)) return selected;
  const ResolvedMethod inherited = FindInInterfaces(receiver, wanted.name, wanted.descriptor);
  return inherited.method != nullptr ? inherited : declared;
}

const std::vector<ResolvedField>& ClassLibrary::InstanceFields(const std::string& name) {
  if (const auto known = instance_fields_.find(name); known != instance_fields_.end()) return known->second;
  std::vector<ResolvedField> fields;
  const std::vector<const ClassFile*>& chain = Chain(name);
  for (auto owner = chain.rbegin(); owner != chain.rend(); ++owner) {
    for (const Field& field : (*owner)->fields) {
      if (!field.Is(kStatic)) fields.push_back({*owner, &field});
    }
  }
  return instance_fields_[name] = std::move(fields);
}

}  // namespace kernlift::classfile
