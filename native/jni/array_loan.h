#pragma once

#include <jni.h>

#include <cstddef>

namespace kernlift::jni {

/// The most that is copied during one loan, which takes a few milliseconds on one core.
inline constexpr size_t kMaxBorrowedBytes = size_t{8} << 20;

/// The elements of a primitive array, which the collector leaves where they are for as long as this exists.
/// Every thread that needs a collection waits meanwhile, and this one may make no JNI call but for another
/// loan. Only G1 from JDK 22 on lifts both rules: it pins the array's region, and goes on collecting.
class ArrayLoan {
 public:
  /// Throws `std::bad_alloc`.
  ArrayLoan(JNIEnv* env, jobject array, bool for_writing);
  ~ArrayLoan();
  ArrayLoan(const ArrayLoan&) = delete;
  ArrayLoan& operator=(const ArrayLoan&) = delete;

  std::byte* elements() const { return elements_; }

 private:
  JNIEnv* env_;
  jarray array_;
  bool for_writing_;
  std::byte* elements_;
};

}  // namespace kernlift::jni
