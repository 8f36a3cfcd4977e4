#include "native/jni/large_arrays.h"

#include "native/jni/array_loan.h"
#include "native/jni/references.h"
#include "native/jni/support.h"
#include "native/runtime/pinned_arrays.h"

namespace kernlift::jni {
namespace {

bool AskOfSize(JNIEnv* env, const char* class_name, const char* question, size_t bytes) noexcept {
  const Local<jclass> type(env, env->FindClass(class_name));
  jmethodID method = ClearException(env) ? nullptr : env->GetStaticMethodID(*type, question, "(J)Z");
  if (ClearException(env) || method == nullptr) return false;
  const jboolean answer = env->CallStaticBooleanMethod(*type, method, static_cast<jlong>(bytes));
  return !ClearException(env) && answer != JNI_FALSE;
}

/// A JVM that lends copies, as under `-Xcheck:jni`, gives each loan its own.
bool LendsOriginals(JNIEnv* env) {
  const Local<> probe(env, Checked(env, env->NewByteArray(1)));
  const ArrayLoan first(env, *probe, false);
  return ArrayLoan(env, *probe, false).elements() == first.elements();
}

}  // namespace

bool AdmitPin(JNIEnv* env, size_t bytes) noexcept {
  return AskOfSize(env, "dev/kernlift/internal/Pinning", "admit", bytes);
}

std::shared_ptr<std::byte> LendLargeArray(JNIEnv* env, jobject array, size_t bytes) noexcept {
  constexpr const char* kHeap = "dev/kernlift/internal/Heap";
  const bool never_moves = AskOfSize(env, kHeap, "neverMoves", bytes);
  if (!never_moves && !AskOfSize(env, kHeap, "holdsFreely", bytes)) return nullptr;
  try {
    if (!LendsOriginals(env)) return nullptr;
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
