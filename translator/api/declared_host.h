#pragma once

#include <functional>
#include <map>
#include <utility>

#include "translator/api/host.h"

namespace kernlift {

/// Stands in for a kernel object that nobody has made, by supposing what it reaches from declared types: no
/// field is null, no two hold one object, each holds exactly its declared class, and each array has one
/// element. A field whose class is already on the way from the kernel leads back to that object, so that the
/// shape is finite.
class DeclaredHost : public Host {
 public:
  using ClassLoader = std::function<std::optional<std::vector<uint8_t>>(const std::string& name)>;

  /// `kernel_class` is spelt as in class files.
  DeclaredHost(const std::string& kernel_class, ClassLoader load);

  /// The fields read so far whose type is abstract or an interface, so that only a run-time object can tell
  /// what the kernel does with them. Each was supposed null: a translation made meanwhile is not the whole
  /// kernel.
  const std::vector<FieldName>& undecided_fields() const { return undecided_fields_; }

  std::optional<std::vector<uint8_t>> ClassBytes(const std::string& name) override;
  ObjectId Kernel() override;
  std::string ClassOf(ObjectId object) override;
  std::optional<ObjectId> ReadReference(ObjectId holder, const FieldName& field) override;
  std::optional<uint64_t> ReadConstant(const FieldName& field) override;
  int32_t LengthOf(ObjectId array) override;
  ObjectId ElementOf(ObjectId array, int32_t index) override;
  std::string TextOf(ObjectId string) override;

 private:
  struct Object {
    std::string class_name;
    ObjectId holder = ObjectId::kNull;
    FieldName field;  ///< Through which it, or the array that holds it, was reached.
  };

  ObjectId Suppose(ObjectId holder, const FieldName& field, const std::string& descriptor);
  bool IsAbstract(const std::string& class_name);

  ClassLoader load_;
  std::vector<Object> objects_;
  std::map<std::pair<ObjectId, FieldName>, ObjectId> referents_;
  std::vector<FieldName> undecided_fields_;
};

}  // namespace kernlift
