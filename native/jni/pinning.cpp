// Both directions between the runtime and dev.kernlift.internal.Pinning.

#include "native/jni/pinning.h"

#include "native/jni/references.h"
#include "native/jni/support.h"
#include "native/runtime/pinned_arrays.h"

namespace kernlift::jni {

bool AdmitPin(JNIEnv* env, size_t bytes) noexcept {
  const Local<jclass> type(env, env->FindClass("dev/kernlift/internal/Pinning"));
  jmethodID admit = ClearException(env) ? nullptr : env->GetStaticMethodID(*type, "admit", "(J)Z");
  if (ClearException(env) || admit == nullptr) return false;
  const jboolean answer = env->CallStaticBooleanMethod(*type, admit, static_cast<jlong>(bytes));
  return !ClearException(env) && answer != JNI_FALSE;
}

extern "C" JNIEXPORT jboolean JNICALL Java_dev_kernlift_internal_Pinning_unpinUnused(JNIEnv* env,
                                                                                     jclass /*type*/,
                                                                                     jlong patience_millis) {
  return Guarded(env, [&]() -> jboolean {
    return runtime::UnpinUnused(std::chrono::milliseconds(patience_millis)) ? JNI_TRUE : JNI_FALSE;
  });
}

}  // namespace kernlift::jni
