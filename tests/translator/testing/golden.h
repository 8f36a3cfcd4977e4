#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace kernlift::testing {

inline std::string ReadText(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Compares a text with the file that holds what is expected. With UPDATE_GOLDEN set, it rewrites
/// the file.
inline void ExpectGolden(const std::string& text, const std::filesystem::path& file) {
  if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(file, std::ios::binary) << text;
  EXPECT_EQ(text, ReadText(file)) << file;
}

}  // namespace kernlift::testing
