#include "translator/schedule/base/groups.h"

#include <algorithm>
#include <bit>

#include "translator/schedule/base/capabilities.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::schedule {
namespace {

double Volume(const Sizes& sizes) {
  return static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) * static_cast<double>(sizes[2]);
}

int32_t LargestDivisor(int32_t size, size_t at_most) {
  auto divisor = static_cast<int32_t>(std::clamp<size_t>(at_most, 1, size));
  while (size % divisor != 0) --divisor;
  return divisor;
}

size_t WantedItems(const Sizes& range, const Target& target) {
  const double share = Volume(range) / target.compute_units;
  return std::ranges::find_if(target.tuning.groups.sizes,
                              [&](const auto& size) { return share >= size.items_per_unit; })
      ->group;
}

}  // namespace

uint32_t GroupLimit(const LaunchFacts& facts, const Target& target) {
  return std::max(1U, std::min(facts.group_limit, target.max_group_size));
}

bool FitsDevice(const Sizes& group, const LaunchFacts& facts, const Target& target) {
  for (size_t dimension = 0; dimension < 3; ++dimension) {
    if (group.at(dimension) > target.max_group_extent.at(dimension)) return false;
  }
  return Volume(group) <= GroupLimit(facts, target);
}

Result<std::array<int32_t, 3>> ObservedGroup(const analysis::Survey& survey, const LaunchFacts& facts,
                                             const Target& target) {
  std::array<int32_t, 3> local = facts.local;
  if (FitsDevice(SizesOf(local), facts, target)) return local;
  const auto& extents = target.max_group_extent;
  if (!facts.local_is_derived) {
    return Lack(
        codes::kGroupSize,
        Format("the range asks for groups of {} x {} x {} work items, which this kernel depends on; the "
               "device allows it {} in all and {} x {} x {} along the dimensions",
               local[0], local[1], local[2], GroupLimit(facts, target), extents[0], extents[1], extents[2]),
        "Pass a smaller local size to Range.create, or choose another device.",
        ir::PathOf(survey.module, survey.observes_groups.value_or(kNo<ir::LocationId>)));
  }
  for (size_t d = 0; d < 3; ++d) {
    local.at(d) = LargestDivisor(facts.global.at(d), std::min<size_t>(local.at(d), extents.at(d)));
  }
  while (Volume(SizesOf(local)) > GroupLimit(facts, target)) {
    const auto d = static_cast<size_t>(std::max_element(local.begin(), local.end()) - local.begin());
    local.at(d) = LargestDivisor(facts.global.at(d), local.at(d) - 1);
  }
  return local;
}

Sizes FreeGroup(const Sizes& range, uint32_t limit, const Target& target) {
  size_t room = std::min<size_t>(WantedItems(range, target), std::bit_floor(limit));
  Sizes group{1, 1, 1};
  const auto grow = [&](size_t dimension, size_t at_most) {
    const size_t most = std::min({at_most, std::bit_ceil(range.at(dimension)),
                                  std::bit_floor<size_t>(target.max_group_extent.at(dimension))});
    for (; room > 1 && group.at(dimension) < most; room /= 2) group.at(dimension) *= 2;
  };
  const Tuning::Groups& tuning = target.tuning.groups;
  const size_t dividing = size_t{1} << std::countr_zero(range[0]);
  const size_t longest = dividing >= tuning.unguarded_row ? dividing : SIZE_MAX;
  grow(0, std::min<size_t>(tuning.row, longest));
  grow(1, SIZE_MAX);
  grow(0, longest);
  grow(2, SIZE_MAX);
  return group;
}

}  // namespace kernlift::schedule
