#include "native/jni/table_memory.h"

#include <algorithm>
#include <utility>

namespace kernlift::jni {
namespace {

/// Enough for fields that swap their arrays, or a few kernels of one class that take turns.
constexpr size_t kMaxRememberedWalks = 4;

std::vector<LinkId> FindPlainLinks(const Shape& shape) {
  const auto is_table = [&](NodeId node) { return node != kStatics && shape.nodes[node].is_table; };
  std::vector<LinkId> links;
  IdVector<NodeId, bool> is_filled(shape.nodes.size());
  for (const LinkId id : shape.links.ids()) {
    const Link& link = shape.links[id];
    if (is_table(link.from)) return {};
    if (link.field && std::ranges::none_of(link.targets, is_table)) continue;
    if (link.field || link.targets.size() != 1) return {};
    const NodeId table = link.targets[0];
    if (!is_table(table) || is_filled[table] || !shape.nodes[table].pinned.empty()) return {};
    is_filled[table] = true;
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
