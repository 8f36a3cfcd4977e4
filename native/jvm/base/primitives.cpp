#include "native/jvm/base/primitives.h"

#include <bit>
#include <type_traits>

#include "native/jvm/base/support.h"

namespace kernlift::jvm {
namespace {

template <typename T, typename A>
struct Access {
  using Value = T;
  using Array = A;
  T (JNIEnv::*get)(jobject, jfieldID);
  T (JNIEnv::*get_static)(jclass, jfieldID);
  void (JNIEnv::*set)(jobject, jfieldID, T);
  void (JNIEnv::*set_static)(jclass, jfieldID, T);
  void (JNIEnv::*get_region)(A, jsize, jsize, T*);
  void (JNIEnv::*set_region)(A, jsize, jsize, const T*);
  T jvalue::*member;
};

#define KL_ACCESS(Name, type, member)                                                                      \
  Access<type, type##Array> {                                                                              \
    &JNIEnv::Get##Name##Field, &JNIEnv::GetStatic##Name##Field, &JNIEnv::Set##Name##Field,                 \
        &JNIEnv::SetStatic##Name##Field, &JNIEnv::Get##Name##ArrayRegion, &JNIEnv::Set##Name##ArrayRegion, \
        &jvalue::member                                                                                    \
  }

template <typename Use>
auto WithAccess(Primitive type, Use use) {
  switch (type) {
    case Primitive::kBoolean: return use(KL_ACCESS(Boolean, jboolean, z));
    case Primitive::kByte: return use(KL_ACCESS(Byte, jbyte, b));
    case Primitive::kChar: return use(KL_ACCESS(Char, jchar, c));
    case Primitive::kShort: return use(KL_ACCESS(Short, jshort, s));
    case Primitive::kInt: return use(KL_ACCESS(Int, jint, i));
    case Primitive::kLong: return use(KL_ACCESS(Long, jlong, j));
    case Primitive::kFloat: return use(KL_ACCESS(Float, jfloat, f));
    case Primitive::kDouble: return use(KL_ACCESS(Double, jdouble, d));
  }
  KL_UNREACHABLE();
}

template <typename T>
uint64_t ToBits(T value) {
  if constexpr (std::is_same_v<T, jfloat>)
    return std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, jdouble>)
    return std::bit_cast<uint64_t>(value);
  else
    return static_cast<uint64_t>(static_cast<int64_t>(value));
}

template <typename T>
T FromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, jfloat>)
    return std::bit_cast<jfloat>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, jdouble>)
    return std::bit_cast<jdouble>(bits);
  else
    return static_cast<T>(bits);
}

}  // namespace

uint64_t ReadField(JNIEnv* env, jobject holder, jfieldID field, Primitive type) {
  return WithAccess(type, [&](auto access) { return ToBits((env->*access.get)(holder, field)); });
}

uint64_t ReadStaticField(JNIEnv* env, jclass owner, jfieldID field, Primitive type) {
  return WithAccess(type, [&](auto access) { return ToBits((env->*access.get_static)(owner, field)); });
}

void WriteField(JNIEnv* env, jobject holder, jfieldID field, Primitive type, uint64_t bits) {
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.set)(holder, field, FromBits<typename A::Value>(bits));
  });
}

void WriteStaticField(JNIEnv* env, jclass owner, jfieldID field, Primitive type, uint64_t bits) {
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.set_static)(owner, field, FromBits<typename A::Value>(bits));
  });
}

jvalue ToValue(Primitive type, uint64_t bits) {
  jvalue value{};
  WithAccess(type, [&]<typename A>(A access) { value.*access.member = FromBits<typename A::Value>(bits); });
  return value;
}

void GetRegion(JNIEnv* env, jobject array, Primitive type, Span span, void* to) {
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.get_region)(static_cast<typename A::Array>(array), static_cast<jsize>(span.begin),
                              static_cast<jsize>(span.end - span.begin), static_cast<typename A::Value*>(to));
  });
  CheckJava(env);
}

void GetCharacters(JNIEnv* env, jobject string, Span span, void* to) {
  env->GetStringRegion(static_cast<jstring>(string), static_cast<jsize>(span.begin),
                       static_cast<jsize>(span.end - span.begin), static_cast<jchar*>(to));
  CheckJava(env);
}

void SetRegion(JNIEnv* env, jobject array, Primitive type, Span span, const void* from) {
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.set_region)(static_cast<typename A::Array>(array), static_cast<jsize>(span.begin),
                              static_cast<jsize>(span.end - span.begin),
                              static_cast<const typename A::Value*>(from));
  });
  CheckJava(env);
}

}  // namespace kernlift::jvm
