#pragma once

#include <jni.h>

#include <cstdint>
#include <vector>

#include "native/jvm/objects/object_index.h"
#include "translator/support/primitive.h"
#include "translator/types/span.h"

/// Has Java's `Rows` work on many rows of a table at once, where JNI would take some 50 ns for each. A `Span`
/// must not be empty. Each function gives null or false, with no exception pending, where Java may not reach
/// the field or has no memory left; the caller then does the work row by row.
namespace kernlift::jvm {

/// A reference field of each of these rows; with a null field, all their elements.
Local<jobjectArray> ReadReferents(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field);

/// These copy a primitive field of each of these rows.
bool ReadColumn(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field, Primitive type, void* to);
bool WriteColumn(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field, Primitive type,
                 const void* from);

/// These copy a span of the elements of arrays that lie end to end, each from its entry in `starts`. Strings
/// are read as arrays of chars.
bool ReadShortRows(JNIEnv* env, const ObjectIndex& table, const std::vector<int64_t>& starts, Primitive type,
                   Span span, void* to);
bool WriteShortRows(JNIEnv* env, const ObjectIndex& table, const std::vector<int64_t>& starts, Primitive type,
                    Span span, const void* from);

}  // namespace kernlift::jvm
