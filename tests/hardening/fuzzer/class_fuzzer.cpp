// The libFuzzer target for the class-file parser and the lifter. scripts/fuzz-classes builds and runs it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "tests/hardening/lift_class.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

/// The code of one of the file's methods, or nothing if it has none.
std::span<uint8_t> PickCode(std::span<uint8_t> bytes, unsigned choice) {
  const auto file = kernlift::classfile::ParseClass(bytes);
  if (!file || file->methods.empty()) return {};
  const auto& body = file->methods[choice % file->methods.size()].body;
  if (!body) return {};
  return {std::find_end(bytes.begin(), bytes.end(), body->bytes.begin(), body->bytes.end()),
          body->bytes.size()};
}

}  // namespace

// Most changes to a class file stop in the parser, so half of them are kept inside a method's code.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const std::span<uint8_t> code = seed % 2 == 0 ? PickCode({data, size}, seed / 2) : std::span<uint8_t>();
  if (code.empty()) return LLVMFuzzerMutate(data, size, max_size);
  LLVMFuzzerMutate(code.data(), code.size(), code.size());
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const std::string& defect : kernlift::hardening::LiftClass({data, size}).defects) {
    std::fprintf(stderr, "%s\n", defect.c_str());
    std::abort();
  }
  return 0;
}
