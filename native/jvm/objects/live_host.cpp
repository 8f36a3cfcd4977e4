#include "native/jvm/objects/live_host.h"

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"
#include "native/jvm/objects/views.h"
#include "translator/support/ids.h"

namespace kernlift::jvm {
namespace {

constexpr ObjectId kKernelObject{1};

}  // namespace

jfieldID FindField(JNIEnv* env, jclass owner, const FieldName& field, bool is_static) {
  if (owner == nullptr) return nullptr;
  jfieldID id = is_static ? env->GetStaticFieldID(owner, field.name.c_str(), field.descriptor.c_str())
                          : env->GetFieldID(owner, field.name.c_str(), field.descriptor.c_str());
  return ClearException(env) ? nullptr : id;
}

LiveHost::LiveHost(JNIEnv* env, jobject kernel) : env_(env), objects_(env), seen_classes_(env) {
  ClassOf(IdOf(kernel));
}

std::optional<std::vector<uint8_t>> LiveHost::ClassBytes(const std::string& name) {
  const Local<jclass> type = resolver_.Resolve(name);
  if (!type) return std::nullopt;
  if (!name.starts_with("java/")) classes_->Watch(env_, *type);
  return ReadClass(env_, *type);
}

void LiveHost::NoteUses(const std::string& user, const std::vector<std::string>& names) {
  for (const std::string& name : names) resolver_.NoteUse(user, name);
}

ClassState LiveHost::StateOf(const std::string& name) {
  const Local<jclass> type = resolver_.Resolve(name);
  if (!type) return ClassState::kUninitialised;
  const ClassState state = StateOfClass(env_, *type);
  if (state == ClassState::kInitialising) classes_->NoteInitialising(env_, *type);
  return state;
}

ObjectId LiveHost::Kernel() { return kKernelObject; }

std::string LiveHost::ClassOf(ObjectId object) {
  const Local<jclass> type(env_, env_->GetObjectClass(*ObjectOf(object)));
  const auto number = static_cast<size_t>(seen_classes_.Intern(*type));
  if (number == class_names_.size()) class_names_.push_back(classes_->Add(env_, *type));
  return class_names_.at(number);
}

std::optional<ObjectId> LiveHost::ReadReference(ObjectId holder, const FieldName& field) {
  KL_INVARIANT(!IsPrimitiveLetter(field.descriptor.at(0)));
  const Local<jclass> owner = resolver_.Resolve(field.owner);
  jfieldID id = FindField(env_, *owner, field, holder == ObjectId::kNull);
  if (id == nullptr) return std::nullopt;
  if (holder == ObjectId::kNull) return IdOf(*Local<>(env_, env_->GetStaticObjectField(*owner, id)));
  const Local<> object = ObjectOf(holder);
  if (env_->IsInstanceOf(*object, *owner) == JNI_FALSE) return std::nullopt;
  return IdOf(*Local<>(env_, env_->GetObjectField(*object, id)));
}

std::optional<uint64_t> LiveHost::ReadConstant(ObjectId holder, const FieldName& field) {
  KL_INVARIANT(IsPrimitiveLetter(field.descriptor.at(0)));
  const Primitive type = PrimitiveOf(field.descriptor[0]);
  const Local<jclass> owner = resolver_.Resolve(field.owner);
  jfieldID id = FindField(env_, *owner, field, holder == ObjectId::kNull);
  if (id == nullptr) return std::nullopt;
  if (holder != ObjectId::kNull) {
    const Local<> object = ObjectOf(holder);
    if (env_->IsInstanceOf(*object, *owner) == JNI_FALSE) return std::nullopt;
    return ReadField(env_, *object, id, type);
  }
  const uint64_t bits = ReadStaticField(env_, *owner, id, type);
  if (bits == 0 && StateOfClass(env_, *owner) != ClassState::kInitialised) return std::nullopt;
  return bits;
}

int32_t LiveHost::LengthOf(ObjectId array) {
  return env_->GetArrayLength(static_cast<jarray>(*ArrayOf(array)));
}

ObjectId LiveHost::ElementOf(ObjectId array, int32_t index) {
  KL_INVARIANT(!IsPrimitiveLetter(ClassOf(array).at(1)));
  auto* element = env_->GetObjectArrayElement(static_cast<jobjectArray>(*ArrayOf(array)), index);
  return IdOf(*Local<>(env_, Checked(env_, element)));
}

std::optional<std::string> LiveHost::TextOf(ObjectId string, int32_t limit) {
  KL_INVARIANT(ClassOf(string) == "java/lang/String");
  const Local<jstring> text(env_, ObjectOf(string).Release());
  if (env_->GetStringLength(*text) > limit) return std::nullopt;
  return ToModifiedUtf8(env_, *text);
}

Extent LiveHost::ExtentOf(ObjectId view) {
  ArenaHold hold;
  return ReadView(env_, *ObjectOf(view), hold).extent;
}

ObjectId LiveHost::IdOf(jobject object) {
  return object == nullptr ? ObjectId::kNull : static_cast<ObjectId>(objects_.Intern(object) + 1);
}

Local<> LiveHost::ObjectOf(ObjectId id) const {
  KL_INVARIANT(id != ObjectId::kNull && Index(id) <= static_cast<size_t>(objects_.size()));
  return objects_.At(static_cast<int32_t>(id) - 1);
}

Local<> LiveHost::ArrayOf(ObjectId id) {
  KL_INVARIANT(ClassOf(id).starts_with('['));
  return ObjectOf(id);
}

}  // namespace kernlift::jvm
