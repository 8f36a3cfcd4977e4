#include "translator/classfile/names.h"

#include <algorithm>

#include "translator/support/format.h"
#include "translator/support/primitive.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::classfile {
namespace {

constexpr size_t kMaxDimensions = 255;
constexpr char16_t kReplacement = 0xFFFD;

/// The length of the field descriptor that `text` starts with, or 0 if there is none.
size_t DescriptorLength(std::string_view text) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return 0;
  if (IsPrimitiveLetter(text[dimensions])) return dimensions + 1;
  const size_t end = text.find(';');
  return text[dimensions] == 'L' && end != std::string_view::npos && end > dimensions + 1 ? end + 1 : 0;
}

[[noreturn]] void BadDescriptor(std::string_view descriptor) {
  Malformed(Format("'{}' is not a descriptor", ToUtf8(descriptor.substr(0, 80))));
}

void AppendUtf8(std::string& text, char32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const unsigned tail = 1 + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> tail) | (point >> (6 * tail)));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80 | ((point >> (6 * i)) & 0x3F));
}

}  // namespace

void Malformed(std::string_view why) {
  throw Refusal(codes::kMalformedClass, std::string(why),
                "Compile the class again, and check any tool that rewrites or packs class files.");
}

Signature ParseSignature(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) BadDescriptor(descriptor);
  Signature signature;
  std::string_view rest = descriptor.substr(1);
  while (!rest.starts_with(')')) {
    const size_t length = DescriptorLength(rest);
    if (length == 0) BadDescriptor(descriptor);
    signature.parameters.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  signature.result = rest.substr(1);
  if (signature.result != "V") CheckFieldDescriptor(signature.result);
  return signature;
}

void CheckFieldDescriptor(std::string_view descriptor) {
  if (descriptor.empty() || DescriptorLength(descriptor) != descriptor.size()) BadDescriptor(descriptor);
}

std::string ClassOfDescriptor(std::string_view descriptor) {
  return std::string(descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : descriptor);
}

std::string DescriptorOfClass(std::string_view name) {
  return name.starts_with('[') ? std::string(name) : "L" + std::string(name) + ";";
}

std::u16string ToUtf16(std::string_view modified_utf8) {
  std::u16string units;
  for (size_t at = 0; at < modified_utf8.size();) {
    const auto lead = static_cast<uint8_t>(modified_utf8[at++]);
    if (lead < 0x80) {
      units += lead;
      continue;
    }
    bool whole = lead >= 0xC0 && lead < 0xF0;
    unsigned unit = lead & (lead < 0xE0 ? 0x1F : 0x0F);
    for (int tail = lead < 0xE0 ? 1 : 2; whole && tail > 0; --tail) {
      whole = at < modified_utf8.size() && (modified_utf8[at] & 0xC0) == 0x80;
      if (whole) unit = unit << 6 | (modified_utf8[at++] & 0x3F);
    }
    units += whole ? static_cast<char16_t>(unit) : kReplacement;
  }
  return units;
}

std::string ToUtf8(std::string_view modified_utf8) {
  const std::u16string units = ToUtf16(modified_utf8);
  std::string text;
  for (size_t i = 0; i < units.size(); ++i) {
    char32_t point = units[i];
    if ((point & 0xFC00) == 0xD800 && i + 1 < units.size() && (units[i + 1] & 0xFC00) == 0xDC00) {
      point = 0x10000 + ((point & 0x3FF) << 10 | (units[++i] & 0x3FF));
    }
    AppendUtf8(text, point >= 0xD800 && point < 0xE000 ? static_cast<char32_t>(0xFFFD) : point);
  }
  return text;
}

std::string JavaName(std::string_view class_name) {
  const size_t dimensions = std::min(class_name.find_first_not_of('['), class_name.size());
  const std::string_view element = class_name.substr(dimensions);
  std::string name = ToUtf8(dimensions > 0 ? ClassOfDescriptor(element) : element);
  if (dimensions > 0 && element.size() == 1 && IsPrimitiveLetter(element[0]))
    name = NameOf(PrimitiveOf(element[0]));
  std::replace(name.begin(), name.end(), '/', '.');
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string SimpleName(std::string_view class_name) {
  const std::string name = JavaName(class_name);
  return name.substr(name.rfind('.') + 1);
}

}  // namespace kernlift::classfile
