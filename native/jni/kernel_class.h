#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "native/jni/layout.h"
#include "native/jni/snapshot.h"
#include "native/jni/translation.h"
#include "native/runtime/executable.h"

namespace kernlift::jni {

/// A kernel class translated for one shape.
struct Specialisation {
  std::unique_ptr<runtime::Executable> executable;
  std::shared_ptr<const Layout> layout;
  std::shared_ptr<const ClassDirectory> classes;
};

/// A kernel object read for the specialisation whose shape it has.
struct BoundKernel {
  std::shared_ptr<const Specialisation> specialisation;
  std::unique_ptr<Snapshot> snapshot;
};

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

  /// Finds the kernel's shape among those known, or translates it. Needs: a kernel of exactly this class.
  Result<BoundKernel> Bind(JNIEnv* env, jobject kernel);

 private:
  struct Refused {
    Interview interview;
    Diagnostics reasons;
  };
  /// Most recently used first. A list is replaced, never changed, so it can be read without the lock.
  template <typename T>
  using Recents = std::shared_ptr<const std::vector<std::shared_ptr<const T>>>;

  template <typename T>
  Recents<T> Current(const Recents<T>& list);
  template <typename T>
  void PutFirst(Recents<T>& list, const std::shared_ptr<const T>& item, size_t limit);

  std::optional<BoundKernel> Match(JNIEnv* env, jobject kernel, const Recents<Specialisation>& known);
  std::optional<Diagnostics> RecallRefusal(JNIEnv* env, jobject kernel);
  Result<std::shared_ptr<const Specialisation>> Specialise(JNIEnv* env, jobject kernel);

  std::vector<Weak> key_;
  runtime::BinaryCache cache_;
  std::mutex mutex_;   ///< Guards which lists `shapes_` and `refusals_` point to.
  std::mutex adding_;  ///< Held from the last look for a shape to its addition, so that none is added twice.
  Recents<Specialisation> shapes_ = std::make_shared<std::vector<std::shared_ptr<const Specialisation>>>();
  Recents<Refused> refusals_ = std::make_shared<std::vector<std::shared_ptr<const Refused>>>();
};

}  // namespace kernlift::jni
