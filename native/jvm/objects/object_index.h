#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "native/jvm/base/references.h"

namespace kernlift::jvm {

/// From this many rows on, one call of Java for all of them is quicker than JNI's calls for each.
inline constexpr int32_t kMinRowsForJava = 16;

/// Numbers objects by identity, in constant time each, and keeps them alive. They are held by a Java object
/// of the same name, since a JVM allows only so many local references. For the thread and the native call
/// that made it.
class ObjectIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  /// Where `Sort` put an object.
  struct Place {
    int32_t index;  ///< `kAbsent` for null.
    int32_t number;
  };

  explicit ObjectIndex(JNIEnv* env) : env_(env) {}
  ~ObjectIndex();
  ObjectIndex(const ObjectIndex&) = delete;
  ObjectIndex& operator=(const ObjectIndex&) = delete;

  int32_t size() const { return size_; }
  /// The objects by number, and room for more. Valid until the next is added.
  jobjectArray objects() const { return objects_; }
  /// The object's number, which is the former `size()` if it is new. Needs: not null.
  int32_t Intern(jobject object);
  /// Interns each element of the array in the index for its exact class, of which `types` is an array.
  /// Nothing if there is none for some element.
  static std::optional<std::vector<Place>> Sort(jobjectArray array, jobjectArray types,
                                                const std::vector<ObjectIndex*>& indices);
  int32_t Find(jobject object) const;
  Local<> At(int32_t number) const { return {env_, env_->GetObjectArrayElement(objects_, number)}; }
  /// Of the objects from this number on, which must be arrays or strings.
  std::vector<int32_t> LengthsFrom(int32_t number) const;
  bool Overlaps(const ObjectIndex& other) const;
  /// Whether it gives the same objects the same numbers.
  bool Equals(const ObjectIndex& other) const;

  /// This index, as any later call can take it up again.
  Weak Remember() const { return {env_, index_}; }
  /// Becomes the remembered index if its objects are the array's elements, in order. Nothing may be added
  /// afterwards.
  bool Recall(const Weak& remembered, jobject array);

 private:
  /// The Java object, which is made when it is first needed.
  jobject Made();
  /// Follows what Java has added.
  void Refresh();

  JNIEnv* env_;
  jobject index_ = nullptr;
  jobjectArray objects_ = nullptr;
  int32_t size_ = 0;
};

}  // namespace kernlift::jvm
