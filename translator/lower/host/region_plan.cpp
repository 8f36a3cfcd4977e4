#include "translator/lower/host/region_plan.h"

#include <algorithm>
#include <utility>

namespace kernlift::lower {
namespace {

Primitive CommonElement(std::optional<Primitive> one, Primitive other) {
  return !one || one == other ? other : IntegerOfSize(std::min(SizeOf(*one), SizeOf(other)));
}

}  // namespace

const Region& RegionPlan::RegionOf(NodeId views) {
  if (!regions_.contains(views)) regions_[views] = Describe({views});
  return regions_[views];
}

Primitive RegionPlan::Access(NodeId node, Primitive wanted) {
  std::optional<Primitive>& element = demands_[node].element;
  const bool is_array = graph_[node].class_name.starts_with('[');
  const Primitive common = CommonElement(element, wanted);
  if (std::exchange(element, common) != common && !is_array) Revise(node);
  const Primitive now = is_array ? common : RegionOf(node).element;
  given_.try_emplace(node, now);
  return now;
}

std::optional<int> RegionPlan::TestAlignment(NodeId views, int alignment) {
  if (alignment > demands_[views].alignment) {
    demands_[views].alignment = alignment;
    Revise(views);
  }
  return RegionOf(views).skew;
}

bool RegionPlan::Settle() {
  std::vector<NodeId> nodes;
  std::vector<std::vector<Extent>> extents;
  for (const auto& [node, region] : regions_) {
    nodes.push_back(node);
    extents.push_back(graph_.ExtentsOf(node));
  }
  std::map<size_t, std::vector<NodeId>> groups;
  const std::vector<size_t> firsts = JoinOverlapping(extents);
  for (size_t i = 0; i < nodes.size(); ++i) groups[firsts[i]].push_back(nodes[i]);
  for (const auto& [first, views] : groups) {
    const Region region = Describe(views);
    for (const NodeId node : views) is_stale_ |= std::exchange(regions_[node], region) != region;
  }
  for (const auto& [node, element] : std::exchange(given_, {}))
    is_stale_ |= element != (regions_.contains(node) ? regions_[node].element : demands_[node].element);
  return !std::exchange(is_stale_, false);
}

std::vector<Region> RegionPlan::regions() const {
  std::vector<Region> all;
  for (const auto& [node, region] : regions_) {
    if (region.views.front() == node) all.push_back(region);
  }
  return all;
}

Region RegionPlan::Describe(const std::vector<NodeId>& views) {
  std::optional<Primitive> wanted;
  int alignment = 1;
  std::vector<Extent> extents;
  for (const NodeId node : views) {
    const Demand& demand = demands_[node];
    if (demand.element) wanted = CommonElement(wanted, *demand.element);
    alignment = std::max(alignment, demand.alignment);
    std::ranges::copy(graph_.ExtentsOf(node), std::back_inserter(extents));
  }
  return Region::Of(views, wanted.value_or(Primitive::kByte), alignment, Arrange(extents));
}

void RegionPlan::Revise(NodeId views) {
  const Region revised = Describe(RegionOf(views).views);
  for (const NodeId node : revised.views) {
    // A table may have gained a row whose arena is closed since the code for an earlier access was made.
    const Region earlier = std::exchange(regions_[node], revised);
    is_stale_ |= earlier.barred != revised.barred || earlier.skew.has_value() != revised.skew.has_value() ||
                 (given_.contains(node) && earlier.banks != revised.banks);
  }
}

}  // namespace kernlift::lower
