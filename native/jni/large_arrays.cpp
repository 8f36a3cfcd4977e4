#include "native/jni/large_arrays.h"

#include <atomic>
#include <cstdint>

#include "native/jni/array_loan.h"
#include "native/jni/references.h"
#include "native/jni/support.h"
#include "native/runtime/pinned_arrays.h"

namespace kernlift::jni {
namespace {

template <typename Answer, typename... Arguments>
Answer AskJava(JNIEnv* env, Answer (JNIEnv::*call)(jclass, jmethodID, ...), const char* class_name,
               const char* question, const char* descriptor, Arguments... arguments) {
  const Local<jclass> type(env, Checked(env, env->FindClass(class_name)));
  jmethodID method = Checked(env, env->GetStaticMethodID(*type, question, descriptor));
  return Checked(env, (env->*call)(*type, method, arguments...));
}

/// A JVM that lends copies, as under `-Xcheck:jni`, gives each loan its own.
bool LendsOriginals(JNIEnv* env) {
  const Local<> probe(env, Checked(env, env->NewByteArray(1)));
  const ArrayLoan first(env, *probe, false);
  return ArrayLoan(env, *probe, false).elements() == first.elements();
}

/// The sizes from which an array never moves, and from which it can be held with no thread kept waiting.
struct HeapPromise {
  std::atomic<size_t> never_moves_from{SIZE_MAX};
  std::atomic<size_t> holds_freely_from{SIZE_MAX};
  std::atomic<bool> is_known{false};
};

/// Threads may ask side by side, since no lock may be held while a class is initialised.
const HeapPromise& PromiseOfHeap(JNIEnv* env) {
  static HeapPromise promise;
  if (promise.is_known) return promise;
  const auto size = [env](const char* question) {
    return static_cast<size_t>(
        AskJava(env, &JNIEnv::CallStaticLongMethod, "dev/kernlift/internal/Heap", question, "()J"));
  };
  if (LendsOriginals(env)) {
    promise.never_moves_from = size("neverMovesFrom");
    promise.holds_freely_from = size("holdsFreelyFrom");
  }
  promise.is_known = true;
  return promise;
}

}  // namespace

bool AdmitPin(JNIEnv* env, size_t bytes) noexcept {
  try {
    return AskJava(env, &JNIEnv::CallStaticBooleanMethod, "dev/kernlift/internal/Pinning", "admit", "(J)Z",
                   static_cast<jlong>(bytes)) != JNI_FALSE;
  } catch (...) {
    ClearException(env);
    return false;
  }
}

std::shared_ptr<std::byte> LendLargeArray(JNIEnv* env, jobject array, size_t bytes) noexcept {
  try {
    const HeapPromise& promise = PromiseOfHeap(env);
    const bool never_moves = bytes >= promise.never_moves_from;
    if (!never_moves && bytes < promise.holds_freely_from) return nullptr;
    const auto loan = std::make_shared<ArrayLoan>(env, array, true);
    return {never_moves ? nullptr : loan, loan->elements()};
  } catch (...) {
    ClearException(env);
    return nullptr;
  }
}

extern "C" JNIEXPORT jboolean JNICALL Java_dev_kernlift_internal_Pinning_unpinUnused(JNIEnv* env,
                                                                                     jclass /*type*/,
                                                                                     jlong patience_millis) {
  return Guarded(env, [&]() -> jboolean {
    return runtime::UnpinUnused(std::chrono::milliseconds(patience_millis)) ? JNI_TRUE : JNI_FALSE;
  });
}

}  // namespace kernlift::jni
