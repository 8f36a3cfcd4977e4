#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "translator/classfile/class_library.h"
#include "translator/types/host.h"

namespace kernlift::lower {

/// Ends a dry run that cannot prove its initialiser harmless.
struct Unproven {};

inline void Prove(bool holds) {
  if (!holds) throw Unproven();
}

/// The bits of a primitive, or the number of an object, where 0 is null. It is empty for a primitive that is
/// the same whenever it is computed, but that the dry run does not know.
using DryValue = std::optional<int64_t>;

inline int64_t Known(DryValue value) {
  if (!value) throw Unproven();
  return *value;
}

/// The objects of a dry run: those that it makes, and what cannot change in the host's. Every other access
/// throws `Unproven`.
class DryHeap {
 public:
  DryHeap(Host& host, classfile::ClassLibrary& classes) : host_(host), classes_(classes) {}

  DryValue New(const std::string& class_name, int64_t length = 0);
  /// An object whose insides and identity are not modelled: a string, a `Class`, a lambda.
  DryValue NewOpaque(const std::string& class_name, std::optional<std::string> text = {});

  const std::string& ClassOf(DryValue object) { return At(object).class_name; }
  bool IsOpaque(DryValue object) { return At(object).is_opaque; }
  const std::optional<std::string>& TextOf(DryValue object) { return At(object).text; }
  bool IsInstance(DryValue object, const std::string& class_name);
  bool AreSame(DryValue left, DryValue right);

  /// A final field of a class that is initialised, or that may be.
  DryValue GetStatic(classfile::ResolvedField field) { return ReadFinal(ObjectId::kNull, field); }
  DryValue GetField(DryValue holder, classfile::ResolvedField field);
  void PutField(DryValue holder, classfile::ResolvedField field, DryValue value);

  int64_t LengthOf(DryValue array);
  DryValue GetElement(DryValue array, int64_t index);
  void PutElement(DryValue array, int64_t index, DryValue value);

 private:
  struct Entry {
    std::string class_name;
    ObjectId original = ObjectId::kNull;  ///< For one of the host's.
    bool is_opaque = false;
    bool has_fixed_elements = false;  ///< It is the host's list of an enum's constants.
    std::optional<std::string> text;
    std::map<const classfile::Field*, DryValue> fields;
    std::vector<DryValue> elements;
  };

  Entry& At(DryValue object);
  DryValue Add(Entry entry);
  DryValue Import(ObjectId object);
  DryValue ReadFinal(ObjectId holder, classfile::ResolvedField field);

  Host& host_;
  classfile::ClassLibrary& classes_;
  std::deque<Entry> entries_;
  std::map<ObjectId, DryValue> imported_;
  int64_t size_ = 0;
};

}  // namespace kernlift::lower
