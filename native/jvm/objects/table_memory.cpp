#include "native/jvm/objects/table_memory.h"

#include <algorithm>
#include <utility>

namespace kernlift::jvm {
namespace {

std::vector<LinkId> FindPlainLinks(const Shape& shape) {
  IdVector<NodeId, int> ways_in(shape.nodes.size());
  for (const Link& link : shape.links) {
    for (const NodeId target : link.targets) ++ways_in[target];
  }
  std::vector<LinkId> links;
  IdVector<NodeId, bool> is_filled(shape.nodes.size());
  for (const LinkId id : shape.links.ids()) {
    const Link& link = shape.links[id];
    if (link.from == kStatics || link.targets.size() != 1) continue;
    const Node& table = shape.nodes[link.targets[0]];
    // A link to strings allows for nulls even if it has never held one.
    if (link.nullable && !table.IsString()) continue;
    if (!table.is_table || ways_in[link.targets[0]] != 1 || !table.pinned.empty()) continue;
    // Objects that many others share are no list of distinct ones.
    if (shape.nodes[link.from].is_table &&
        !(is_filled[link.from] && (table.regular || table.class_name.starts_with('['))))
      continue;
    is_filled[link.targets[0]] = true;
    links.push_back(id);
  }
  return links;
}

}  // namespace

TableMemory::TableMemory(const Shape& shape) : links_(FindPlainLinks(shape)) {}

}  // namespace kernlift::jvm
