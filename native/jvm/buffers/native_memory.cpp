#include "native/jvm/buffers/native_memory.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <numeric>
#include <utility>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/os/os.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/base/workers.h"

namespace kernlift::jvm {
namespace {

using runtime::HostBuffer;

struct MemoryFault : std::exception {};

/// Copies with the JDK's own `memcpy`. Where a mapped file has been cut short, or its disk is full, that
/// throws `InternalError` as any access in Java does, and the process lives on. `of_view` is `from` or `to`.
void GuardedCopy(const void* from, void* to, int64_t bytes, const void* of_view) {
  JNIEnv* env = CurrentEnv();
  static const KnownClass kUnsafe(env, "jdk/internal/misc/Unsafe");
  static jmethodID copy = Checked(env, env->GetMethodID(*kUnsafe, "copyMemory", "(JJJ)V"));
  static jmethodID read = Checked(env, env->GetMethodID(*kUnsafe, "getByte", "(J)B"));
  static jobject unsafe = env->NewWeakGlobalRef(*Local<>(
      env,
      Checked(env, env->CallStaticObjectMethod(
                       *kUnsafe, kUnsafe.StaticMethod(env, "getUnsafe", "()Ljdk/internal/misc/Unsafe;")))));
  try {
    ForEachPiece(env, unsafe, {0, bytes}, Primitive::kByte, [&](JNIEnv* own, jobject shared, Span piece) {
      const auto at = [&](const void* memory) { return reinterpret_cast<jlong>(memory) + piece.begin; };
      // JDK 11 guards only single accesses. Up to JDK 17 the error arrives with the next call, so an empty
      // one follows.
      own->CallByteMethod(shared, read, at(of_view) + LengthOf(piece) - 1);
      for (const jlong count : {LengthOf(piece), int64_t{0}}) {
        if (ClearException(own)) throw MemoryFault();
        own->CallVoidMethod(shared, copy, at(from), at(to), count);
      }
      if (ClearException(own)) throw MemoryFault();
    });
  } catch (const MemoryFault&) {
    env->ThrowNew(
        *Local<jclass>(env, env->FindClass("java/lang/InternalError")),
        "a fault occurred while Kernlift copied native memory; a mapped file may have been cut short");
    throw PendingJavaException();
  }
}

/// Java touches only the elements that it uses, but a launch copies all that it may use.
void CopyUnlessMissing(const std::byte* from, std::byte* to, int64_t bytes) {
  runtime::ForEachPiece({0, bytes}, 1, [&](Span piece) {
    if (!os::CopyIfReadable(from + piece.begin, to + piece.begin, static_cast<size_t>(LengthOf(piece))))
      throw cl::Error(runtime::kUnreadableSegment, "a copy of a segment");
  });
}

/// Addresses without a gap, and where they start on the device.
struct AddressRun {
  bool operator==(const AddressRun&) const = default;

  uint64_t begin = 0;
  uint64_t end = 0;
  int64_t start = 0;
};

void Extend(std::vector<AddressRun>& runs, const View& view) {
  if (runs.empty() || view.extent.address >= runs.back().end) {
    runs.push_back({view.extent.address, view.extent.end(), view.start});
  } else {
    runs.back().end = std::max(runs.back().end, view.extent.end());
  }
}

class NativeMemory final : public HostBuffer {
 public:
  /// Needs: views that have memory, in the order of their addresses.
  NativeMemory(std::vector<View> views, size_t element_bytes, int64_t length)
      : HostBuffer(element_bytes, length), views_(std::move(views)) {
    for (const View& view : views_) {
      Extend(runs_, view);
      if (view.is_writable) Extend(writable_runs_, view);
    }
  }

  void Read(Span span, void* to) override {
    auto* bytes = static_cast<std::byte*>(to);
    std::byte* filled = bytes;
    const bool may_overreach = std::ranges::any_of(views_, &View::may_overreach);
    ForEachPart(span, false, [&](std::byte* memory, Span part) {
      std::fill(filled, bytes + part.begin, std::byte{});
      if (may_overreach) {
        CopyUnlessMissing(memory, bytes + part.begin, LengthOf(part));
      } else {
        GuardedCopy(memory, bytes + part.begin, LengthOf(part), memory);
      }
      filled = bytes + part.end;
    });
    std::fill(filled, bytes + BytesOf(LengthOf(span)), std::byte{});
  }

