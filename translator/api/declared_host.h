#pragma once

#include <map>
#include <set>
#include <utility>

#include "translator/classfile/class_library.h"
#include "translator/types/host.h"

namespace kernlift {

/// Stands in for a kernel object that nobody has made, by supposing what it reaches from declared types: no
/// field is null, no two hold one object, each holds exactly its declared class, and each array has one
/// element. A field whose class is already on the way from the kernel leads back to that object, so that the
/// shape is finite. Every class counts as initialised, so that all code is judged.
///
/// Reading a field that only a running program can decide, such as one of an interface type, is refused with
/// `kCannotSuppose`. Translation reports that line and goes on with the others.
class DeclaredHost : public Host {
 public:
  using ClassLoader = classfile::ClassLibrary::Source;

  struct Policy {
    /// Also refuses where a guess could hide code or invent a fault: an `Object`, a `Class`, a static final
    /// string, an enum variable, and a chain of objects of one class.
    bool is_cautious = false;
    /// Classes known to have a subclass. A cautious host refuses a field of one.
    std::set<std::string> extended;
    /// A launch leaves out the code that an object rules out. If this is set, an enum variable equals no
    /// constant, and a field under `if (field != null)` is null.
    bool switches_off = false;
  };

  /// `kernel_class` is spelt as in class files.
  DeclaredHost(const std::string& kernel_class, ClassLoader load, Policy policy);
  DeclaredHost(const std::string& kernel_class, ClassLoader load);

  /// The fields that were read of those that `Policy::switches_off` decides.
  const std::set<FieldName>& switches_read() const { return switches_read_; }

  std::optional<std::vector<uint8_t>> ClassBytes(const std::string& name) override;
  ClassState StateOf(const std::string& name) override;
  ObjectId Kernel() override;
  std::string ClassOf(ObjectId object) override;
  std::optional<ObjectId> ReadReference(ObjectId holder, const FieldName& field) override;
  std::optional<uint64_t> ReadConstant(ObjectId holder, const FieldName& field) override;
  int32_t LengthOf(ObjectId array) override;
  ObjectId ElementOf(ObjectId array, int32_t index) override;
  std::optional<std::string> TextOf(ObjectId string, int32_t limit) override;

 private:
  struct Object {
    std::string class_name;
    ObjectId holder = ObjectId::kNull;
    FieldName field;  ///< Through which it, or the array that holds it, was reached.
  };

  ObjectId Suppose(ObjectId holder, const FieldName& field, const std::string& class_name);
  bool IsUndecided(ObjectId holder, const FieldName& field, const std::string& class_name);
  [[noreturn]] void RefuseToSuppose(ObjectId holder, FieldName field) const;
  bool GuardsCode(const FieldName& field);
  /// Null for a class that cannot be read: the translator then asks for it and says what is wrong.
  const classfile::ClassFile* Find(const std::string& class_name);

  ClassLoader load_;
  classfile::ClassLibrary classes_;
  Policy policy_;
  std::vector<Object> objects_;
  std::map<std::pair<ObjectId, FieldName>, ObjectId> referents_;
  std::set<std::string> classes_read_;
  /// By class, the names and descriptors of the fields that its code tests for null.
  std::map<std::string, std::set<std::pair<std::string, std::string>>> guards_;
  std::set<FieldName> switches_read_;
};

}  // namespace kernlift
