#include "native/runtime/memory/changes.h"

#include <cstring>

namespace kernlift::runtime {
namespace {

/// Compares elements by their bits, so that a NaN equals itself and the zeros differ.
template <typename Bits>
class Comparison {
 public:
  explicit Comparison(const Versions& versions) : versions_(versions) {}

  Bits Before(int64_t element) const { return At(versions_.twin, element); }
  Bits After(int64_t element) const { return At(versions_.results, element); }
  bool IsChanged(int64_t element) const { return Before(element) != After(element); }

  /// The first element from `next` on of which `IsChanged` is not `changed`, or the end.
  int64_t Skip(int64_t next, bool changed) const {
    // The compiler makes vectors of a loop with a fixed length and no way out.
    constexpr int kBlock = 32;
    for (; next + kBlock <= versions_.span.end; next += kBlock) {
      Bits count = 0;
      for (int i = 0; i < kBlock; ++i) count += IsChanged(next + i) ? 1 : 0;
      if (count != (changed ? kBlock : 0)) break;
    }
    while (next < versions_.span.end && IsChanged(next) == changed) ++next;
    return next;
  }

 private:
  Bits At(const std::byte* elements, int64_t element) const {
    Bits bits{};
    std::memcpy(&bits, elements + (element - versions_.span.begin) * sizeof bits, sizeof bits);
    return bits;
  }

  const Versions versions_;
};

template <typename Use>
auto WithComparison(const Versions& versions, const Use& use) {
  switch (versions.element_bytes) {
    case sizeof(int8_t): return use(Comparison<int8_t>(versions));
    case sizeof(int16_t): return use(Comparison<int16_t>(versions));
    case sizeof(int32_t): return use(Comparison<int32_t>(versions));
    default: return use(Comparison<int64_t>(versions));
  }
}

}  // namespace

Span NextChangedRun(const Versions& versions, int64_t from) {
  return WithComparison(versions, [from](const auto& elements) {
    const int64_t begin = elements.Skip(from, false);
    return Span{begin, elements.Skip(begin, true)};
  });
}

size_t ListChanged(const Versions& versions, int32_t* indices) {
  return WithComparison(versions, [span = versions.span, indices](const auto& elements) {
    size_t count = 0;
    // There is no branch to mispredict.
    for (int64_t element = span.begin; element < span.end; ++element) {
      indices[count] = static_cast<int32_t>(element);
      count += elements.IsChanged(element) ? 1 : 0;
    }
    return count;
  });
}

std::vector<Change> ListChanges(const Versions& versions) {
  return WithComparison(versions, [span = versions.span](const auto& elements) {
    std::vector<Change> changes;
    for (int64_t element = span.begin; element < span.end; ++element) {
      if (elements.IsChanged(element))
        changes.push_back({element, elements.Before(element), elements.After(element)});
    }
    return changes;
  });
}

}  // namespace kernlift::runtime
