#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kernlift {

/// Java's primitive types, as they lie in fields and arrays.
enum class Primitive : uint8_t { kBoolean, kByte, kChar, kShort, kInt, kLong, kFloat, kDouble };

/// The descriptor letter of each primitive, in the enumeration's order.
inline constexpr std::string_view kPrimitiveLetters = "ZBCSIJFD";

constexpr bool IsPrimitiveLetter(char letter) {
  return kPrimitiveLetters.find(letter) != std::string_view::npos;
}
constexpr Primitive PrimitiveOf(char letter) {
  return static_cast<Primitive>(kPrimitiveLetters.find(letter));
}

constexpr char LetterOf(Primitive type) { return kPrimitiveLetters.at(static_cast<size_t>(type)); }

constexpr size_t SizeOf(Primitive type) {
  return std::array<size_t, 8>{1, 1, 2, 2, 4, 8, 4, 8}.at(static_cast<size_t>(type));
}

/// The signed integer of 1, 2, 4 or 8 bytes.
constexpr Primitive IntegerOfSize(size_t bytes) {
  if (bytes <= 2) return bytes == 1 ? Primitive::kByte : Primitive::kShort;
  return bytes == 4 ? Primitive::kInt : Primitive::kLong;
}

constexpr std::string_view NameOf(Primitive type) {
  return std::array<std::string_view, 8>{"boolean", "byte", "char", "short", "int", "long", "float", "double"}
      .at(static_cast<size_t>(type));
}

}  // namespace kernlift
