#pragma once

#include <cstdint>
#include <span>

#include "translator/classfile/names.h"

namespace kernlift::classfile {

/// Big-endian reads that refuse to pass the end. Every byte of a class file is read through one.
class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }

  std::span<const uint8_t> Take(size_t count) {
    if (count > remaining()) Malformed("it ends too early");
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }
  uint8_t U1() { return Take(1)[0]; }
  uint16_t U2() { return static_cast<uint16_t>(Number(2)); }
  uint32_t U4() { return static_cast<uint32_t>(Number(4)); }
  uint64_t U8() { return Number(8); }
  int32_t S1() { return static_cast<int8_t>(U1()); }
  int32_t S2() { return static_cast<int16_t>(U2()); }
  int32_t S4() { return static_cast<int32_t>(U4()); }

 private:
  uint64_t Number(size_t size) {
    uint64_t value = 0;
    for (const uint8_t byte : Take(size)) value = value << 8 | byte;
    return value;
  }

  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
};

}  // namespace kernlift::classfile
