#include "native/runtime/pinned_arrays.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "native/os/lasting.h"
#include "native/runtime/buffer_pool.h"

namespace kernlift::runtime {

/// What is known of one large array. The register's lock guards it, but for what a single owner sets up or
/// releases in the states `kPinning` and `kReleasing`.
struct PinnedArray {
  enum class State : uint8_t { kCounting, kRefused, kPinning, kPinned, kReleasing };

  PinnedArray(uint32_t identity_hash, size_t size) : hash(identity_hash), bytes(size) {}

  bool HoldsPages() const { return state != State::kCounting && state != State::kRefused; }
  uintptr_t first_page() const { return elements / kPageBytes * kPageBytes; }
  uintptr_t pages_end() const { return (elements + bytes + kPageBytes - 1) / kPageBytes * kPageBytes; }

  /// Null until it is pinned, for G1 frees a large array early only if there is not even a weak reference to
  /// it. Till then arrays with the same hash and size are counted together.
  std::unique_ptr<const HostBuffer> host;
  const uint32_t hash;
  const size_t bytes;
  State state = State::kCounting;
  uint64_t traffic = 0;  ///< The bytes copied in this state.
  std::chrono::steady_clock::time_point last_use;
  uintptr_t elements = 0;
  std::vector<cl::Buffer> pieces;
  std::atomic<bool> is_spoilt{false};  ///< It has moved, or could not be pinned in full.
};

namespace {

using PinState = PinnedArray::State;

constexpr size_t kFewestPinnedBytes = size_t{16} << 20;
constexpr uint64_t kMaxPinnedBytes = uint64_t{16} << 30;
/// A direct download is waited for, and a smaller one would not repay that.
constexpr size_t kFewestDirectBytes = size_t{1} << 20;
/// What one buffer pins. Releasing it keeps the driver busy for ten milliseconds.
constexpr size_t kPinnedPieceBytes = size_t{32} << 20;
constexpr size_t kMaxKnownArrays = 256;
/// Pinning and releasing an array cost as much as this many direct copies of it save.
constexpr uint64_t kTripsToRepay = 16;
/// An array is pinned once it has travelled this often; or `kTripsToRepay` times, while the pins that did not
/// repay their cost outweigh those that did by this much.
constexpr uint64_t kFewestTrips = 2;
constexpr uint64_t kTolerableWaste = uint64_t{4} << 30;
/// Launches wait while the driver releases a piece, so it is left alone for this many times as long.
constexpr int kRestPerRelease = 4;

struct PinRegister {
  std::mutex mutex;
  std::vector<std::shared_ptr<PinnedArray>> arrays;
  uint64_t wasted_bytes = 0;
};

PinRegister& ThePins() {
  static auto& instance = os::Lasting(new PinRegister);
  return instance;
}

uintptr_t AddressOf(const std::shared_ptr<std::byte>& loan) {
  return reinterpret_cast<uintptr_t>(loan.get());
}

std::shared_ptr<PinnedArray> RecordOf(PinRegister& all, const HostBuffer& array) {
  const uint32_t hash = array.IdentityHash();
  const size_t bytes = array.BytesOf(array.length());
  for (const std::shared_ptr<PinnedArray>& known : all.arrays) {
    if (known->hash == hash && known->bytes == bytes && (!known->host || array.Is(*known->host)))
      return known;
  }
  if (all.arrays.size() >= kMaxKnownArrays) {
    const auto stalest = std::ranges::min_element(
        all.arrays, {}, [](const auto& known) { return std::pair(known->HoldsPages(), known->last_use); });
    if (!(*stalest)->HoldsPages()) all.arrays.erase(stalest);
  }
  return all.arrays.emplace_back(std::make_shared<PinnedArray>(hash, bytes));
}

bool HasRoomFor(const PinRegister& all, const PinnedArray& wanted) {
  uint64_t total = wanted.bytes;
  for (const std::shared_ptr<PinnedArray>& other : all.arrays) {
    if (!other->HoldsPages()) continue;
    if (other->first_page() < wanted.pages_end() && wanted.first_page() < other->pages_end()) return false;
    total += other->bytes;
  }
  return total <= kMaxPinnedBytes;
}

/// False if the array moves meanwhile or the driver declines. Pinning is never the reason for a failure.
bool PinPieces(const cl::Context& context, HostBuffer& array, PinnedArray& pinned) {
  try {
    for (uintptr_t page = pinned.first_page(); page < pinned.pages_end(); page += kPinnedPieceBytes) {
      const std::shared_ptr<std::byte> loan = array.LendForLong();
      if (AddressOf(loan) != pinned.elements) return false;
      pinned.pieces.emplace_back(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                 std::min<size_t>(kPinnedPieceBytes, pinned.pages_end() - page),
                                 loan.get() + static_cast<ptrdiff_t>(page - pinned.elements));
    }
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

/// Needs: `lock` holds the register, which it lets go of meanwhile.
void TryToPin(const cl::Context& context, HostBuffer& array, PinnedArray& pinned,
              std::unique_lock<std::mutex>& lock) {
  pinned.elements = AddressOf(array.LendForLong());
  if (pinned.elements == 0) pinned.state = PinState::kRefused;
  if (pinned.elements == 0 || !HasRoomFor(ThePins(), pinned)) return;
  pinned.host = array.Retain();
  pinned.state = PinState::kPinning;
  lock.unlock();
  const bool is_allowed = array.AskToPin();
  pinned.is_spoilt = is_allowed && !PinPieces(context, array, pinned);
  lock.lock();
  pinned.state = is_allowed ? PinState::kPinned : PinState::kRefused;
  if (!is_allowed) pinned.host.reset();
  pinned.traffic = 0;
}

/// Marks one array that no launch is using as being released.
std::shared_ptr<PinnedArray> TakeUnused(PinRegister& all, std::chrono::milliseconds patience) {
  const std::lock_guard lock(all.mutex);
  const auto now = std::chrono::steady_clock::now();
  for (const std::shared_ptr<PinnedArray>& known : all.arrays) {
    if (known->state != PinState::kPinned || known.use_count() > 1) continue;
    if (!known->is_spoilt && now - known->last_use < patience && !known->host->IsGone()) continue;
    const bool has_repaid = known->traffic >= kTripsToRepay * known->bytes;
    all.wasted_bytes = has_repaid ? all.wasted_bytes - std::min<uint64_t>(all.wasted_bytes, known->bytes)
                                  : std::min(all.wasted_bytes + known->bytes, 2 * kTolerableWaste);
    known->state = PinState::kReleasing;
    return known;
  }
  return nullptr;
}

}  // namespace

std::optional<PinnedSpan> PinnedSpan::Find(const cl::Context& context, ArrayPart part) {
  HostBuffer& array = *part.array;
  const size_t bytes = array.BytesOf(LengthOf(part.span));
  if (bytes < kFewestDirectBytes || array.BytesOf(array.length()) < kFewestPinnedBytes) return std::nullopt;
  PinRegister& all = ThePins();
  std::unique_lock lock(all.mutex);
  std::shared_ptr<PinnedArray> known = RecordOf(all, array);
  const uint64_t trips = all.wasted_bytes < kTolerableWaste ? kFewestTrips : kTripsToRepay;
  if (known->state == PinState::kCounting && known->traffic >= trips * known->bytes) {
    TryToPin(context, array, *known, lock);
  }
  known->traffic += bytes;
  known->last_use = std::chrono::steady_clock::now();
  if (known->state != PinState::kPinned || known->is_spoilt) return std::nullopt;
  return PinnedSpan(std::move(known), part);
}

void PinnedSpan::ForEachPiece(bool for_writing, const Copy& copy) const {
  HostBuffer& array = *part_.array;
  const size_t start = array.BytesOf(part_.span.begin);
  for (Span piece{part_.span.begin, part_.span.begin}; piece.end < part_.span.end;) {
    const size_t offset = array.BytesOf(piece.end);
    // The driver copies slowly from a range that two of its buffers share.
    const size_t room = kPinnedPieceBytes - (pinned_->elements % kPageBytes + offset) % kPinnedPieceBytes;
    piece = {piece.end, std::min(part_.span.end, piece.end + static_cast<int64_t>(room / array.BytesOf(1)))};
    const size_t bytes = array.BytesOf(LengthOf(piece));
    if (const std::shared_ptr<std::byte> loan = array.LendForLong(); AddressOf(loan) == pinned_->elements) {
      copy(offset - start, bytes, {loan, loan.get() + offset});
      continue;
    }
    // Its new place may lie under a stale pin.
    pinned_->is_spoilt = true;
    const auto detour = std::make_shared<std::vector<std::byte>>(bytes);
    if (!for_writing) array.Read(piece, detour->data());
    copy(offset - start, bytes, {detour, detour->data()});
    if (for_writing) array.Write(piece, detour->data());
  }
}

bool UnpinUnused(std::chrono::milliseconds patience) {
  PinRegister& all = ThePins();
  while (const std::shared_ptr<PinnedArray> unused = TakeUnused(all, patience)) {
    while (!unused->pieces.empty()) {
      const auto start = std::chrono::steady_clock::now();
      unused->pieces.pop_back();
      std::this_thread::sleep_for(kRestPerRelease * (std::chrono::steady_clock::now() - start));
    }
    const std::lock_guard lock(all.mutex);
    std::erase(all.arrays, unused);
  }
  const std::lock_guard lock(all.mutex);
  return std::ranges::any_of(all.arrays, &PinnedArray::HoldsPages);
}

}  // namespace kernlift::runtime
