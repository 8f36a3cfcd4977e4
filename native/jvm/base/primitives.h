#pragma once

#include <jni.h>

#include <cstdint>

#include "translator/support/primitive.h"
#include "translator/types/launch.h"

/// JNI's eight functions for each access, chosen by type. Bits are as in `LaunchFacts::scalars`.
namespace kernlift::jvm {

uint64_t ReadField(JNIEnv* env, jobject holder, jfieldID field, Primitive type);
uint64_t ReadStaticField(JNIEnv* env, jclass owner, jfieldID field, Primitive type);
void WriteField(JNIEnv* env, jobject holder, jfieldID field, Primitive type, uint64_t bits);
void WriteStaticField(JNIEnv* env, jclass owner, jfieldID field, Primitive type, uint64_t bits);
jvalue ToValue(Primitive type, uint64_t bits);

/// These copy elements out of an array and into it, on the calling thread. They never open a critical region,
/// in which the JVM could not collect and would give other threads an `OutOfMemoryError`. A collection waits
/// for one to end, so the span should be short.
void GetRegion(JNIEnv* env, jobject array, Primitive type, Span span, void* to);
void SetRegion(JNIEnv* env, jobject array, Primitive type, Span span, const void* from);
/// As `GetRegion`, for a string.
void GetCharacters(JNIEnv* env, jobject string, Span span, void* to);

}  // namespace kernlift::jvm
