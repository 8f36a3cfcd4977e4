#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernlift::classfile {

using Bytes = std::vector<uint8_t>;

inline Bytes operator+(Bytes left, const Bytes& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

inline Bytes U2(size_t value) { return {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)}; }
inline Bytes U4(size_t value) { return U2(value >> 16) + U2(value); }

/// Writes class files that no compiler would.
class ClassWriter {
 public:
  ClassWriter(const std::string& name, const std::string& super_name)
      : names_(U2(Class(name)) + U2(super_name.empty() ? 0 : Class(super_name))) {}

  uint16_t Add(const Bytes& entry, int slots = 1) {
    pool_ = std::move(pool_) + entry;
    count_ += slots;
    return static_cast<uint16_t>(count_ - slots);
  }
  uint16_t Utf8(const std::string& text) {
    return Add(Bytes{1} + U2(text.size()) + Bytes(text.begin(), text.end()));
  }
  uint16_t Class(const std::string& name) { return Add(Bytes{7} + U2(Utf8(name))); }
  uint16_t NameAndType(const std::string& name, const std::string& descriptor) {
    return Add(Bytes{12} + U2(Utf8(name)) + U2(Utf8(descriptor)));
  }
  Bytes Method(const std::string& owner, const std::string& name, const std::string& descriptor) {
    return U2(Add(Bytes{10} + U2(Class(owner)) + U2(NameAndType(name, descriptor))));
  }

  void AddMethod(uint16_t access, const std::string& name, const std::string& descriptor, const Bytes& code) {
    AddMethodWithBody(access, name, descriptor, U2(8) + U2(8) + U4(code.size()) + code + U2(0) + U2(0));
  }
  /// `body` is the whole content of the `Code` attribute.
  void AddMethodWithBody(uint16_t access, const std::string& name, const std::string& descriptor,
                         const Bytes& body) {
    methods_ =
        methods_ + U2(access) + U2(Utf8(name)) + U2(Utf8(descriptor)) + U2(1) + Attribute("Code", body);
    ++method_count_;
  }
  Bytes Attribute(const std::string& name, const Bytes& content) {
    return U2(Utf8(name)) + U4(content.size()) + content;
  }

  Bytes Finish(int version = 61, const Bytes& attribute = {}) const {
    return U4(0xCAFEBABE) + U4(version) + U2(count_) + pool_ + U2(1) + names_ + U2(0) + U2(0) +
           U2(method_count_) + methods_ + U2(attribute.empty() ? 0 : 1) + attribute;
  }

 private:
  Bytes pool_;
  int count_ = 1;
  Bytes names_;
  Bytes methods_;
  int method_count_ = 0;
};

}  // namespace kernlift::classfile
