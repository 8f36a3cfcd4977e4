#pragma once

#include <jni.h>

#include <string>
#include <utility>

namespace kernlift::jvm {

/// Owns a local reference, for loops that would otherwise make one for each turn.
template <typename T = jobject>
class Local {
 public:
  Local(JNIEnv* env, jobject object) : env_(env), object_(static_cast<T>(object)) {}
  Local(Local&& other) noexcept : env_(other.env_), object_(std::exchange(other.object_, nullptr)) {}
  Local& operator=(Local&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() {
    if (object_ != nullptr) env_->DeleteLocalRef(object_);
  }

  T operator*() const { return object_; }
  /// Leaves the reference to its frame.
  T Release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  JNIEnv* env_;
  T object_;
};

/// Owns a reference that does not keep its object alive. Any Java thread may use or destroy it.
class Weak {
 public:
  Weak() = default;
  Weak(JNIEnv* env, jobject object);
  Weak(Weak&& other) noexcept : vm_(other.vm_), object_(std::exchange(other.object_, nullptr)) {}
  Weak& operator=(Weak&& other) noexcept;
  Weak(const Weak&) = delete;
  Weak& operator=(const Weak&) = delete;
  ~Weak();

  /// The calling thread's.
  JNIEnv* env() const;
  bool Is(JNIEnv* env, jobject object) const { return env->IsSameObject(object_, object) != JNI_FALSE; }
  bool IsGone(JNIEnv* env) const { return Is(env, nullptr); }
  /// Needs: something else keeps the object alive while the result is in use.
  jobject Peek() const { return object_; }
  /// Null once the object has been collected.
  template <typename T = jobject>
  Local<T> Lock(JNIEnv* env) const {
    return {env, env->NewLocalRef(object_)};
  }

 private:
  JavaVM* vm_ = nullptr;
  jweak object_ = nullptr;
};

/// A class that stays loaded for as long as this copy of the library is in use, with its static methods. It
/// does not keep Kernlift's own class loader alive.
class KnownClass {
 public:
  KnownClass(JNIEnv* env, const char* name);

  jclass operator*() const { return type_; }
  jmethodID StaticMethod(JNIEnv* env, const char* name, const char* descriptor) const;

 private:
  jclass type_;
};

/// An instance method of the object's class.
jmethodID MethodOf(JNIEnv* env, jobject object, const char* name, const char* descriptor);

/// The string as class files spell text.
std::string ToModifiedUtf8(JNIEnv* env, jstring text);

/// Clears a pending Java exception, and says whether there was one.
bool ClearException(JNIEnv* env);

}  // namespace kernlift::jvm
