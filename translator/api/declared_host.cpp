#include "translator/api/declared_host.h"

#include <algorithm>

#include "translator/classfile/class_file.h"
#include "translator/classfile/names.h"
#include "translator/support/ids.h"

namespace kernlift {

DeclaredHost::DeclaredHost(const std::string& kernel_class, ClassLoader load)
    : load_(std::move(load)), objects_{{}, {kernel_class}} {}

std::optional<std::vector<uint8_t>> DeclaredHost::ClassBytes(const std::string& name) { return load_(name); }

ObjectId DeclaredHost::Kernel() { return ObjectId{1}; }

std::string DeclaredHost::ClassOf(ObjectId object) { return objects_.at(Index(object)).class_name; }

std::optional<ObjectId> DeclaredHost::ReadReference(ObjectId holder, const FieldName& field) {
  return Suppose(holder, field, field.descriptor);
}

std::optional<uint64_t> DeclaredHost::ReadConstant(const FieldName& /*field*/) { return std::nullopt; }

int32_t DeclaredHost::LengthOf(ObjectId /*array*/) { return 1; }

ObjectId DeclaredHost::ElementOf(ObjectId array, int32_t /*index*/) {
  const Object holder = objects_.at(Index(array));
  return Suppose(array, holder.field, holder.class_name.substr(1));
}

std::string DeclaredHost::TextOf(ObjectId /*string*/) { return ""; }

ObjectId DeclaredHost::Suppose(ObjectId holder, const FieldName& field, const std::string& descriptor) {
  const auto [entry, is_new] = referents_.try_emplace({holder, field}, ObjectId::kNull);
  if (!is_new) return entry->second;
  const std::string class_name = classfile::ClassOfDescriptor(descriptor);
  if (!class_name.starts_with('[')) {
    for (ObjectId above = holder; above != ObjectId::kNull; above = objects_.at(Index(above)).holder) {
      if (ClassOf(above) == class_name) return entry->second = above;
    }
    if (IsAbstract(class_name)) {
      if (std::ranges::count(undecided_fields_, field) == 0) undecided_fields_.push_back(field);
      return ObjectId::kNull;
    }
  }
  objects_.push_back({class_name, holder, field});
  return entry->second = static_cast<ObjectId>(objects_.size() - 1);
}

// A class that cannot be read counts as concrete: the translator then asks for it and says what is wrong.
bool DeclaredHost::IsAbstract(const std::string& class_name) {
  const std::optional<std::vector<uint8_t>> bytes = load_(class_name);
  if (!bytes) return false;
  const Result<classfile::ClassFile> parsed = classfile::ParseClass(*bytes);
  return parsed && (parsed->Is(classfile::kAbstract) || parsed->Is(classfile::kInterface));
}

}  // namespace kernlift
