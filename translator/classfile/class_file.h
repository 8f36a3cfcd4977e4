#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translator/classfile/constant_pool.h"
#include "translator/classfile/source_map.h"
#include "translator/support/diagnostic.h"

namespace kernlift::classfile {

inline constexpr size_t kMaxClassBytes = 64 << 20;

enum Access : uint16_t {
  kPublic = 0x1,
  kPrivate = 0x2,
  kProtected = 0x4,
  kStatic = 0x8,
  kFinal = 0x10,
  kSynchronized = 0x20,
  kVolatile = 0x40,
  kNative = 0x100,
  kInterface = 0x200,
  kAbstract = 0x400,
  kSynthetic = 0x1000,
};

struct Annotation {
  std::string type;                ///< A class name.
  std::optional<int32_t> value;    ///< Its `value` element, if that is an int.
  std::vector<std::string> flags;  ///< The names of its other elements that are true, or ints but 0.
};

/// What classes, fields and methods have in common.
struct Declaration {
  uint16_t access = 0;
  std::string name;
  std::vector<Annotation> annotations;  ///< Visible at run time or not.

  bool Is(Access flag) const { return (access & flag) != 0; }
};

struct Field : Declaration {
  std::string descriptor;
};

struct Handler {
  uint16_t begin = 0;
  uint16_t end = 0;
  uint16_t target = 0;
  std::string catch_type;  ///< Empty for `finally`.
};

struct LineStart {
  uint16_t offset = 0;
  uint16_t line = 0;
};

struct LocalName {
  uint16_t begin = 0;
  uint16_t length = 0;
  uint16_t slot = 0;
  uint16_t name = 0;  ///< In the constant pool.
};

struct Body {
  uint16_t max_locals = 0;
  std::vector<uint8_t> bytes;
  std::vector<Handler> handlers;
  std::vector<LineStart> lines;  ///< Sorted by offset. Like `locals`, empty without debug tables.
  std::vector<LocalName> locals;

  /// 0 where there is no table.
  int LineAt(uint32_t offset) const;
};

struct Method : Declaration {
  std::string descriptor;
  std::optional<Body> body;
};

struct Bootstrap {
  uint16_t handle = 0;
  std::vector<uint16_t> arguments;
};

/// All text is in modified UTF-8.
struct ClassFile : Declaration {
  uint16_t major_version = 0;
  ConstantPool pool;
  std::string super_name;  ///< Empty for `java/lang/Object`.
  std::vector<std::string> interfaces;
  std::vector<Field> fields;
  std::vector<Method> methods;
  std::vector<Bootstrap> bootstraps;
  std::string source_file;
  SourceMap source_map;

  const Field* FindField(std::string_view field_name, std::string_view descriptor) const;
  const Method* FindMethod(std::string_view method_name, std::string_view descriptor) const;
};

/// Reads any version from 45 on; one newer than we know is attempted. Leaves the bytecode itself undecoded.
Result<ClassFile> ParseClass(std::span<const uint8_t> bytes);

/// `bytes` with the source map of `original`, if both are class files and only that one has a map.
std::vector<uint8_t> WithSourceMapOf(std::vector<uint8_t> bytes, std::span<const uint8_t> original);

}  // namespace kernlift::classfile
