#pragma once

#include <jni.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "translator/support/diagnostic.h"

/// What every JNI entry point needs. A function that makes a Java object gives one new local reference, and
/// throws `PendingJavaException` where the JVM refuses.
namespace kernlift::jvm {

/// Unwinds to `Guarded`, which leaves the pending Java exception to the caller.
struct PendingJavaException {};

/// Throws `PendingJavaException` if a Java exception is pending.
void CheckJava(JNIEnv* env);

/// Clears the pending Java exception if it is an `OutOfMemoryError`, and says whether it was.
bool ClearOutOfMemory(JNIEnv* env);

/// The result of a JNI call that may have raised an exception.
template <typename T>
T Checked(JNIEnv* env, T result) {
  CheckJava(env);
  return result;
}

/// Raises the C++ exception being handled in Java: `std::bad_alloc` as `OutOfMemoryError`, a cancel as
/// `CancellationException`, and anything else as a `DiagnosticException` that asks for a report. A Java
/// exception that is already pending stays.
void RethrowInJava(JNIEnv* env) noexcept;

/// The body of an entry point. No C++ exception leaves it: Java gets one of its own, and the result is zero.
template <typename Body>
std::invoke_result_t<Body> Guarded(JNIEnv* env, Body&& body) noexcept {
  try {
    return body();
  } catch (...) {
    RethrowInJava(env);
    return std::invoke_result_t<Body>();
  }
}

/// The object behind a pointer that Java holds as a long.
template <typename T>
T* FromHandle(jlong handle) {
  return reinterpret_cast<T*>(handle);
}

/// Frees the local references made in its scope, but for the one given to `Keep`.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env, int capacity = 16);
  ~LocalFrame();
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;

  /// Ends the frame and gives a reference that is valid outside it.
  template <typename T>
  T Keep(T object) {
    is_open_ = false;
    return static_cast<T>(env_->PopLocalFrame(object));
  }

 private:
  JNIEnv* env_;
  bool is_open_ = true;
};

/// An array of `class_name` (with slashes) that holds `convert(env, item)` for each item.
template <typename Items, typename Convert>
jobjectArray NewArray(JNIEnv* env, const char* class_name, const Items& items, Convert convert) {
  LocalFrame frame(env);
  jclass type = Checked(env, env->FindClass(class_name));
  jobjectArray array = Checked(env, env->NewObjectArray(static_cast<jsize>(items.size()), type, nullptr));
  jsize index = 0;
  for (const auto& item : items) {
    const LocalFrame element(env);
    env->SetObjectArrayElement(array, index++, convert(env, item));
    CheckJava(env);
  }
  return frame.Keep(array);
}

/// The array's bytes; none for null.
std::string ToBytes(JNIEnv* env, jbyteArray array);
/// The string in real UTF-8; empty for null.
std::string ToUtf8(JNIEnv* env, jstring text);
/// Decodes any bytes as UTF-8. `NewStringUTF` is unsafe for a driver's text: it needs modified UTF-8.
jstring NewString(JNIEnv* env, std::string_view utf8);
jobjectArray NewStrings(JNIEnv* env, const std::vector<std::string>& texts);
/// A `StackTraceElement[]`.
jobjectArray NewStackTrace(JNIEnv* env, const std::vector<Frame>& frames);
/// A `dev.kernlift.Diagnostic`.
jobject NewDiagnostic(JNIEnv* env, const Diagnostic& diagnostic);
/// A `dev.kernlift.Diagnostic[]`.
jobjectArray NewDiagnostics(JNIEnv* env, const Diagnostics& diagnostics);
/// Leaves a `dev.kernlift.internal.base.DiagnosticException` pending. Needs: at least one diagnostic.
void ThrowDiagnostics(JNIEnv* env, const Diagnostics& diagnostics);

}  // namespace kernlift::jvm
