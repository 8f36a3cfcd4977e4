#pragma once

#include <jni.h>

#include <cstdint>
#include <vector>

#include "native/jni/references.h"

namespace kernlift::jni {

/// As `System.identityHashCode`.
uint32_t IdentityHashOf(JNIEnv* env, jobject object);

/// Numbers objects by identity, in constant time each, and keeps them alive. They are held in one Java array,
/// since a JVM allows only so many local references. For the thread and the native call that made it.
class ObjectIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  /// An index as any later call can take it up again. It keeps nothing alive.
  struct Memo {
    Weak objects;
    std::vector<uint32_t> hashes;
    std::vector<int32_t> buckets;
  };

  explicit ObjectIndex(JNIEnv* env) : env_(env) {}
  ~ObjectIndex();
  ObjectIndex(const ObjectIndex&) = delete;
  ObjectIndex& operator=(const ObjectIndex&) = delete;

  int32_t size() const { return static_cast<int32_t>(hashes_.size()); }
  /// The object's number, which is the former `size()` if it is new. Needs: not null.
  int32_t Intern(jobject object);
  int32_t Find(jobject object) const;
  Local<> At(int32_t number) const { return {env_, env_->GetObjectArrayElement(objects_, number)}; }
  bool Overlaps(const ObjectIndex& other) const;

  Memo Remember() const { return {Weak(env_, objects_), hashes_, buckets_}; }
  /// Becomes the remembered index if its objects are the array's elements, in order. Needs: empty. Nothing
  /// may be added afterwards.
  bool Recall(const Memo& memo, jobject array);

 private:
  /// The bucket that has the object, or the empty one where it belongs.
  size_t Probe(jobject object, uint32_t hash) const;
  void Grow();

  JNIEnv* env_;
  jobjectArray objects_ = nullptr;
  std::vector<uint32_t> hashes_;
  std::vector<int32_t> buckets_;  ///< Twice as many as `objects_` has room for.
};

}  // namespace kernlift::jni
