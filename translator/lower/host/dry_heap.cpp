#include "translator/lower/host/dry_heap.h"

#include "translator/classfile/boxes.h"
#include "translator/classfile/names.h"

namespace kernlift::lower {

DryValue DryHeap::New(const std::string& class_name, int64_t length) {
  // An initialiser that takes more could run out of memory.
  constexpr int64_t kMaxElements = 1 << 20;
  constexpr int64_t kElementsPerObject = 16;
  Prove((size_ += kElementsPerObject + length) <= kMaxElements);
  return Add({.class_name = class_name, .elements = std::vector<DryValue>(static_cast<size_t>(length), 0)});
}

DryValue DryHeap::NewOpaque(const std::string& class_name, std::optional<std::string> text) {
  const DryValue object = New(class_name);
  At(object).is_opaque = true;
  At(object).text = std::move(text);
  return object;
}

bool DryHeap::IsInstance(DryValue object, const std::string& class_name) {
  if (object == 0) return false;
  const bool holds = classes_.IsSubtype(ClassOf(object), class_name);
  // A lambda may implement more than the interface that stands for its class.
  Prove(holds || !IsOpaque(object));
  return holds;
}

bool DryHeap::AreSame(DryValue left, DryValue right) {
  if (left == right || left == 0 || right == 0) return left == right;
  Prove(!IsOpaque(left) && !IsOpaque(right) && !classfile::Unboxed(ClassOf(left)));
  return false;
}

DryValue DryHeap::GetField(DryValue holder, classfile::ResolvedField field) {
  Entry& entry = At(holder);
  Prove(!entry.is_opaque);
  if (entry.original != ObjectId::kNull) return ReadFinal(entry.original, field);
  return entry.fields.try_emplace(field.field, 0).first->second;
}

void DryHeap::PutField(DryValue holder, classfile::ResolvedField field, DryValue value) {
  Prove(At(holder).original == ObjectId::kNull);
  At(holder).fields[field.field] = value;
}

int64_t DryHeap::LengthOf(DryValue array) {
  const Entry& entry = At(array);
  Prove(entry.class_name.starts_with('['));
  return entry.original == ObjectId::kNull ? std::ssize(entry.elements) : host_.LengthOf(entry.original);
}

DryValue DryHeap::GetElement(DryValue array, int64_t index) {
  Prove(index >= 0 && index < LengthOf(array));
  const Entry& entry = At(array);
  if (entry.original == ObjectId::kNull) return entry.elements[static_cast<size_t>(index)];
  Prove(entry.has_fixed_elements);
  return Import(host_.ElementOf(entry.original, static_cast<int32_t>(index)));
}

void DryHeap::PutElement(DryValue array, int64_t index, DryValue value) {
  Entry& entry = At(array);
  Prove(index >= 0 && index < std::ssize(entry.elements));
  const std::string_view element = std::string_view(entry.class_name).substr(1);
  Prove(!classfile::IsReference(element) || value == 0 ||
        IsInstance(value, classfile::ClassOfDescriptor(element)));
  entry.elements[static_cast<size_t>(index)] = value;
}

DryHeap::Entry& DryHeap::At(DryValue object) {
  const int64_t number = Known(object);
  Prove(number > 0 && number <= std::ssize(entries_));
  return entries_[static_cast<size_t>(number - 1)];
}

DryValue DryHeap::Add(Entry entry) {
  entries_.push_back(std::move(entry));
  return std::ssize(entries_);
}

DryValue DryHeap::Import(ObjectId object) {
  if (object == ObjectId::kNull) return 0;
  DryValue& number = imported_[object];
  if (!number) number = Add({host_.ClassOf(object), object});
  return number;
}

DryValue DryHeap::ReadFinal(ObjectId holder, classfile::ResolvedField field) {
  const classfile::Field& declared = *field.field;
  // System's streams are declared final, and can be set all the same.
  Prove(declared.Is(classfile::kFinal) && field.owner->name != "java/lang/System");
  const FieldName name{field.owner->name, declared.name, declared.descriptor};
  if (!classfile::IsReference(declared.descriptor)) {
    const std::optional<uint64_t> bits = host_.ReadConstant(holder, name);
    if (!bits) throw Unproven();
    return static_cast<int64_t>(*bits);
  }
  const std::optional<ObjectId> referent = host_.ReadReference(holder, name);
  if (!referent) throw Unproven();
  const DryValue value = Import(*referent);
  if (value != 0 && declared.name.ends_with("$VALUES") && declared.descriptor.starts_with("[L"))
    At(value).has_fixed_elements = true;
  return value;
}

}  // namespace kernlift::lower
