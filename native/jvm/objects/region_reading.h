#pragma once

#include <jni.h>

#include <map>
#include <span>
#include <vector>

#include "native/jvm/objects/views.h"
#include "translator/types/shape.h"

namespace kernlift::jvm {

/// The views of native memory that one launch uses. Their arenas stay open for as long as it lives.
class RegionReading {
 public:
  struct Contents {
    std::vector<View> views;  ///< Node by node.
    int64_t bytes = 0;
  };

  /// Reads the next view of a node. The nodes of one region must follow each other, in its order.
  void Add(JNIEnv* env, const Region& region, NodeId node, jobject view);
  /// Arranges the views, and says whether they form exactly these regions.
  bool Form(const std::vector<Region>& regions);

  /// Of the region with this first node.
  const Contents& ContentsOf(NodeId first) const { return regions_.at(first); }
  std::span<const View> ViewsOf(NodeId node) const;

 private:
  struct Rows {
    NodeId region{};
    size_t first = 0;
    size_t count = 0;
  };

  ArenaHold hold_;
  std::map<NodeId, Contents> regions_;
  std::map<NodeId, Rows> nodes_;
};

}  // namespace kernlift::jvm
