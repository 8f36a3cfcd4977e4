#include "translator/classfile/class_file.h"

#include <algorithm>
#include <functional>

#include "translator/support/format.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::classfile {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kOldestVersion = 45;
constexpr uint16_t kNewestKnownVersion = 69;  // Java 25
constexpr int kMaxAnnotationDepth = 64;
constexpr uint32_t kMaxCodeBytes = 65535;
/// They are only hints, and each store searches them.
constexpr size_t kMaxLocalNames = 4096;

constexpr std::string_view kSourceMapAttribute = "SourceDebugExtension";

/// Where some parts of a class file lie.
struct Landmarks {
  size_t after_pool = 0;  ///< In bytes from the end of the file; likewise the next.
  size_t attributes = 0;
  std::span<const uint8_t> source_map;
};

class Parser {
 public:
  explicit Parser(ClassFile& result) : result_(result) {}

  Landmarks Parse(Reader& reader) {
    if (reader.U4() != kMagic) Malformed("it does not start as a class file does");
    const uint16_t minor_version = reader.U2();
    result_.major_version = reader.U2();
    if (result_.major_version < kOldestVersion) {
      Malformed(Format("its version, {}.{}, is older than Java 1.0", result_.major_version, minor_version));
    }
    result_.pool = ConstantPool(reader);
    Landmarks landmarks{.after_pool = reader.remaining()};
    result_.access = reader.U2();
    result_.name = ClassName(reader);
    result_.super_name = OptionalClassName(reader);
    for (int n = reader.U2(); n > 0; --n) result_.interfaces.push_back(ClassName(reader));
    for (int n = reader.U2(); n > 0; --n) result_.fields.push_back(ReadField(reader));
    for (int n = reader.U2(); n > 0; --n) result_.methods.push_back(ReadMethod(reader));
    landmarks.attributes = reader.remaining();
    ForEachAttribute(reader, [&](const std::string& name, Reader& content) {
      if (name == "SourceFile") result_.source_file = Text(content);
      if (name == kSourceMapAttribute) landmarks.source_map = content.Take(content.remaining());
      if (name == "BootstrapMethods") ReadBootstraps(content);
      ReadAnnotations(name, content, result_);
    });
    if (reader.remaining() > 0) Malformed("it has bytes after its end");
    result_.source_map = SourceMap(std::string(landmarks.source_map.begin(), landmarks.source_map.end()));
    return landmarks;
  }

 private:
  // A small file can name one long constant many times over, so the copies count against the size limit too.
  std::string Counted(const std::string& text) {
    copied_bytes_ += text.size();
    if (copied_bytes_ > kMaxClassBytes) Malformed("its names add up to more than any real class has");
    return text;
  }
  std::string Text(Reader& reader) { return Counted(result_.pool.Utf8(reader.U2())); }
  std::string ClassName(Reader& reader) { return Counted(result_.pool.ClassName(reader.U2())); }
  std::string OptionalClassName(Reader& reader) {
    const uint16_t index = reader.U2();
    return index == 0 ? "" : Counted(result_.pool.ClassName(index));
  }

  void ForEachAttribute(Reader& reader, const std::function<void(const std::string&, Reader&)>& visit) const {
    for (int n = reader.U2(); n > 0; --n) {
      const std::string& name = result_.pool.Utf8(reader.U2());
      Reader content(reader.Take(reader.U4()));
      visit(name, content);
    }
  }

  // Not one nested initializer: GCC 12 destroys the base twice when a later element throws.
  template <typename Member>
  Member ReadMember(Reader& reader) {
    Member member;
    member.access = reader.U2();
    member.name = Text(reader);
    member.descriptor = Text(reader);
    return member;
  }

  Field ReadField(Reader& reader) {
    auto field = ReadMember<Field>(reader);
    CheckFieldDescriptor(field.descriptor);
    ForEachAttribute(
        reader, [&](const std::string& name, Reader& content) { ReadAnnotations(name, content, field); });
    return field;
  }

  Method ReadMethod(Reader& reader) {
    auto method = ReadMember<Method>(reader);
    ForEachAttribute(reader, [&](const std::string& name, Reader& content) {
      if (name == "Code") method.body = ReadBody(content);
      ReadAnnotations(name, content, method);
    });
    return method;
  }

  Body ReadBody(Reader& reader) {
    reader.U2();  // The stack's depth: the lifter's own stack grows as needed.
    Body body{.max_locals = reader.U2()};
    const uint32_t size = reader.U4();
    if (size == 0 || size > kMaxCodeBytes) Malformed(Format("a method has {} bytes of code", size));
    const auto bytes = reader.Take(size);
    body.bytes.assign(bytes.begin(), bytes.end());
    for (int n = reader.U2(); n > 0; --n) {
      body.handlers.push_back({reader.U2(), reader.U2(), reader.U2(), OptionalClassName(reader)});
    }
    ForEachAttribute(reader, [&](const std::string& name, Reader& content) {
      if (name == "LineNumberTable") {
        for (int n = content.U2(); n > 0; --n) body.lines.push_back({content.U2(), content.U2()});
      } else if (name == "LocalVariableTable") {
        for (int n = content.U2(); n > 0 && body.locals.size() < kMaxLocalNames; --n)
          body.locals.push_back(ReadLocalName(content));
      }
    });
    std::ranges::sort(body.lines, {}, [](LineStart start) { return std::pair(start.offset, start.line); });
    return body;
  }

  static LocalName ReadLocalName(Reader& reader) {
    LocalName local{.begin = reader.U2(), .length = reader.U2(), .name = reader.U2()};
    reader.U2();  // Its descriptor.
    local.slot = reader.U2();
    return local;
  }

