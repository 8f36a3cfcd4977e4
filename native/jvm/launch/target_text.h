#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "translator/support/format.h"
#include "translator/support/invariant.h"
#include "translator/targets/target.h"

/// A device's target as text, which carries them from a child process to a parent that starts no driver. Only
/// the same build of the library can read it.
namespace kernlift::jvm {

inline std::string ToText(const Target& target) {
  std::array<uint8_t, sizeof(Target)> bytes{};
  std::memcpy(bytes.data(), &target, bytes.size());
  std::string text;
  for (const uint8_t byte : bytes) text += Format("{:02x}", byte);
  return text;
}

inline Target TargetFromText(const std::string& text) {
  constexpr int kBase = 16;
  std::array<uint8_t, sizeof(Target)> bytes{};
  KL_INVARIANT(text.size() == 2 * bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes.at(i) = static_cast<uint8_t>(std::stoi(text.substr(2 * i, 2), nullptr, kBase));
  return std::bit_cast<Target>(bytes);
}

}  // namespace kernlift::jvm
