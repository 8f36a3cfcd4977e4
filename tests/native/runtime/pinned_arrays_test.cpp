#include "native/runtime/pinned_arrays.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "native/driver/discovery.h"
#include "native/runtime/device_context.h"

namespace kernlift::runtime {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kMiB = 1 << 20;
constexpr int64_t kLength = 40 * kMiB;

uint32_t NextHash() {
  static uint32_t count = 0;
  return ++count;
}

/// An array of bytes in a heap that the test rearranges.
struct Place {
  std::byte* elements = nullptr;
  bool is_gone = false;
  uint32_t hash = NextHash();
};

class HeapArray final : public HostBuffer {
 public:
  explicit HeapArray(std::byte* elements) : HeapArray(std::make_shared<Place>(Place{elements})) {}
  explicit HeapArray(std::shared_ptr<Place> place) : HostBuffer(1, kLength), place_(std::move(place)) {}

  Place& place() const { return *place_; }

  void Read(Span span, void* to) override { std::memcpy(to, place_->elements + span.begin, LengthOf(span)); }
  void Write(Span span, const void* from) override {
    std::memcpy(place_->elements + span.begin, from, LengthOf(span));
  }
  std::shared_ptr<std::byte> LendForLong() noexcept override { return {place_, place_->elements}; }
  uint32_t IdentityHash() const override { return place_->hash; }
  bool AskToPin() noexcept override { return true; }
  std::unique_ptr<HostBuffer> Retain() const override { return std::make_unique<HeapArray>(place_); }
  bool Is(const HostBuffer& retained) const override {
    return dynamic_cast<const HeapArray&>(retained).place_ == place_;
  }
  bool IsGone() const override { return place_->is_gone; }

 private:
  std::shared_ptr<Place> place_;
};

class PinnedArrays : public testing::Test {
 protected:
  void SetUp() override {
    const std::vector<driver::Device>& devices = driver::DiscoverDevices().devices;
    if (devices.empty()) throw cl::Error(CL_DEVICE_NOT_FOUND, "clGetPlatformIDs");
    context_ = DeviceContext::For(devices.front()).handle();
  }
  void TearDown() override { EXPECT_FALSE(UnpinUnused(0ms)); }

  /// Sixteen bytes into a page, as a JVM would have it.
  std::byte* At(int64_t offset) {
    return heap_.data() + -reinterpret_cast<uintptr_t>(heap_.data()) % 4096 + 16 + offset;
  }

  /// Copies the array more often than any pin waits for.
  std::optional<PinnedSpan> UseOften(HeapArray& array, Span last) {
    for (int trip = 0; trip < 40; ++trip) PinnedSpan::Find(context_, {&array, {0, kLength}});
    return PinnedSpan::Find(context_, {&array, last});
  }

  /// How often a new array travels before it is pinned. It then travels `more` times, and is released.
  int TripsUntilPinned(int more) {
    HeapArray array(At(0));
    int trips = 0;
    while (!PinnedSpan::Find(context_, {&array, {0, kLength}})) ++trips;
    for (int trip = 0; trip < more; ++trip) PinnedSpan::Find(context_, {&array, {0, kLength}});
    UnpinUnused(0ms);
    return trips;
  }

 private:
  std::vector<std::byte> heap_ = std::vector<std::byte>(kLength + 2 * kMiB);
  cl::Context context_;
};

TEST_F(PinnedArrays, CopiesEndWhereAPinnedPieceDoes) {
  HeapArray array(At(0));
  const std::optional<PinnedSpan> span = UseOften(array, {30 * kMiB, 35 * kMiB});
  std::vector<std::array<int64_t, 3>> copies;
  if (span) {
    span->ForEachPiece(false, [&](size_t done, size_t bytes, const auto& memory) {
      copies.push_back({static_cast<int64_t>(done), static_cast<int64_t>(bytes), memory.get() - At(0)});
    });
  }
  const decltype(copies) expected{{0, 2 * kMiB - 16, 30 * kMiB},
                                  {2 * kMiB - 16, 3 * kMiB + 16, 32 * kMiB - 16}};
  EXPECT_EQ(copies, expected);
  EXPECT_TRUE(UnpinUnused(0ms)) << "a launch still uses it";
}

TEST_F(PinnedArrays, AnArrayThatMovesIsNoLongerCopiedDirectly) {
  HeapArray array(At(kMiB));
  if (const std::optional<PinnedSpan> span = UseOften(array, {0, 2 * kMiB})) {
    array.place().elements = At(0);
    span->ForEachPiece(true, [&](size_t /*done*/, size_t bytes, const auto& held) {
      std::byte* memory = held.get();
      EXPECT_TRUE(std::less()(memory, At(0)) || std::greater()(memory, At(kLength + kMiB)));
      std::memset(memory, 7, bytes);
    });
  }
  EXPECT_EQ(std::count(At(0), At(3 * kMiB), std::byte{7}), 2 * kMiB);
  EXPECT_EQ(*At(0), std::byte{7});
  EXPECT_FALSE(UseOften(array, {0, kLength}));
  EXPECT_FALSE(UnpinUnused(1h));
  EXPECT_TRUE(UseOften(array, {0, kLength}));
}

TEST_F(PinnedArrays, NothingIsPinnedOverAPinThatMayBeStale) {
  HeapArray dead(At(kMiB));
  EXPECT_TRUE(UseOften(dead, {0, kLength}));
  EXPECT_TRUE(UnpinUnused(1h));
  dead.place().is_gone = true;
  HeapArray heir(At(0));
  heir.place().hash = dead.place().hash;
  EXPECT_FALSE(UseOften(heir, {0, kLength}));
  EXPECT_FALSE(UnpinUnused(1h));
  EXPECT_TRUE(UseOften(heir, {0, kLength}));
}

TEST_F(PinnedArrays, ShortLivedArraysStopBeingPinnedSoon) {
  for (int array = 0; array < 100; ++array) ASSERT_EQ(TripsUntilPinned(0), 2);
  for (int array = 0; array < 10; ++array) TripsUntilPinned(0);
  EXPECT_EQ(TripsUntilPinned(0), 16);
  for (int array = 0; array < 20; ++array) TripsUntilPinned(16);
  EXPECT_EQ(TripsUntilPinned(16), 2);
  for (int array = 0; array < 110; ++array) TripsUntilPinned(16);
}

}  // namespace
}  // namespace kernlift::runtime