  void Write(Span span, const void* from) override {
    ForEachPart(span, true, [&](std::byte* memory, Span part) {
      GuardedCopy(static_cast<const std::byte*>(from) + part.begin, memory, LengthOf(part), memory);
    });
  }

  void WriteChanges(const runtime::Versions& versions) override { StoreWith(StoreChanges, versions); }

  void WriteChangesUnlessChanged(const runtime::Versions& versions) override {
    StoreWith(ExchangeChanges, versions);
  }

  bool IsNative() const override { return true; }

  Span Keys() const override {
    return runs_.empty()
               ? Span{}
               : Span{static_cast<int64_t>(runs_.front().begin), static_cast<int64_t>(runs_.back().end)};
  }

  std::unique_ptr<HostBuffer> Retain() const override {
    return std::make_unique<NativeMemory>(views_, BytesOf(1), length());
  }

  // The addresses of a closed arena may have been given out again.
  bool Includes(const HostBuffer& retained) const override {
    return retained.IsNative() && std::ranges::any_of(Of(retained).views_, [this](const View& view) {
             const auto run = std::ranges::upper_bound(runs_, view.extent.address, {}, &AddressRun::end);
             return run != runs_.end() && run->begin < view.extent.end() &&
                    view.BarredNow() != Barred::kClosed;
           });
  }

  bool IncludesAll(const HostBuffer& retained) const override {
    return retained.IsNative() && std::ranges::all_of(Of(retained).runs_, [this](const AddressRun& part) {
             const auto run = std::ranges::upper_bound(runs_, part.begin, {}, &AddressRun::end);
             return run != runs_.end() && run->begin <= part.begin && part.end <= run->end;
           });
  }

  bool Is(const HostBuffer& retained) const override {
    return retained.IsNative() && retained.BytesOf(1) == BytesOf(1) && !runs_.empty() &&
           Of(retained).runs_ == runs_ && Of(retained).writable_runs_ == writable_runs_ &&
           retained.BarredNow() == Barred::kNo;
  }

  int64_t ReachingBlock() const override {
    // Another thread could need a part of this at home, and not be allowed to bring the rest.
    if (std::ranges::any_of(views_, &View::IsConfined) && !std::ranges::all_of(views_, &View::IsConfined))
      return 0;
    JNIEnv* env = CurrentEnv();
    static const KnownClass kReach(env, "dev/kernlift/internal/upcall/Reach");
    static jmethodID find = kReach.StaticMethod(env, "blockOfMemory", "([J)J");
    std::vector<jlong> ends;
    for (const AddressRun& run : runs_)
      ends.insert(ends.end(), {static_cast<jlong>(run.begin), static_cast<jlong>(run.end)});
    if (ends.empty()) return 0;
    const Local<jlongArray> listed(env, Checked(env, env->NewLongArray(static_cast<jsize>(ends.size()))));
    env->SetLongArrayRegion(*listed, 0, static_cast<jsize>(ends.size()), ends.data());
    return Checked(env, env->CallStaticLongMethod(*kReach, find, *listed));
  }

  bool IsGone() const override {
    return std::ranges::all_of(views_, [](const View& view) { return view.BarredNow() == Barred::kClosed; });
  }

  Barred BarredNow() const override {
    Barred worst = Barred::kNo;
    for (const View& view : views_) worst = std::max(worst, view.BarredNow());
    return worst;
  }

 private:
  static const NativeMemory& Of(const HostBuffer& retained) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): no other is native.
    return static_cast<const NativeMemory&>(retained);
  }

