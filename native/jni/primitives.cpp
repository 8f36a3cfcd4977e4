#include "native/jni/primitives.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "native/jni/array_loan.h"
#include "native/jni/support.h"
#include "native/runtime/parallel_copy.h"

namespace kernlift::jni {
namespace {

/// JNI's region copies never hold the collector off, but move one word at a time. From this size on it pays
/// to borrow the array for a `memcpy`.
constexpr size_t kMinBorrowedBytes = size_t{2} << 10;
/// A JVM may lend a copy, and write all of it back over what other threads have stored elsewhere in the
/// array.
constexpr size_t kMinBorrowedForWriting = size_t{64} << 10;

template <typename T, typename A>
struct Access {
  using Value = T;
  using Array = A;
  T (JNIEnv::*get)(jobject, jfieldID);
  T (JNIEnv::*get_static)(jclass, jfieldID);
  void (JNIEnv::*set)(jobject, jfieldID, T);
  void (JNIEnv::*get_region)(A, jsize, jsize, T*);
  void (JNIEnv::*set_region)(A, jsize, jsize, const T*);
  T jvalue::*member;
};

#define KL_ACCESS(Name, type, member)                                                      \
  Access<type, type##Array> {                                                              \
    &JNIEnv::Get##Name##Field, &JNIEnv::GetStatic##Name##Field, &JNIEnv::Set##Name##Field, \
        &JNIEnv::Get##Name##ArrayRegion, &JNIEnv::Set##Name##ArrayRegion, &jvalue::member  \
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

size_t BytesOf(Primitive type, Span span) { return static_cast<size_t>(LengthOf(span)) * SizeOf(type); }

/// Makes the move `copy(elements, done, bytes)` for each piece of the span, with the array on loan for that
/// piece.
template <typename Copy>
void Borrow(JNIEnv* env, jobject array, Primitive type, Span span, bool for_writing, Copy copy) {
  KL_INVARIANT(span.begin >= 0 && span.end <= env->GetArrayLength(static_cast<jarray>(array)));
  const size_t first = static_cast<size_t>(span.begin) * SizeOf(type);
  const size_t bytes = BytesOf(type, span);
  for (size_t done = 0; done < bytes; done += kMaxBorrowedBytes) {
    const ArrayLoan loan(env, array, for_writing);
    const runtime::Move move =
        copy(loan.elements() + first + done, done, std::min(bytes - done, kMaxBorrowedBytes));
    runtime::ParallelCopy({&move, 1},
                          for_writing ? runtime::Destination::kHost : runtime::Destination::kDevice);
  }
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

jvalue ToValue(Primitive type, uint64_t bits) {
  jvalue value{};
  WithAccess(type, [&]<typename A>(A access) { value.*access.member = FromBits<typename A::Value>(bits); });
  return value;
}

void ReadElements(JNIEnv* env, jobject array, Primitive type, Span span, void* to) {
  if (BytesOf(type, span) >= kMinBorrowedBytes) {
    Borrow(env, array, type, span, false, [&](const std::byte* elements, size_t done, size_t bytes) {
      return runtime::Move{static_cast<std::byte*>(to) + done, elements, bytes};
    });
    return;
  }
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.get_region)(static_cast<typename A::Array>(array), static_cast<jsize>(span.begin),
                              static_cast<jsize>(span.end - span.begin), static_cast<typename A::Value*>(to));
  });
  CheckJava(env);
}

void WriteElements(JNIEnv* env, jobject array, Primitive type, Span span, const void* from) {
  if (BytesOf(type, span) >= kMinBorrowedForWriting) {
    Borrow(env, array, type, span, true, [&](std::byte* elements, size_t done, size_t bytes) {
      return runtime::Move{elements, static_cast<const std::byte*>(from) + done, bytes};
    });
    return;
  }
  WithAccess(type, [&]<typename A>(A access) {
    (env->*access.set_region)(static_cast<typename A::Array>(array), static_cast<jsize>(span.begin),
                              static_cast<jsize>(span.end - span.begin),
                              static_cast<const typename A::Value*>(from));
  });
  CheckJava(env);
}

}  // namespace kernlift::jni
