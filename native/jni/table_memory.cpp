#include "native/jni/table_memory.h"

#include <algorithm>
#include <utility>

namespace kernlift::jni {
namespace {

/// Enough for fields that swap their arrays, or a few kernels of one class that take turns.
constexpr size_t kMaxRememberedWalks = 4;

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

std::vector<std::shared_ptr<const TableMemory::Tables>> TableMemory::Recent() const {
  const std::lock_guard lock(mutex_);
  return recent_;
}

void TableMemory::Add(Tables tables) {
  auto added = std::make_shared<const Tables>(std::move(tables));
  const std::lock_guard lock(mutex_);
  if (recent_.size() == kMaxRememberedWalks) recent_.pop_back();
  recent_.insert(recent_.begin(), std::move(added));
}

}  // namespace kernlift::jni
