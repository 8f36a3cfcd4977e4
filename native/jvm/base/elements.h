#pragma once

#include <jni.h>

#include <functional>
#include <span>

#include "native/runtime/memory/changes.h"
#include "translator/support/primitive.h"
#include "translator/types/launch.h"

/// Moves the elements of Java's arrays, with the runtime's workers where there are many.
namespace kernlift::jvm {

/// Has the runtime's workers join the JVM, so that they can reach its arrays.
void AttachWorkers(JavaVM* vm);

/// The calling thread's, or null if it is not Java's.
JNIEnv* CurrentEnv();

/// As `runtime::ForEachPiece`. `work` gets the environment of whichever thread it runs on, and a reference to
/// `object` that serves there.
void ForEachPiece(JNIEnv* env, jobject object, Span span, Primitive type,
                  const std::function<void(JNIEnv*, jobject, Span)>& work);

void ReadElements(JNIEnv* env, jobject array, Primitive type, Span span, void* to);
void WriteElements(JNIEnv* env, jobject array, Primitive type, Span span, const void* from);

/// Stores the results of one piece that differ from their twins.
class ChangeWriter {
 public:
  /// Needs: a thread of the program's own, which can find Kernlift's classes. Any thread may use the result.
  ChangeWriter(JNIEnv* env, Primitive type);

  void Write(JNIEnv* env, jobject array, const runtime::Versions& piece) const;

 private:
  /// False, with nothing stored, if Java has no memory left.
  bool Scatter(JNIEnv* env, jobject array, const runtime::Versions& piece) const;

  Primitive type_;
  jclass scatter_class_;
  jmethodID scatter_;
};

/// As `HostBuffer::Update`, for an `int[]`, a `long[]`, one atomic object or an array of them.
size_t UpdateAtomically(JNIEnv* env, jobject target, Combiner combiner,
                        std::span<const runtime::Change> changes);

/// As `HostBuffer::FixedAddress`, for an array of so many bytes. It holds for as long as the array lives.
std::byte* FixedAddressOf(JNIEnv* env, jobject array, size_t bytes) noexcept;

}  // namespace kernlift::jvm
