#include "native/jvm/objects/rows.h"

#include <algorithm>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"

namespace kernlift::jvm {
namespace {

/// A `ByteBuffer` is counted in ints.
constexpr int64_t kMaxColumnRows = int64_t{1} << 24;
/// Short rows pass through an array that stays in the processor's cache.
constexpr size_t kRelayBytes = size_t{32} << 10;

struct RowsClass {
  explicit RowsClass(JNIEnv* env)
      : type(env, "dev/kernlift/internal/upcall/Rows"),
        referents(type.StaticMethod(env, "referents",
                                    "([Ljava/lang/Object;IILjava/lang/reflect/Field;)[Ljava/lang/Object;")),
        copy_column(type.StaticMethod(
            env, "copyColumn", "([Ljava/lang/Object;IILjava/lang/reflect/Field;Ljava/nio/ByteBuffer;Z)Z")),
        relay(type.StaticMethod(env, "newRelay", "([Ljava/lang/Object;I)Ljava/lang/Object;")),
        copy_elements(
            type.StaticMethod(env, "copyElements", "([Ljava/lang/Object;IILjava/lang/Object;IZ)V")) {}

  KnownClass type;
  jmethodID referents;
  jmethodID copy_column;
  jmethodID relay;
  jmethodID copy_elements;
};

const RowsClass& TheRowsClass(JNIEnv* env) {
  static const RowsClass known(env);
  return known;
}

/// Null if the field's own type cannot be loaded.
Local<> Reflect(JNIEnv* env, const ObjectIndex& table, jfieldID field) {
  const Local<jclass> type(env, env->GetObjectClass(*table.At(0)));
  Local<> reflected(env, env->ToReflectedField(*type, field, JNI_FALSE));
  ClearException(env);
  return reflected;
}

bool CopyColumn(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field, Primitive type,
                void* values, jboolean into_rows) {
  const RowsClass& known = TheRowsClass(env);
  const Local<> reflected = Reflect(env, table, field);
  if (!reflected) return false;
  const auto size = static_cast<int64_t>(SizeOf(type));
  for (int64_t begin = rows.begin; begin < rows.end; begin += kMaxColumnRows) {
    const int64_t end = std::min(rows.end, begin + kMaxColumnRows);
    std::byte* piece = static_cast<std::byte*>(values) + (begin - rows.begin) * size;
    const Local<> buffer(env, env->NewDirectByteBuffer(piece, (end - begin) * size));
    if (ClearException(env) || !buffer) return false;
    const jboolean is_done = env->CallStaticBooleanMethod(*known.type, known.copy_column, table.objects(),
                                                          static_cast<jint>(begin), static_cast<jint>(end),
                                                          *reflected, *buffer, into_rows);
    if (ClearException(env) || is_done == JNI_FALSE) return false;
  }
  return true;
}

/// Carries the span through one array, a piece at a time. `exchange(relay, count, bytes_done)` empties that
/// array, or fills it if the elements go into the rows.
template <typename Exchange>
bool CopyShortRows(JNIEnv* env, const ObjectIndex& table, const std::vector<int64_t>& starts, Primitive type,
                   Span span, jboolean into_rows, Exchange exchange) {
  const RowsClass& known = TheRowsClass(env);
  const int64_t length = std::min(LengthOf(span), static_cast<int64_t>(kRelayBytes / SizeOf(type)));
  const Local<> relay(
      env, env->CallStaticObjectMethod(*known.type, known.relay, table.objects(), static_cast<jint>(length)));
  if (ClearException(env)) return false;
  for (int64_t first = span.begin; first < span.end; first += length) {
    const int64_t count = std::min(length, span.end - first);
    const size_t bytes_done = static_cast<size_t>(first - span.begin) * SizeOf(type);
    const auto row = std::ranges::upper_bound(starts, first) - 1;
    if (into_rows == JNI_TRUE) exchange(*relay, count, bytes_done);
    env->CallStaticVoidMethod(*known.type, known.copy_elements, table.objects(),
                              static_cast<jint>(row - starts.begin()), static_cast<jint>(first - *row),
                              *relay, static_cast<jint>(count), into_rows);
    if (ClearException(env)) return false;
    if (into_rows == JNI_FALSE) exchange(*relay, count, bytes_done);
  }
  return true;
}

}  // namespace

Local<jobjectArray> ReadReferents(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field) {
  const RowsClass& known = TheRowsClass(env);
  const Local<> reflected = field == nullptr ? Local<>(env, nullptr) : Reflect(env, table, field);
  if (field != nullptr && !reflected) return {env, nullptr};
  jobject referents =
      env->CallStaticObjectMethod(*known.type, known.referents, table.objects(),
                                  static_cast<jint>(rows.begin), static_cast<jint>(rows.end), *reflected);
  return {env, ClearException(env) ? nullptr : referents};
}

bool ReadColumn(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field, Primitive type, void* to) {
  return CopyColumn(env, table, rows, field, type, to, JNI_FALSE);
}

bool WriteColumn(JNIEnv* env, const ObjectIndex& table, Span rows, jfieldID field, Primitive type,
                 const void* from) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): JNI has no buffer that is only read.
  return CopyColumn(env, table, rows, field, type, const_cast<void*>(from), JNI_TRUE);
}

bool ReadShortRows(JNIEnv* env, const ObjectIndex& table, const std::vector<int64_t>& starts, Primitive type,
                   Span span, void* to) {
  return CopyShortRows(env, table, starts, type, span, JNI_FALSE,
                       [&](jobject relay, int64_t count, size_t done) {
                         GetRegion(env, relay, type, {0, count}, static_cast<std::byte*>(to) + done);
                       });
}

bool WriteShortRows(JNIEnv* env, const ObjectIndex& table, const std::vector<int64_t>& starts, Primitive type,
                    Span span, const void* from) {
  return CopyShortRows(env, table, starts, type, span, JNI_TRUE,
                       [&](jobject relay, int64_t count, size_t done) {
                         SetRegion(env, relay, type, {0, count}, static_cast<const std::byte*>(from) + done);
                       });
}

}  // namespace kernlift::jvm
