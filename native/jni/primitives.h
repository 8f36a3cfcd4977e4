#pragma once

#include <jni.h>

#include <cstdint>

#include "translator/api/launch.h"
#include "translator/support/primitive.h"

/// JNI's eight functions for each access, chosen by type. Bits are as in `LaunchFacts::scalars`.
namespace kernlift::jni {

uint64_t ReadField(JNIEnv* env, jobject holder, jfieldID field, Primitive type);
uint64_t ReadStaticField(JNIEnv* env, jclass owner, jfieldID field, Primitive type);
void WriteField(JNIEnv* env, jobject holder, jfieldID field, Primitive type, uint64_t bits);
jvalue ToValue(Primitive type, uint64_t bits);

/// These copy elements out of an array and into it. The collector is never held off for more than a few
/// milliseconds, however long the span.
void ReadElements(JNIEnv* env, jobject array, Primitive type, Span span, void* to);
void WriteElements(JNIEnv* env, jobject array, Primitive type, Span span, const void* from);

}  // namespace kernlift::jni
