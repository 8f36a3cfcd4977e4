#pragma once

#include <jni.h>

#include <memory>
#include <string>
#include <vector>

#include "native/jvm/classes/class_resolver.h"
#include "native/jvm/objects/object_index.h"
#include "translator/types/host.h"

namespace kernlift::jvm {

/// Answers the translator from a live kernel object. JNI reads private fields of any module. For the thread
/// and the native call that made it; throws `PendingJavaException`.
class LiveHost final : public Host {
 public:
  LiveHost(JNIEnv* env, jobject kernel);

  /// What the names in its answers mean.
  std::shared_ptr<ClassDirectory> classes() const { return classes_; }
  /// See `ClassResolver::FindClash`.
  std::optional<Diagnostic> FindClash() const { return resolver_.FindClash(); }

  std::optional<std::vector<uint8_t>> ClassBytes(const std::string& name) override;
  void NoteUses(const std::string& user, const std::vector<std::string>& names) override;
  ClassState StateOf(const std::string& name) override;
  ObjectId Kernel() override;
  std::string ClassOf(ObjectId object) override;
  std::optional<ObjectId> ReadReference(ObjectId holder, const FieldName& field) override;
  std::optional<uint64_t> ReadConstant(ObjectId holder, const FieldName& field) override;
  int32_t LengthOf(ObjectId array) override;
  ObjectId ElementOf(ObjectId array, int32_t index) override;
  std::optional<std::string> TextOf(ObjectId string, int32_t limit) override;
  Extent ExtentOf(ObjectId view) override;

 private:
  ObjectId IdOf(jobject object);
  Local<> ObjectOf(ObjectId id) const;
  /// Also checks that it is an array, since JNI checks nothing.
  Local<> ArrayOf(ObjectId id);

  JNIEnv* env_;
  ObjectIndex objects_;
  ObjectIndex seen_classes_;
  std::vector<std::string> class_names_;  ///< By number in `seen_classes_`.
  std::shared_ptr<ClassDirectory> classes_ = std::make_shared<ClassDirectory>();
  ClassResolver resolver_{env_, *classes_};
};

/// The field's id, after its class has been initialised. Null, with no exception pending, if it cannot be or
/// has no such field.
jfieldID FindField(JNIEnv* env, jclass owner, const FieldName& field, bool is_static);

}  // namespace kernlift::jvm
