// The native method of dev.kernlift.internal.upcall.Views.

#include "native/jvm/objects/views.h"

#include <array>

#include "native/jvm/base/support.h"

namespace kernlift::jni {

using namespace jvm;

extern "C" JNIEXPORT jlongArray JNICALL Java_dev_kernlift_internal_upcall_Views_readExtent(JNIEnv* env,
                                                                                           jclass /*type*/,
                                                                                           jobject view) {
  return Guarded(env, [&]() -> jlongArray {
    ArenaHold hold;
    const Extent extent = ReadView(env, view, hold).extent;
    if (extent.barred != Barred::kNo) return nullptr;
    const std::array<jlong, 2> ends{static_cast<jlong>(extent.address), static_cast<jlong>(extent.end())};
    jlongArray result = Checked(env, env->NewLongArray(ends.size()));
    env->SetLongArrayRegion(result, 0, ends.size(), ends.data());
    return result;
  });
}

}  // namespace kernlift::jni
