// The native methods of dev.kernlift.internal.bytecode.LoadedCode.

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/jvm/classes/class_directory.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

/// A private field of one of the JDK's classes. Null on a JVM that does not have it.
jfieldID FieldOfJdk(JNIEnv* env, const char* class_name, const char* name, const char* descriptor) {
  const Local<jclass> type(env, Checked(env, env->FindClass(class_name)));
  jfieldID field = env->GetFieldID(*type, name, descriptor);
  return ClearException(env) ? nullptr : field;
}

}  // namespace

extern "C" JNIEXPORT jbyteArray JNICALL
Java_dev_kernlift_internal_bytecode_LoadedCode_classBytes(JNIEnv* env, jclass /*caller*/, jclass type) {
  return Guarded(env, [&]() -> jbyteArray {
    const std::optional<std::vector<uint8_t>> bytes = ReadClass(env, type);
    if (!bytes) return nullptr;
    const auto size = static_cast<jsize>(bytes->size());
    jbyteArray array = Checked(env, env->NewByteArray(size));
    env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes->data()));
    return array;
  });
}

extern "C" JNIEXPORT jint JNICALL Java_dev_kernlift_internal_bytecode_LoadedCode_countRedefinitions(
    JNIEnv* env, jclass /*caller*/, jclass type) {
  return CountRedefinitions(env, type);
}

extern "C" JNIEXPORT jboolean JNICALL
Java_dev_kernlift_internal_bytecode_LoadedCode_makeAccessible(JNIEnv* env, jclass /*caller*/, jobject field) {
  return Guarded(env, [&]() -> jboolean {
    jfieldID is_accessible = FieldOfJdk(env, "java/lang/reflect/AccessibleObject", "override", "Z");
    if (is_accessible == nullptr) return JNI_FALSE;
    env->SetBooleanField(field, is_accessible, JNI_TRUE);
    return JNI_TRUE;
  });
}

}  // namespace kernlift::jni
