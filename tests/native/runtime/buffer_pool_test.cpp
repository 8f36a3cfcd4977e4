#include "native/runtime/memory/buffer_pool.h"

#include <gtest/gtest.h>

#include <latch>

#include "native/runtime/base/periodic.h"

namespace kernlift::runtime {
namespace {

TEST(BufferPool, FreesOnlyWhatHasBeenIdleFromOneSweepToTheNext) {
  BufferPool pool(cl::Context(), SIZE_MAX, SIZE_MAX);
  const auto use = [&](size_t pages) { return pool.Acquire(pages * kPageBytes, Storage::kHost)->number; };
  const uint64_t forgotten = use(1);
  const uint64_t busy = use(2);
  pool.Sweep();
  EXPECT_EQ(use(2), busy);
  const uint64_t late = use(3);
  pool.Sweep();
  EXPECT_NE(use(1), forgotten);
  EXPECT_EQ(use(2), busy);
  EXPECT_EQ(use(3), late);
  pool.Sweep();
  pool.Sweep();
  EXPECT_FALSE(pool.Empty());
}

TEST(Periodic, RepeatsItsChoreAndEndsWithoutWaitingForTheNext) {
  std::latch thrice(3);
  int turns = 0;
  {
    const Periodic quick(std::chrono::milliseconds(1), [&] { thrice.count_down(++turns <= 3 ? 1 : 0); });
    const Periodic slow(std::chrono::hours(1), [] { ADD_FAILURE(); });
    thrice.wait();
  }
  EXPECT_GE(turns, 3);
}

}  // namespace
}  // namespace kernlift::runtime