  /// Calls `use` once for each stretch of the span that usable views have without a gap, with its address and
  /// with its bytes as counted from the span's first. One view may end inside an element that the next one
  /// has whole.
  template <typename Use>
  void ForEachPart(Span span, bool for_writing, const Use& use) const {
    const Span bytes{static_cast<int64_t>(BytesOf(span.begin)), static_cast<int64_t>(BytesOf(span.end))};
    ArenaHold hold;
    std::vector<AddressRun> usable;
    for (const View& view : views_) {
      const Span part = Meet(bytes, {view.start, view.start + static_cast<int64_t>(view.extent.bytes)});
      if (!part.empty() && (view.is_writable || !for_writing) && hold.Add(view.arena) == Barred::kNo)
        Extend(usable, view);
    }
    for (const auto& [begin, end, start] : usable) {
      const Span part = Meet(bytes, {start, start + static_cast<int64_t>(end - begin)});
      // NOLINTNEXTLINE(performance-no-int-to-ptr): Java keeps addresses as longs.
      use(reinterpret_cast<std::byte*>(begin + (part.begin - start)), Shifted(part, -bytes.begin));
    }
  }

  /// Calls `store` with each writable part of the versions, and the address of its first element.
  void StoreWith(void (*store)(const runtime::Versions&, std::byte*),
                 const runtime::Versions& versions) const {
    const auto size = static_cast<int64_t>(BytesOf(1));
    ForEachPart(versions.span, true, [&](std::byte* memory, Span part) {
      // A stretch may end inside an element, which no store then reaches.
      const Span elements = Shifted({(part.begin + size - 1) / size, part.end / size}, versions.span.begin);
      std::byte* first = memory + (versions.OffsetOf(elements.begin) - part.begin);
      if (!elements.empty()) store(versions.Part(elements), first);
    });
  }

  /// Sets each changed element that still equals its twin, in the widest words that its address allows.
  static void ExchangeChanges(const runtime::Versions& versions, std::byte* first) {
    const auto exchange = [&]<typename Word>(Word before) {
      for (size_t offset = 0; offset < versions.OffsetOf(versions.span.end); offset += sizeof(Word)) {
        Word after{};
        std::memcpy(&before, versions.twin + offset, sizeof(Word));
        std::memcpy(&after, versions.results + offset, sizeof(Word));
        if (before != after)
          reinterpret_cast<std::atomic<Word>*>(first + offset)->compare_exchange_strong(before, after);
      }
    };
    switch (std::gcd(reinterpret_cast<uintptr_t>(first), versions.element_bytes)) {
      case sizeof(int64_t): return exchange(int64_t{});
      case sizeof(int32_t): return exchange(int32_t{});
      case sizeof(int16_t): return exchange(int16_t{});
      default: return exchange(int8_t{});
    }
  }

  /// A call of Java for each short run would be slow, so only the first store to a page is guarded.
  static void StoreChanges(const runtime::Versions& versions, std::byte* first) {
    constexpr uintptr_t kSmallestPage = 4096;
    uintptr_t tried_page = 0;
    for (Span run = NextChangedRun(versions, versions.span.begin); !run.empty();
         run = NextChangedRun(versions, run.end)) {
      std::byte* to = first + versions.OffsetOf(run.begin);
      const size_t bytes = versions.OffsetOf(run.end) - versions.OffsetOf(run.begin);
      const uintptr_t last_page = (reinterpret_cast<uintptr_t>(to) + bytes - 1) / kSmallestPage;
      if (std::exchange(tried_page, last_page) == last_page) {
        std::memcpy(to, versions.Part(run).results, bytes);
      } else {
        GuardedCopy(versions.Part(run).results, to, static_cast<int64_t>(bytes), to);
      }
    }
  }

  std::vector<View> views_;
  std::vector<AddressRun> runs_;
  std::vector<AddressRun> writable_runs_;
};

}  // namespace

std::unique_ptr<HostBuffer> BufferOfViews(std::span<const View> views, Span bytes, size_t element_bytes) {
  std::vector<View> within;
  for (const View& view : views) {
    const Span part = Meet(bytes, {view.start, view.start + static_cast<int64_t>(view.extent.bytes)});
    if (part.empty() || !view.extent.HasMemory()) continue;
    View& cut = within.emplace_back(view);
    cut.extent = {view.extent.address + (part.begin - view.start), static_cast<uint64_t>(LengthOf(part))};
    cut.start = part.begin - bytes.begin;
  }
  std::ranges::sort(within, {}, &View::start);
  return std::make_unique<NativeMemory>(std::move(within), element_bytes,
                                        LengthOf(bytes) / static_cast<int64_t>(element_bytes));
}

}  // namespace kernlift::jvm
