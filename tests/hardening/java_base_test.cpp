#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/hardening/lift_class.h"

namespace kernlift::hardening {
namespace {

namespace fs = std::filesystem;

std::vector<uint8_t> BytesOf(const fs::path& file) {
  std::vector<uint8_t> bytes(fs::file_size(file));
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

// What no device can do is IR too, so a real compiler's class has no reason to be refused.
TEST(JavaBase, EveryMethodLiftsToValidIr) {
  size_t classes = 0;
  size_t methods = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(KERNLIFT_JAVA_BASE)) {
    if (file.extension() != ".class") continue;
    const Fate fate = LiftClass(BytesOf(file));
    for (const Diagnostic& refusal : fate.refusals) ADD_FAILURE() << file << ": " << refusal.cause;
    for (const std::string& defect : fate.defects) ADD_FAILURE() << file << ": " << defect;
    ++classes;
    methods += fate.lifted_methods;
  }
  std::cout << "Lifted " << methods << " methods of " << classes << " classes\n";
  EXPECT_GT(classes, 100);
  EXPECT_GT(methods, 3 * classes);
}

}  // namespace
}  // namespace kernlift::hardening
