#include "native/jvm/objects/region_reading.h"

#include <algorithm>

namespace kernlift::jvm {

void RegionReading::Add(JNIEnv* env, const Region& region, NodeId node, jobject view) {
  std::vector<View>& views = regions_[region.views.front()].views;
  ++nodes_.try_emplace(node, Rows{region.views.front(), views.size()}).first->second.count;
  views.push_back(ReadView(env, view, hold_));
}

bool RegionReading::Form(const std::vector<Region>& regions) {
  std::vector<std::vector<Extent>> extents;
  std::vector<size_t> firsts;
  for (const Region& region : regions) {
    Contents& contents = regions_[region.views.front()];
    const Arrangement arranged = ArrangeViews(contents.views);
    contents.bytes = arranged.bytes;
    if (Region::Of(region.views, region.wanted, region.alignment, arranged) != region) return false;
    firsts.resize(firsts.size() + region.views.size(), firsts.size());
    for (const NodeId node : region.views) {
      const std::span<const View> views = ViewsOf(node);
      std::ranges::transform(views, extents.emplace_back(views.size()).begin(), &View::extent);
    }
  }
  return JoinOverlapping(extents) == firsts;
}

std::span<const View> RegionReading::ViewsOf(NodeId node) const {
  const auto rows = nodes_.find(node);
  if (rows == nodes_.end()) return {};
  return std::span(regions_.at(rows->second.region).views).subspan(rows->second.first, rows->second.count);
}

}  // namespace kernlift::jvm
