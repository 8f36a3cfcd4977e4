#include "native/runtime/base/streaming_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "native/runtime/base/workers.h"

namespace kernlift::runtime {
namespace {

TEST(StreamingCopy, CopiesExactlyItsBytesAtAnyAlignment) {
  std::vector<uint8_t> source(3 * kPieceBytes);
  for (size_t i = 0; i < source.size(); ++i) source[i] = static_cast<uint8_t>(1 + i % 251);
  for (const size_t bytes :
       {size_t{0}, size_t{1}, size_t{63}, size_t{64}, size_t{200}, 2 * kPieceBytes + 77}) {
    for (size_t offset = 0; offset < 64; offset += 7) {
      std::vector<uint8_t> expected(source.size());
      std::vector<uint8_t> actual(source.size());
      std::copy_n(&source[3], bytes, &expected[offset]);
      StreamingCopy(&actual[offset], &source[3], bytes);
      EXPECT_TRUE(actual == expected) << bytes << " bytes at " << offset;
    }
  }
}

}  // namespace
}  // namespace kernlift::runtime
