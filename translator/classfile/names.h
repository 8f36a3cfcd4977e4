#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Names, descriptors and text as class files spell them.
namespace kernlift::classfile {

/// Throws the `Refusal` for a class file that breaks the JVM's rules.
[[noreturn]] void Malformed(std::string_view why);

struct Signature {
  std::vector<std::string> parameters;
  std::string result;  ///< `V` for none.
};

/// Splits a method descriptor into field descriptors, or refuses it as malformed.
Signature ParseSignature(std::string_view descriptor);
/// Refuses anything but one field descriptor.
void CheckFieldDescriptor(std::string_view descriptor);

inline bool IsReference(std::string_view descriptor) {
  return descriptor.starts_with('L') || descriptor.starts_with('[');
}
/// `Ljava/lang/String;` gives `java/lang/String`. An array's class is named by its descriptor.
std::string ClassOfDescriptor(std::string_view descriptor);
std::string DescriptorOfClass(std::string_view name);

/// Decodes modified UTF-8. A broken sequence gives U+FFFD.
std::u16string ToUtf16(std::string_view modified_utf8);
std::string ToUtf8(std::string_view modified_utf8);
/// A class as Java source names it, in UTF-8: `java.util.Map$Entry`, `float[][]`.
std::string JavaName(std::string_view class_name);
/// `JavaName` without the package.
std::string SimpleName(std::string_view class_name);

}  // namespace kernlift::classfile