  void ReadBootstraps(Reader& reader) {
    for (int n = reader.U2(); n > 0; --n) {
      Bootstrap& bootstrap = result_.bootstraps.emplace_back(Bootstrap{reader.U2()});
      for (int count = reader.U2(); count > 0; --count) bootstrap.arguments.push_back(reader.U2());
    }
  }

  void ReadAnnotations(const std::string& attribute, Reader& reader, Declaration& annotated) {
    if (attribute != "RuntimeVisibleAnnotations" && attribute != "RuntimeInvisibleAnnotations") return;
    for (int n = reader.U2(); n > 0; --n) annotated.annotations.push_back(ReadAnnotation(reader, 0));
  }

  Annotation ReadAnnotation(Reader& reader, int depth) {
    Annotation annotation{ClassOfDescriptor(Text(reader))};
    for (int n = reader.U2(); n > 0; --n) {
      const std::string name = Text(reader);
      const std::optional<int32_t> value = ReadElement(reader, depth);
      if (name == "value") {
        annotation.value = value;
      } else if (value.value_or(0) != 0) {
        annotation.flags.push_back(name);
      }
    }
    return annotation;
  }

  std::optional<int32_t> ReadElement(Reader& reader, int depth) {
    if (depth > kMaxAnnotationDepth) Malformed("its annotations nest too deeply");
    switch (reader.U1()) {
      case 'Z':
      case 'I': return static_cast<int32_t>(result_.pool.Bits(reader.U2()));
      case 'e': reader.U4(); break;
      case '@': ReadAnnotation(reader, depth + 1); break;
      case '[':
        for (int n = reader.U2(); n > 0; --n) ReadElement(reader, depth + 1);
        break;
      default: reader.U2();
    }
    return std::nullopt;
  }

  ClassFile& result_;
  size_t copied_bytes_ = 0;
};

template <typename Member>
const Member* Find(const std::vector<Member>& members, std::string_view name, std::string_view descriptor) {
  for (const Member& member : members) {
    if (member.name == name && member.descriptor == descriptor) return &member;
  }
  return nullptr;
}

std::optional<Landmarks> FindLandmarks(std::span<const uint8_t> bytes) {
  try {
    ClassFile ignored;
    Reader reader(bytes);
    return Parser(ignored).Parse(reader);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

void AppendNumber(std::vector<uint8_t>& bytes, size_t number, unsigned size) {
  while (size-- > 0) bytes.push_back(static_cast<uint8_t>(number >> (8 * size)));
}

}  // namespace

int Body::LineAt(uint32_t offset) const {
  const auto after = std::ranges::upper_bound(lines, offset, {}, &LineStart::offset);
  return after == lines.begin() ? 0 : std::prev(after)->line;
}

const Field* ClassFile::FindField(std::string_view field_name, std::string_view descriptor) const {
  return Find(fields, field_name, descriptor);
}

const Method* ClassFile::FindMethod(std::string_view method_name, std::string_view descriptor) const {
  return Find(methods, method_name, descriptor);
}

Result<ClassFile> ParseClass(std::span<const uint8_t> bytes) {
  if (bytes.size() > kMaxClassBytes) {
    return Diagnostic{.code = codes::kTooLarge,
                      .cause = Format("it has {} bytes, and the limit is {}", bytes.size(), kMaxClassBytes),
                      .remedy = "Split the class, or load its data from a resource."};
  }
  ClassFile result;
  try {
    Reader reader(bytes);
    Parser(result).Parse(reader);
  } catch (const Refusal& refusal) {
    Diagnostic error = refusal.diagnostic();
    if (result.major_version > kNewestKnownVersion) {
      error.remedy =
          Format("It is for Java {}. Compile it with --release {} or lower.",
                 result.major_version - kOldestVersion + 1, kNewestKnownVersion - kOldestVersion + 1);
    }
    return error;
  }
  return result;
}

std::vector<uint8_t> WithSourceMapOf(std::vector<uint8_t> bytes, std::span<const uint8_t> original) {
  constexpr size_t kPoolCountOffset = 8;
  if (std::search(original.begin(), original.end(), kSourceMapAttribute.begin(), kSourceMapAttribute.end()) ==
      original.end())
    return bytes;
  const std::optional<Landmarks> donor = FindLandmarks(original);
  const std::optional<Landmarks> own = FindLandmarks(bytes);
  if (!donor || !own || donor->source_map.empty() || !own->source_map.empty()) return bytes;

  Reader reader(bytes);
  std::vector<uint8_t> grown;
  const auto append = [&](const auto& more) { grown.insert(grown.end(), more.begin(), more.end()); };
  append(reader.Take(kPoolCountOffset));
  const size_t name = reader.U2();
  AppendNumber(grown, name + 1, 2);
  append(reader.Take(reader.remaining() - own->after_pool));
  AppendNumber(grown, static_cast<size_t>(Tag::kUtf8), 1);
  AppendNumber(grown, kSourceMapAttribute.size(), 2);
  append(kSourceMapAttribute);
  append(reader.Take(reader.remaining() - own->attributes));
  const size_t attributes = reader.U2();
  AppendNumber(grown, attributes + 1, 2);
  append(reader.Take(reader.remaining()));
  AppendNumber(grown, name, 2);
  AppendNumber(grown, donor->source_map.size(), 4);
  append(donor->source_map);
  return std::max(name, attributes) < UINT16_MAX ? grown : bytes;
}

}  // namespace kernlift::classfile
