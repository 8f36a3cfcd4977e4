// The native methods of dev.kernlift.internal.launch.Counters.

#include "native/jvm/base/support.h"
#include "native/runtime/base/statistics.h"

namespace kernlift::jni {

using namespace jvm;

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_Counters_read(JNIEnv* env,
                                                                                   jclass /*type*/,
                                                                                   jint statistic) {
  return Guarded(env, [&]() -> jlong { return runtime::statistics.at(static_cast<size_t>(statistic)); });
}

}  // namespace kernlift::jni
