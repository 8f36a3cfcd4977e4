#include "native/jvm/base/references.h"

#include "native/jvm/base/support.h"

namespace kernlift::jvm {

Weak::Weak(JNIEnv* env, jobject object) : object_(Checked(env, env->NewWeakGlobalRef(object))) {
  env->GetJavaVM(&vm_);
}

Weak& Weak::operator=(Weak&& other) noexcept {
  std::swap(vm_, other.vm_);
  std::swap(object_, other.object_);
  return *this;
}

Weak::~Weak() {
  if (object_ == nullptr) return;
  if (JNIEnv* current = env()) current->DeleteWeakGlobalRef(object_);
}

JNIEnv* Weak::env() const {
  void* current = nullptr;
  vm_->GetEnv(&current, JNI_VERSION_1_8);
  return static_cast<JNIEnv*>(current);
}

KnownClass::KnownClass(JNIEnv* env, const char* name) {
  const Local<jclass> type(env, Checked(env, env->FindClass(name)));
  type_ = static_cast<jclass>(Checked(env, env->NewWeakGlobalRef(*type)));
}

jmethodID KnownClass::StaticMethod(JNIEnv* env, const char* name, const char* descriptor) const {
  return Checked(env, env->GetStaticMethodID(type_, name, descriptor));
}

jmethodID MethodOf(JNIEnv* env, jobject object, const char* name, const char* descriptor) {
  const Local<jclass> type(env, env->GetObjectClass(object));
  return Checked(env, env->GetMethodID(*type, name, descriptor));
}

std::string ToModifiedUtf8(JNIEnv* env, jstring text) {
  std::string bytes(static_cast<size_t>(env->GetStringUTFLength(text)), '\0');
  env->GetStringUTFRegion(text, 0, env->GetStringLength(text), bytes.data());
  CheckJava(env);
  return bytes;
}

bool ClearException(JNIEnv* env) {
  if (env->ExceptionCheck() == JNI_FALSE) return false;
  env->ExceptionClear();
  return true;
}

}  // namespace kernlift::jvm
