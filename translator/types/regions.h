#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// Native memory, which a kernel reaches through *views*: direct and mapped buffers, and native segments.
/// Views that overlap share one *region* on the device, so that each sees the others' stores. The translator
/// and the runtime both work the regions out with these functions, and so agree on them.
namespace kernlift {

/// What keeps the launching thread from using a view.
enum class Barred : uint8_t {
  kNo,
  kClosed,       ///< Its arena is closed.
  kWrongThread,  ///< Its arena is confined to another thread.
  kUnknown,      ///< It comes from an early form of the JDK's foreign memory, which cannot be held open.
};

/// The memory behind one view.
struct Extent {
  uint64_t end() const { return address + bytes; }
  bool HasMemory() const { return bytes > 0 && barred == Barred::kNo; }
  bool operator==(const Extent&) const = default;

  uint64_t address = 0;
  uint64_t bytes = 0;
  Barred barred = Barred::kNo;
};

/// Where the views of one region lie on the device. Those that overlap keep their distances, and the runs
/// that they form follow each other at multiples of `kWidestAccess`.
struct Arrangement {
  static constexpr int kWidestAccess = 8;

  /// The bytes by which each view's address exceeds its start, modulo `alignment`. Nothing if they differ.
  std::optional<int> SkewModulo(int alignment) const;

  std::vector<int64_t> starts;  ///< In bytes, for each view. 0 for one that has no memory.
  int64_t bytes = 0;
  int grain = kWidestAccess;    ///< The largest power of two, up to that, which divides all starts.
  uint8_t skews = 0;            ///< A bit for each skew modulo `kWidestAccess`.
  Barred barred = Barred::kNo;  ///< The last of its views' in the enumeration.
};

Arrangement Arrange(std::span<const Extent> views);

/// Joins the lists of views that overlap, directly or through others. For each list it gives the number of
/// the first one that it is joined with, which may be its own.
std::vector<size_t> JoinOverlapping(std::span<const std::vector<Extent>> lists);

/// Devices index with ints, so a region of more elements is cut into *banks* of this many, each a buffer.
inline constexpr int64_t kBankLength = int64_t{1} << 30;

constexpr int64_t BankCount(int64_t elements) {
  return elements <= INT32_MAX ? 1 : (elements + kBankLength - 1) / kBankLength;
}

}  // namespace kernlift
