#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/classfile/reader.h"

namespace kernlift::classfile {

enum class Tag : uint8_t {
  kUnusable = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kField,
  kMethod,
  kInterfaceMethod,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

/// A field or method as an instruction names it, before resolution.
struct MemberName {
  std::string owner;
  std::string name;
  std::string descriptor;
};

enum class HandleKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct MethodHandle {
  HandleKind kind = HandleKind::kInvokeStatic;
  MemberName member;
};

/// A dynamic constant or call site.
struct DynamicName {
  uint16_t bootstrap = 0;
  std::string name;
  std::string descriptor;
};

/// Each accessor refuses an index that is out of range or holds another kind of entry.
class ConstantPool {
 public:
  ConstantPool() = default;
  explicit ConstantPool(Reader& reader);

  Tag TagAt(uint32_t index) const;
  const std::string& Utf8(uint32_t index) const;
  const std::string& ClassName(uint32_t index) const;
  const std::string& String(uint32_t index) const;
  const std::string& MethodType(uint32_t index) const;
  /// An int sign-extended, or the raw bits of a long, float or double.
  int64_t Bits(uint32_t index) const;
  MemberName Member(uint32_t index) const;
  MethodHandle Handle(uint32_t index) const;
  DynamicName Dynamic(uint32_t index) const;

 private:
  struct Entry {
    Tag tag = Tag::kUnusable;
    uint16_t first = 0;
    uint16_t second = 0;
    int64_t bits = 0;
    std::string text;
  };

  static Entry ReadEntry(Reader& reader);
  const Entry& At(uint32_t index, Tag lowest, Tag highest) const;
  const Entry& At(uint32_t index, Tag tag) const { return At(index, tag, tag); }

  std::vector<Entry> entries_;
};

}  // namespace kernlift::classfile
