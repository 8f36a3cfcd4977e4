// The native methods of dev.kernlift.internal.interpreter.Jvm.

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/jvm/classes/loaded_class.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

jfieldID AsField(jlong id) { return reinterpret_cast<jfieldID>(id); }

Primitive PrimitiveNamed(jchar letter) { return PrimitiveOf(static_cast<char>(letter)); }

}  // namespace

extern "C" JNIEXPORT jobject JNICALL
Java_dev_kernlift_internal_interpreter_Jvm_trustedLookup(JNIEnv* env, jclass /*caller*/) {
  return Guarded(env, [&]() -> jobject {
    jclass type = Checked(env, env->FindClass("java/lang/invoke/MethodHandles$Lookup"));
    jfieldID field = env->GetStaticFieldID(type, "IMPL_LOOKUP", "Ljava/lang/invoke/MethodHandles$Lookup;");
    return ClearException(env) || !HasToolInterface(env) ? nullptr : env->GetStaticObjectField(type, field);
  });
}

extern "C" JNIEXPORT jboolean JNICALL
Java_dev_kernlift_internal_interpreter_Jvm_isInitialised(JNIEnv* env, jclass /*caller*/, jclass type) {
  return Guarded(env, [&]() -> jboolean {
    return SettledStateOf(env, type) == ClassState::kInitialised ? JNI_TRUE : JNI_FALSE;
  });
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_interpreter_Jvm_allocate(JNIEnv* env,
                                                                                         jclass /*caller*/,
                                                                                         jclass type) {
  return env->AllocObject(type);
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_interpreter_Jvm_fieldId(
    JNIEnv* env, jclass /*caller*/, jclass owner, jstring name, jstring descriptor, jboolean is_static) {
  return Guarded(env, [&] {
    const auto find = is_static != JNI_FALSE ? &JNIEnv::GetStaticFieldID : &JNIEnv::GetFieldID;
    return reinterpret_cast<jlong>(
        (env->*find)(owner, ToModifiedUtf8(env, name).c_str(), ToModifiedUtf8(env, descriptor).c_str()));
  });
}

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_interpreter_Jvm_getBits(
    JNIEnv* env, jclass /*caller*/, jobject holder, jlong id, jchar type, jboolean is_static) {
  return static_cast<jlong>(
      is_static != JNI_FALSE
          ? ReadStaticField(env, static_cast<jclass>(holder), AsField(id), PrimitiveNamed(type))
          : ReadField(env, holder, AsField(id), PrimitiveNamed(type)));
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_interpreter_Jvm_setBits(
    JNIEnv* env, jclass /*caller*/, jobject holder, jlong id, jchar type, jboolean is_static, jlong bits) {
  is_static != JNI_FALSE
      ? WriteStaticField(env, static_cast<jclass>(holder), AsField(id), PrimitiveNamed(type),
                         static_cast<uint64_t>(bits))
      : WriteField(env, holder, AsField(id), PrimitiveNamed(type), static_cast<uint64_t>(bits));
}

extern "C" JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_interpreter_Jvm_getReference(
    JNIEnv* env, jclass /*caller*/, jobject holder, jlong id, jboolean is_static) {
  return is_static != JNI_FALSE ? env->GetStaticObjectField(static_cast<jclass>(holder), AsField(id))
                                : env->GetObjectField(holder, AsField(id));
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_interpreter_Jvm_setReference(
    JNIEnv* env, jclass /*caller*/, jobject holder, jlong id, jboolean is_static, jobject value) {
  is_static != JNI_FALSE ? env->SetStaticObjectField(static_cast<jclass>(holder), AsField(id), value)
                         : env->SetObjectField(holder, AsField(id), value);
}

}  // namespace kernlift::jni
