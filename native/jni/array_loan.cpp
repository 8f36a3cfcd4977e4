#include "native/jni/array_loan.h"

#include <chrono>
#include <new>
#include <thread>

namespace kernlift::jni {
namespace {

/// A return that takes this long has run the collection that another thread was waiting for.
constexpr std::chrono::microseconds kCollectionTime{200};
/// That thread may need a second, fuller one. If it finds an array on loan three times running, the JVM gives
/// it an OutOfMemoryError, so it gets this long to ask.
constexpr std::chrono::milliseconds kCourtesyTime{1};

thread_local int open_loans = 0;

}  // namespace

ArrayLoan::ArrayLoan(JNIEnv* env, jobject array, bool for_writing)
    : env_(env),
      array_(static_cast<jarray>(array)),
      for_writing_(for_writing),
      elements_(static_cast<std::byte*>(env->GetPrimitiveArrayCritical(array_, nullptr))) {
  if (elements_ == nullptr) throw std::bad_alloc();
  ++open_loans;
}

ArrayLoan::~ArrayLoan() {
  using Clock = std::chrono::steady_clock;
  const bool is_last = --open_loans == 0;
  const Clock::time_point start = is_last ? Clock::now() : Clock::time_point();
  env_->ReleasePrimitiveArrayCritical(array_, elements_, for_writing_ ? 0 : JNI_ABORT);
  if (is_last && Clock::now() - start > kCollectionTime) std::this_thread::sleep_for(kCourtesyTime);
}

}  // namespace kernlift::jni
