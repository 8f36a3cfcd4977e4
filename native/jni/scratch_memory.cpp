// The native methods of dev.kernlift.internal.launch.ScratchMemory.

#include <cstdint>
#include <new>

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"

namespace kernlift::jni {

using namespace jvm;

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_launch_ScratchMemory_allocate(JNIEnv* env,
                                                                                              jclass /*type*/,
                                                                                              jlong bytes) {
  return Guarded(env, [&] {
    if (static_cast<uint64_t>(bytes) > SIZE_MAX) throw std::bad_alloc();
    void* memory = operator new(static_cast<size_t>(bytes));
    jobject start = env->NewDirectByteBuffer(memory, 0);
    if (start == nullptr) operator delete(memory);
    return start;
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ScratchMemory_setCapacity(JNIEnv* env,
                                                                                              jclass /*type*/,
                                                                                              jobject view,
                                                                                              jint capacity) {
  Guarded(env, [&] {
    static const KnownClass kBuffer(env, "java/nio/Buffer");
    static jfieldID field = Checked(env, env->GetFieldID(*kBuffer, "capacity", "I"));
    env->SetIntField(view, field, capacity);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_ScratchMemory_free(JNIEnv* env,
                                                                                       jclass /*type*/,
                                                                                       jobject start) {
  operator delete(env->GetDirectBufferAddress(start));
}

}  // namespace kernlift::jni
