#pragma once

#include <jni.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "native/jvm/launch/reading.h"
#include "native/jvm/objects/translation.h"
#include "translator/support/recent_cache.h"

namespace kernlift::jvm {

/// The translations and refusals of one kernel class, the most recently used of each. Safe to share between
/// threads.
class KernelClass {
 public:
  static constexpr size_t kMaxShapes = 64;
  static constexpr size_t kMaxRefusals = 16;

  /// The one for a kernel class, and after it any classes that set such kernels apart. It lives until one of
  /// them has been unloaded and another is asked for.
  static KernelClass& For(JNIEnv* env, jobjectArray key, const std::string& cache_folder);

  KernelClass(std::vector<Weak> key, const std::string& cache_folder)
      : key_(std::move(key)), cache_(cache_folder) {}
  ~KernelClass() { delete spare_.load(); }
  KernelClass(const KernelClass&) = delete;
  KernelClass& operator=(const KernelClass&) = delete;

  /// Finds the kernel's shape among those known, or translates it. Needs: a kernel of exactly this class.
  Result<std::unique_ptr<Reading>> Read(JNIEnv* env, jobject kernel);
  /// The same with much less work, if the kernel reaches the arrays of the reading that was last put aside.
  /// Otherwise null.
  std::unique_ptr<Reading> Reread(JNIEnv* env, jobject kernel);
  void PutAside(std::unique_ptr<Reading> reading);

 private:
  struct Refused {
    Interview interview;
    Diagnostics reasons;
  };

  std::unique_ptr<Reading> Match(JNIEnv* env, jobject kernel);
  std::unique_ptr<Reading> TryReading(JNIEnv* env, jobject kernel,
                                      const std::shared_ptr<const Specialisation>& shape);
  std::optional<Diagnostics> RecallRefusal(JNIEnv* env, jobject kernel);
  Result<std::shared_ptr<const Specialisation>> Specialise(JNIEnv* env, jobject kernel);

  std::vector<Weak> key_;
  runtime::BinaryCache cache_;
  std::atomic<Reading*> spare_{nullptr};  ///< Owned.
  std::atomic<int> rests_{0};  ///< How many readings are not to last, since one lately did so in vain.
  std::mutex adding_;  ///< Held from the last look for a shape to its addition, so that none is added twice.
  RecentCache<Specialisation> shapes_{kMaxShapes};
  RecentCache<Refused> refusals_{kMaxRefusals};
};

}  // namespace kernlift::jvm
