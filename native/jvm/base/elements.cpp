#include "native/jvm/base/elements.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <string>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/runtime/base/streaming_copy.h"
#include "native/runtime/base/workers.h"
#include "native/runtime/memory/host_buffer.h"

namespace kernlift::jvm {
namespace {

/// Java stores this many elements one by one in the time that JNI takes to store one run.
constexpr int64_t kElementsPerRun = 16;
/// And this many runs take as long as calling Java.
constexpr int64_t kRunsPerCall = 32;

JavaVM* workers_vm = nullptr;

/// Lets Java read native memory.
Local<> ViewOf(JNIEnv* env, const void* memory, size_t bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): JNI has no buffer that is only read.
  return {env, env->NewDirectByteBuffer(const_cast<void*>(memory), static_cast<jlong>(bytes))};
}

/// The critical region ends at once, so that no collection has to wait for it.
std::byte* AddressOf(JNIEnv* env, jobject array) {
  void* elements = env->GetPrimitiveArrayCritical(static_cast<jarray>(array), nullptr);
  if (elements != nullptr)
    env->ReleasePrimitiveArrayCritical(static_cast<jarray>(array), elements, JNI_ABORT);
  return static_cast<std::byte*>(elements);
}

/// A JVM that gives copies, as under `-Xcheck:jni`, gives each region its own.
bool GivesOriginals(JNIEnv* env) {
  const Local<jarray> probe(env, Checked(env, env->NewByteArray(1)));
  void* first = env->GetPrimitiveArrayCritical(*probe, nullptr);
  if (first == nullptr) return false;
  const bool is_same = AddressOf(env, *probe) == first;
  env->ReleasePrimitiveArrayCritical(*probe, first, JNI_ABORT);
  return is_same;
}

/// Threads may ask side by side, since no lock may be held while a class is initialised.
uint64_t NeverMovesFrom(JNIEnv* env) {
  static std::atomic<uint64_t> known{0};
  if (known != 0) return known;
  const Local<jclass> heap(env, Checked(env, env->FindClass("dev/kernlift/internal/upcall/Heap")));
  jmethodID ask = Checked(env, env->GetStaticMethodID(*heap, "neverMovesFrom", "()J"));
  const jlong bytes = Checked(env, env->CallStaticLongMethod(*heap, ask));
  return known = bytes < INT64_MAX && GivesOriginals(env) ? bytes : INT64_MAX;
}

/// Where a large span lies, if it can be reached without JNI, whose copies read each cache line that they
/// fill.
std::byte* AddressForStreaming(JNIEnv* env, jobject array, Primitive type, Span span) {
  const size_t bytes = static_cast<size_t>(LengthOf(span)) * SizeOf(type);
  if (!runtime::IsWorthStreaming(bytes) || !runtime::RepaysFixedAddress(bytes)) return nullptr;
  const auto length = static_cast<size_t>(env->GetArrayLength(static_cast<jarray>(array)));
  std::byte* elements = FixedAddressOf(env, array, length * SizeOf(type));
  return elements == nullptr ? nullptr : elements + span.begin * SizeOf(type);
}

}  // namespace

void AttachWorkers(JavaVM* vm) {
  workers_vm = vm;
  const auto attach = [] {
    std::string name = "kernlift-copier";
    JavaVMAttachArgs arguments{JNI_VERSION_1_8, name.data(), nullptr};
    void* env = nullptr;
    return workers_vm->AttachCurrentThreadAsDaemon(&env, &arguments) == JNI_OK;
  };
  runtime::SetWorkerHooks({attach, [] { workers_vm->DetachCurrentThread(); }});
}

JNIEnv* CurrentEnv() {
  void* env = nullptr;
  workers_vm->GetEnv(&env, JNI_VERSION_1_8);
  return static_cast<JNIEnv*>(env);
}

void ForEachPiece(JNIEnv* env, jobject object, Span span, Primitive type,
                  const std::function<void(JNIEnv*, jobject, Span)>& work) {
  if (!runtime::IsWorthSharing(static_cast<size_t>(LengthOf(span)) * SizeOf(type)))
    return runtime::ForEachPiece(span, SizeOf(type), [&](Span piece) { work(env, object, piece); });
  const auto release = [env](jobject global) { env->DeleteGlobalRef(global); };
  const std::unique_ptr<_jobject, decltype(release)> shared(env->NewGlobalRef(object), release);
  if (!shared) throw std::bad_alloc();
  runtime::ForEachPiece(span, SizeOf(type), [&](Span piece) { work(CurrentEnv(), shared.get(), piece); });
}

