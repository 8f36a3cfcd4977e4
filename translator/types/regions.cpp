#include "translator/types/regions.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kernlift {

std::optional<int> Arrangement::SkewModulo(int alignment) const {
  std::optional<int> common;
  for (int skew = 0; skew < kWidestAccess; ++skew) {
    if ((skews >> skew & 1) == 0) continue;
    if (common && *common != skew % alignment) return std::nullopt;
    common = skew % alignment;
  }
  return common.value_or(0);
}

Arrangement Arrange(std::span<const Extent> views) {
  constexpr int64_t kStep = Arrangement::kWidestAccess;
  Arrangement arranged{.starts = std::vector<int64_t>(views.size())};
  std::vector<size_t> order(views.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t view) { return views[view].address; });
  uint64_t run_end = 0;
  uint64_t shift = 0;  // From a start in the current run to its address.
  for (const size_t number : order) {
    const Extent& view = views[number];
    arranged.barred = std::max(arranged.barred, view.barred);
    if (!view.HasMemory()) continue;
    if (view.address >= run_end) shift = view.address - (arranged.bytes + kStep - 1) / kStep * kStep;
    run_end = std::max(run_end, view.end());
    arranged.starts[number] = static_cast<int64_t>(view.address - shift);
    arranged.bytes = static_cast<int64_t>(run_end - shift);
    arranged.grain = static_cast<int>(std::gcd(arranged.grain, arranged.starts[number]));
    arranged.skews |= 1U << shift % kStep;
  }
  return arranged;
}

std::vector<size_t> JoinOverlapping(std::span<const std::vector<Extent>> lists) {
  std::vector<size_t> first(lists.size());
  std::iota(first.begin(), first.end(), 0);
  std::vector<std::pair<Extent, size_t>> views;
  for (size_t list = 0; list < lists.size(); ++list) {
    for (const Extent& view : lists[list]) {
      if (view.HasMemory()) views.emplace_back(view, list);
    }
  }
  std::ranges::sort(views, {}, [](const auto& view) { return view.first.address; });
  uint64_t run_end = 0;
  for (size_t i = 0; i < views.size(); ++i) {
    const auto& [view, list] = views[i];
    if (view.address < run_end && first[list] != first[views[i - 1].second]) {
      const auto [kept, replaced] = std::minmax({first[list], first[views[i - 1].second]});
      std::ranges::replace(first, replaced, kept);
    }
    run_end = std::max(run_end, view.end());
  }
  return first;
}

}  // namespace kernlift
