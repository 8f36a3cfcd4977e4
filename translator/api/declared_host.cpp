#include "translator/api/declared_host.h"

#include <algorithm>

#include "translator/classfile/bytecode.h"
#include "translator/classfile/names.h"
#include "translator/lower/heap/memory_spaces.h"
#include "translator/support/format.h"
#include "translator/support/ids.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"
#include "translator/types/shape.h"

namespace kernlift {
namespace {

constexpr ObjectId kDeclaredKernel{1};

bool IsOuterInstance(const FieldName& field) { return field.name.starts_with("this$"); }

using Guards = std::set<std::pair<std::string, std::string>>;

/// The fields in a class's `if (field != null)`, also by way of a local variable.
/// `if (field == null) return` is the opposite jump, and says that the field is needed.
Guards FindGuards(const classfile::ClassFile& type) {
  using enum classfile::Opcode;
  Guards guards;
  for (const classfile::Method& method : type.methods) {
    if (!method.body) continue;
    const std::vector<classfile::Bytecode> code = classfile::Decode(*method.body);
    for (size_t i = 0; i + 1 < code.size(); ++i) {
      if (code[i].opcode != kGetfield && code[i].opcode != kGetstatic) continue;
      const bool is_copied = i + 3 < code.size() && code[i + 1].opcode == kAstore &&
                             code[i + 2].opcode == kAload && code[i + 1].operand == code[i + 2].operand;
      if (code[i + (is_copied ? 3 : 1)].opcode != kIfnull) continue;
      const classfile::MemberName field = type.pool.Member(static_cast<uint32_t>(code[i].operand));
      guards.emplace(field.name, field.descriptor);
    }
  }
  return guards;
}

}  // namespace

DeclaredHost::DeclaredHost(const std::string& kernel_class, ClassLoader load, Policy policy)
    : load_(std::move(load)), classes_(load_), policy_(std::move(policy)), objects_{{}, {kernel_class}} {}

DeclaredHost::DeclaredHost(const std::string& kernel_class, ClassLoader load)
    : DeclaredHost(kernel_class, std::move(load), {}) {}

std::optional<std::vector<uint8_t>> DeclaredHost::ClassBytes(const std::string& name) {
  if (!name.starts_with("java/")) classes_read_.insert(name);
  return load_(name);
}

ClassState DeclaredHost::StateOf(const std::string& /*name*/) { return ClassState::kInitialised; }

ObjectId DeclaredHost::Kernel() { return kDeclaredKernel; }

std::string DeclaredHost::ClassOf(ObjectId object) { return objects_.at(Index(object)).class_name; }

std::optional<ObjectId> DeclaredHost::ReadReference(ObjectId holder, const FieldName& field) {
  const classfile::ClassFile* owner = Find(field.owner);
  const classfile::Field* declared =
      owner != nullptr ? owner->FindField(field.name, field.descriptor) : nullptr;
  // A private array that is null has its declared length, rather than one element.
  if (declared != nullptr && field.descriptor.starts_with('[') && lower::PrivateLength(*declared)) {
    return ObjectId::kNull;
  }
  const std::string class_name = classfile::ClassOfDescriptor(field.descriptor);
  if (policy_.is_cautious && field.descriptor.starts_with('L') && GuardsCode(field)) {
    switches_read_.insert(field);
    if (policy_.switches_off) return ObjectId::kNull;
  }
  return Suppose(holder, field, class_name);
}

std::optional<uint64_t> DeclaredHost::ReadConstant(ObjectId /*holder*/, const FieldName& /*field*/) {
  return std::nullopt;
}

int32_t DeclaredHost::LengthOf(ObjectId /*array*/) { return 1; }

ObjectId DeclaredHost::ElementOf(ObjectId array, int32_t /*index*/) {
  const Object holder = objects_.at(Index(array));
  return Suppose(array, holder.field, classfile::ClassOfDescriptor(holder.class_name.substr(1)));
}

std::optional<std::string> DeclaredHost::TextOf(ObjectId /*string*/, int32_t /*limit*/) {
  return std::nullopt;
}

ObjectId DeclaredHost::Suppose(ObjectId holder, const FieldName& field, const std::string& class_name) {
  if (const auto known = referents_.find({holder, field}); known != referents_.end()) return known->second;
  if (!class_name.starts_with('[')) {
    for (ObjectId above = holder; above != ObjectId::kNull; above = objects_.at(Index(above)).holder) {
      if (ClassOf(above) != class_name) continue;
      const bool is_owner = IsOuterInstance(field) || (above == kDeclaredKernel && above != holder);
      if (policy_.is_cautious && !is_owner) RefuseToSuppose(holder, field);
      return referents_[{holder, field}] = above;
    }
    if (IsUndecided(holder, field, class_name)) RefuseToSuppose(holder, field);
  }
  objects_.push_back({class_name, holder, field});
  return referents_[{holder, field}] = static_cast<ObjectId>(objects_.size() - 1);
}

// An abstract outer class is supposed all the same: most inner classes only use its fields.
bool DeclaredHost::IsUndecided(ObjectId holder, const FieldName& field, const std::string& class_name) {
  const classfile::ClassFile* type = Find(class_name);
  if (type == nullptr || IsOuterInstance(field)) return false;
  if (type->Is(classfile::kAbstract) || type->Is(classfile::kInterface)) return true;
  if (!policy_.is_cautious) return false;
  if (type->super_name == "java/lang/Enum") {
    if (holder == ObjectId::kNull && field.owner == class_name) return false;
    switches_read_.insert(field);
    return !policy_.switches_off;
  }
  if (class_name == kStringClass) {
    // A launch takes the text of a static final field for a constant, which may rule out code.
    const classfile::ClassFile* owner = holder == ObjectId::kNull ? Find(field.owner) : nullptr;
    const classfile::Field* declared =
        owner != nullptr ? owner->FindField(field.name, field.descriptor) : nullptr;
    return declared != nullptr && declared->Is(classfile::kFinal);
  }
  return class_name == "java/lang/Object" || class_name == "java/lang/Class" ||
         policy_.extended.contains(class_name);
}

// The user cannot act on a field inside the JDK, so the one that leads to it is named.
void DeclaredHost::RefuseToSuppose(ObjectId holder, FieldName field) const {
  std::string what = "the run-time object in";
  while (field.owner.starts_with("java/") && holder != ObjectId::kNull && holder != kDeclaredKernel) {
    field = objects_.at(Index(holder)).field;
    holder = objects_.at(Index(holder)).holder;
    what = "the run-time contents of";
  }
  const std::string name = classfile::ToUtf8(field.name);
  throw Refusal(
      codes::kCannotSuppose,
      Format("what happens here depends on {} {}, declared as {}", what,
             name.starts_with("val$") ? name.substr(4) : classfile::SimpleName(field.owner) + "." + name,
             classfile::SimpleName(classfile::ClassOfDescriptor(field.descriptor))),
      codes::kAskTheProgram);
}

bool DeclaredHost::GuardsCode(const FieldName& field) {
  return std::ranges::any_of(classes_read_, [&](const std::string& user) {
    const auto [entry, is_new] = guards_.try_emplace(user);
    if (const classfile::ClassFile* type = is_new ? Find(user) : nullptr) entry->second = FindGuards(*type);
    return entry->second.contains({field.name, field.descriptor});
  });
}

const classfile::ClassFile* DeclaredHost::Find(const std::string& class_name) {
  try {
    return &classes_.Get(class_name);
  } catch (const Refusal&) {
    return nullptr;
  }
}

}  // namespace kernlift