void ReadElements(JNIEnv* env, jobject array, Primitive type, Span span, void* to) {
  if (static_cast<size_t>(LengthOf(span)) * SizeOf(type) <= runtime::kPieceBytes)
    return GetRegion(env, array, type, span, to);
  if (const std::byte* from = AddressForStreaming(env, array, type, span))
    return runtime::StreamingCopy(to, from, static_cast<size_t>(LengthOf(span)) * SizeOf(type));
  ForEachPiece(env, array, span, type, [&](JNIEnv* own, jobject shared, Span piece) {
    GetRegion(own, shared, type, piece,
              static_cast<std::byte*>(to) + (piece.begin - span.begin) * SizeOf(type));
  });
}

void WriteElements(JNIEnv* env, jobject array, Primitive type, Span span, const void* from) {
  if (static_cast<size_t>(LengthOf(span)) * SizeOf(type) <= runtime::kPieceBytes)
    return SetRegion(env, array, type, span, from);
  if (std::byte* to = AddressForStreaming(env, array, type, span))
    return runtime::StreamingCopy(to, from, static_cast<size_t>(LengthOf(span)) * SizeOf(type));
  ForEachPiece(env, array, span, type, [&](JNIEnv* own, jobject shared, Span piece) {
    SetRegion(own, shared, type, piece,
              static_cast<const std::byte*>(from) + (piece.begin - span.begin) * SizeOf(type));
  });
}

ChangeWriter::ChangeWriter(JNIEnv* env, Primitive type) : type_(type) {
  static const KnownClass kScatter(env, "dev/kernlift/internal/upcall/Scatter");
  static jmethodID store =
      kScatter.StaticMethod(env, "store", "(Ljava/lang/Object;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;I)V");
  scatter_class_ = *kScatter;
  scatter_ = store;
}

void ChangeWriter::Write(JNIEnv* env, jobject array, const runtime::Versions& piece) const {
  bool may_scatter = true;
  int64_t runs = 0;
  for (Span run = NextChangedRun(piece, piece.span.begin); !run.empty();
       run = NextChangedRun(piece, run.end)) {
    if (may_scatter && ++runs > kRunsPerCall + (run.begin - piece.span.begin) / kElementsPerRun) {
      if (Scatter(env, array, piece.Part({run.begin, piece.span.end}))) return;
      may_scatter = false;
    }
    SetRegion(env, array, type_, run, piece.Part(run).results);
  }
}

bool ChangeWriter::Scatter(JNIEnv* env, jobject array, const runtime::Versions& piece) const {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it first.
  const auto indices = std::make_unique_for_overwrite<int32_t[]>(static_cast<size_t>(LengthOf(piece.span)));
  const Local<> listed = ViewOf(env, indices.get(), ListChanged(piece, indices.get()) * sizeof(int32_t));
  if (ClearException(env)) return false;
  const Local<> results = ViewOf(env, piece.results, piece.OffsetOf(piece.span.end));
  if (ClearException(env)) return false;
  env->CallStaticVoidMethod(scatter_class_, scatter_, array, *listed, *results,
                            static_cast<jint>(piece.span.begin));
  return !ClearException(env);
}

size_t UpdateAtomically(JNIEnv* env, jobject target, Combiner combiner,
                        std::span<const runtime::Change> changes) {
  static const KnownClass kChanges(env, "dev/kernlift/internal/upcall/AtomicChanges");
  static jmethodID apply = kChanges.StaticMethod(env, "apply", "(Ljava/lang/Object;ILjava/nio/ByteBuffer;)I");
  const Local<> listed = ViewOf(env, changes.data(), changes.size_bytes());
  CheckJava(env);
  return static_cast<size_t>(
      Checked(env, env->CallStaticIntMethod(*kChanges, apply, target, static_cast<jint>(combiner), *listed)));
}

std::byte* FixedAddressOf(JNIEnv* env, jobject array, size_t bytes) noexcept {
  try {
    return bytes >= NeverMovesFrom(env) ? AddressOf(env, array) : nullptr;
  } catch (...) {
    ClearException(env);
    return nullptr;
  }
}

}  // namespace kernlift::jvm
