#include "native/jvm/base/support.h"

#include <exception>
#include <new>

#include "native/runtime/base/cancellation.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

constexpr const char* kDiagnosticClass = "dev/kernlift/Diagnostic";

template <typename... Arguments>
jobject Construct(JNIEnv* env, const char* class_name, const char* descriptor, Arguments... arguments) {
  jclass type = Checked(env, env->FindClass(class_name));
  jmethodID constructor = Checked(env, env->GetMethodID(type, "<init>", descriptor));
  return Checked(env, env->NewObject(type, constructor, arguments...));
}

jstring CharsetName(JNIEnv* env) { return Checked(env, env->NewStringUTF("UTF-8")); }

jbyteArray NewBytes(JNIEnv* env, std::string_view bytes) {
  const auto length = static_cast<jsize>(bytes.size());
  jbyteArray array = Checked(env, env->NewByteArray(length));
  env->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(bytes.data()));
  return Checked(env, array);
}

jobject NewFrame(JNIEnv* env, const Frame& frame) {
  return Construct(
      env, "java/lang/StackTraceElement", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I)V",
      NewString(env, frame.class_name), NewString(env, frame.method),
      frame.file.empty() ? nullptr : NewString(env, frame.file), frame.line > 0 ? frame.line : -1);
}

void ThrowInternalError(JNIEnv* env, const std::string& what) {
  ThrowDiagnostics(env, {{.code = codes::kInternalError,
                          .stage = Stage::kLaunch,
                          .cause = "internal error: " + what,
                          .remedy = "This is a bug in Kernlift. Please report it with this message."}});
}

void ThrowOutOfMemory(JNIEnv* env) {
  jclass type = env->FindClass("java/lang/OutOfMemoryError");
  if (type != nullptr) env->ThrowNew(type, "Kernlift's native library is out of memory");
}

}  // namespace

void CheckJava(JNIEnv* env) {
  if (env->ExceptionCheck() != JNI_FALSE) throw PendingJavaException();
}

bool ClearOutOfMemory(JNIEnv* env) {
  const LocalFrame frame(env);
  jthrowable pending = env->ExceptionOccurred();
  env->ExceptionClear();
  if (env->IsInstanceOf(pending, Checked(env, env->FindClass("java/lang/OutOfMemoryError"))) != JNI_FALSE)
    return true;
  env->Throw(pending);
  return false;
}

void RethrowInJava(JNIEnv* env) noexcept {
  if (env->ExceptionCheck() != JNI_FALSE) return;
  try {
    try {
      throw;
    } catch (const runtime::Cancelled&) {
      env->ThrowNew(Checked(env, env->FindClass("java/util/concurrent/CancellationException")),
                    "the batch was cancelled");
    } catch (const std::bad_alloc&) {
      ThrowOutOfMemory(env);
    } catch (const std::exception& error) {
      ThrowInternalError(env, error.what());
    } catch (...) {
      ThrowInternalError(env, "an exception of an unknown type");
    }
  } catch (...) {
    if (env->ExceptionCheck() == JNI_FALSE) ThrowOutOfMemory(env);
  }
}

LocalFrame::LocalFrame(JNIEnv* env, int capacity) : env_(env) {
  if (env->PushLocalFrame(capacity) != JNI_OK) throw PendingJavaException();
}

LocalFrame::~LocalFrame() {
  if (is_open_) env_->PopLocalFrame(nullptr);
}

std::string ToBytes(JNIEnv* env, jbyteArray array) {
  if (array == nullptr) return "";
  const jsize length = env->GetArrayLength(array);
  std::string bytes(static_cast<size_t>(length), '\0');
  env->GetByteArrayRegion(array, 0, length, reinterpret_cast<jbyte*>(bytes.data()));
  CheckJava(env);
  return bytes;
}

std::string ToUtf8(JNIEnv* env, jstring text) {
  if (text == nullptr) return "";
  const LocalFrame frame(env);
  jmethodID encode =
      Checked(env, env->GetMethodID(env->GetObjectClass(text), "getBytes", "(Ljava/lang/String;)[B"));
  return ToBytes(
      env, static_cast<jbyteArray>(Checked(env, env->CallObjectMethod(text, encode, CharsetName(env)))));
}

jstring NewString(JNIEnv* env, std::string_view utf8) {
  LocalFrame frame(env);
  return frame.Keep(static_cast<jstring>(
      Construct(env, "java/lang/String", "([BLjava/lang/String;)V", NewBytes(env, utf8), CharsetName(env))));
}

jobjectArray NewStrings(JNIEnv* env, const std::vector<std::string>& texts) {
  return NewArray(env, "java/lang/String", texts, NewString);
}

jobjectArray NewStackTrace(JNIEnv* env, const std::vector<Frame>& frames) {
  return NewArray(env, "java/lang/StackTraceElement", frames, NewFrame);
}

jobject NewDiagnostic(JNIEnv* env, const Diagnostic& diagnostic) {
  LocalFrame frame(env);
  jobjectArray texts = NewStrings(
      env, {diagnostic.cause, diagnostic.remedy, diagnostic.device, diagnostic.log, diagnostic.source_file});
  return frame.Keep(Construct(env, kDiagnosticClass, "(II[Ljava/lang/String;[Ljava/lang/StackTraceElement;)V",
                              static_cast<jint>(diagnostic.code), static_cast<jint>(diagnostic.stage), texts,
                              NewStackTrace(env, diagnostic.path)));
}

jobjectArray NewDiagnostics(JNIEnv* env, const Diagnostics& diagnostics) {
  return NewArray(env, kDiagnosticClass, diagnostics, NewDiagnostic);
}

void ThrowDiagnostics(JNIEnv* env, const Diagnostics& diagnostics) {
  const LocalFrame frame(env);
  env->Throw(
      static_cast<jthrowable>(Construct(env, "dev/kernlift/internal/base/DiagnosticException",
                                        "([Ldev/kernlift/Diagnostic;)V", NewDiagnostics(env, diagnostics))));
}

}  // namespace kernlift::jvm
