// The native methods of dev.kernlift.internal.base.Cancellation.

#include "native/runtime/base/cancellation.h"

#include <utility>

#include "native/jvm/base/support.h"

namespace kernlift::jni {

using namespace jvm;

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_base_Cancellation_attachFlag(JNIEnv* env,
                                                                                           jclass /*type*/) {
  return Guarded(env, [] { return reinterpret_cast<jlong>(runtime::cancel_flag = new std::atomic<bool>()); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_base_Cancellation_raiseFlag(JNIEnv* /*env*/,
                                                                                         jclass /*type*/,
                                                                                         jlong flag) {
  *FromHandle<std::atomic<bool>>(flag) = true;
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_base_Cancellation_detachFlag(JNIEnv* /*env*/,
                                                                                          jclass /*type*/) {
  delete std::exchange(runtime::cancel_flag, nullptr);
}

}  // namespace kernlift::jni
