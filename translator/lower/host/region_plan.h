#pragma once

#include <map>
#include <vector>

#include "translator/lower/host/host_graph.h"

namespace kernlift::lower {

/// Decides which views of native memory share a region, and what the elements of each region are on the
/// device. Those are the widest that serve every access, so that a `FloatBuffer` is an array of floats. A
/// `byte[]` that is only reached through views gets its elements in the same way.
class RegionPlan {
 public:
  explicit RegionPlan(const HostGraph& graph) : graph_(graph) {}

  /// The region of a node of views. A node that is new has one of its own until `Settle`.
  const Region& RegionOf(NodeId views);
  /// Notes an access that needs elements of this type or narrower integers, and gives the type that they now
  /// have. `node` is one of views, or a `byte[]`.
  Primitive Access(NodeId node, Primitive wanted);
  /// Notes that the code tests addresses in the region for this alignment. Gives the region's skew.
  std::optional<int> TestAlignment(NodeId views, int alignment);

  /// Groups the nodes as they are now, and says whether all that was given out since the last call still
  /// holds.
  bool Settle();
  /// In the order of their first nodes.
  std::vector<Region> regions() const;

 private:
  /// What the code has asked of one node.
  struct Demand {
    std::optional<Primitive> element;
    int alignment = 1;
  };

  Region Describe(const std::vector<NodeId>& views);
  /// Describes a node's region again, after a new demand.
  void Revise(NodeId views);

  const HostGraph& graph_;
  std::map<NodeId, Demand> demands_;
  std::map<NodeId, Region> regions_;   ///< For each node of views.
  std::map<NodeId, Primitive> given_;  ///< The elements that accesses were first told of.
  bool is_stale_ = false;
};

}  // namespace kernlift::lower
