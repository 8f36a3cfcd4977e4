#include "translator/lower/host/host_graph.h"

#include <algorithm>
#include <utility>

#include "translator/classfile/names.h"
#include "translator/lower/host/lambdas.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

// Past these, the objects of a class are data rather than configuration, and become a table.
constexpr size_t kMaxSingles = 256;
constexpr size_t kMaxNesting = 6;
// Past this many nodes of a class, a further table of its objects costs more code than it is worth.
constexpr size_t kMaxSeparateTables = 16;

constexpr size_t kMaxTargets = 256;

bool IsArray(const std::string& class_name) { return class_name.starts_with('['); }

}  // namespace

HostGraph::HostGraph(Host& host, classfile::ClassLibrary& classes, NodePlacement& placement)
    : host_(host), classes_(classes), placement_(placement) {
  const ObjectId kernel = host.Kernel();
  singles_[kernel] = shape_.nodes.Add({host.ClassOf(kernel)});
  members_.Add({.objects = {kernel}});
}

std::string HostGraph::NameOf(NodeId holder, const FieldName& field) const {
  const std::string name = SourceNameOf(field, classes_);
  if (holder == kStatics) return classfile::SimpleName(field.owner) + "." + name;
  return NameOf(holder) + (NameOf(holder).empty() || name.empty() ? "" : ".") + name;
}

LinkId HostGraph::Follow(NodeId from, const std::optional<FieldName>& field) {
  if (const auto known = links_.find({from, field}); known != links_.end()) return known->second;
  const LinkId link = newest_ = shape_.links.Add({from, field});
  followed_.Add(0);
  const std::string declared = field ? field->descriptor : shape_.nodes[from].class_name.substr(1);
  if (declared == classfile::DescriptorOfClass(kStringClass) && !IsFromSingle(link)) {
    // This covers whatever it may come to hold.
    shape_.links[link].nullable = true;
    shape_.links[link].targets = {NodeForStrings(link)};
    return links_[{from, field}] = link;
  }
  if (from != kStatics) members_[from].links.push_back(link);
  for (behind_ = {link}; !behind_.empty();) {
    const LinkId next = behind_.back();
    behind_.pop_back();
    Advance(next);
  }
  NoteRegularity(link);
  return links_[{from, field}] = link;
}

int32_t HostGraph::FixLength(NodeId array) {
  return *(shape_.nodes[array].length = host_.LengthOf(members_[array].objects[0]));
}

std::optional<uint64_t> HostGraph::FixBits(NodeId node, const FieldName& field, uint64_t mask) {
  if (shape_.nodes[node].is_table) return std::nullopt;
  std::vector<FixedBits>& fixed = shape_.nodes[node].fixed_bits;
  for (const FixedBits& known : fixed) {
    if (known.field == field && known.mask == mask) return known.bits;
  }
  const std::optional<uint64_t> bits = host_.ReadConstant(members_[node].objects[0], field);
  if (!bits) return std::nullopt;
  fixed.push_back({field, mask, *bits & mask});
  return fixed.back().bits;
}

std::vector<Extent> HostGraph::ExtentsOf(NodeId views) const {
  std::vector<Extent> extents;
  for (const ObjectId view : members_[views].objects) extents.push_back(host_.ExtentOf(view));
  return extents;
}

void HostGraph::NeedIdentity(const std::string& array_class) {
  misplaced_ |= placement_.compared_arrays.insert(array_class).second;
  MakeTabled(array_class);
}

void HostGraph::Advance(LinkId link) {
  const NodeId from = shape_.links[link].from;
  const std::optional<FieldName> field = shape_.links[link].field;
  while (followed_[link] < (from == kStatics ? 1 : members_[from].objects.size())) {
    const size_t row = followed_[link]++;
    const ObjectId holder = from == kStatics ? ObjectId::kNull : members_[from].objects[row];
    if (!field) {
      const int32_t length = host_.LengthOf(holder);
      for (int32_t i = 0; i < length; ++i) Place(link, host_.ElementOf(holder, i));
    } else if (const auto referent = host_.ReadReference(holder, *field)) {
      Place(link, *referent);
    } else {
      throw Refusal(
          codes::kClassNotFound,
          Format("{} cannot be read, since its class fails to load or initialise", NameOf(from, *field)),
          "Use the class in plain Java first, to see its error.");
    }
  }
}

void HostGraph::Place(LinkId link, ObjectId object) {
  if (object == ObjectId::kNull) {
    grew_ |= !std::exchange(shape_.links[link].nullable, true) && link != newest_;
    return;
  }
  const NodeId from = shape_.links[link].from;
  const std::string class_name = host_.ClassOf(object);
  NodeId target{};
  if (class_name == kStringClass) {
    target = NodeForStrings(link);
  } else if (IsFromSingle(link)) {
    target = PlaceSingle(link, object, class_name);
  } else {
    target =
        IsArray(class_name) ? PlaceArrayRow(link, object, class_name) : PlaceRow(link, object, class_name);
  }
  std::vector<NodeId>& targets = shape_.links[link].targets;
  if (std::ranges::count(targets, target) > 0) return;
  targets.push_back(target);
  grew_ |= link != newest_;
  if (targets.size() > kMaxTargets) {
    throw Refusal(codes::kTooLarge,
                  Format("{} holds more than {} different classes", NameOf(from), kMaxTargets),
                  "Give each a number before the launch, and pass the numbers in an int[].");
  }
}

// Nothing is reached through a string, so there is no need to know which ones a node holds.
NodeId HostGraph::NodeForStrings(LinkId link) {
  const NodeId known = TargetOf(link, kStringClass);
  return known != kNo<NodeId> ? known
                              : AddNode(link, {.class_name = kStringClass, .is_table = !IsFromSingle(link)});
}

bool HostGraph::IsFromSingle(LinkId link) const {
  const NodeId from = shape_.links[link].from;
  return shape_.links[link].field && (from == kStatics || !shape_.nodes[from].is_table);
}

NodeId HostGraph::PlaceSingle(LinkId link, ObjectId object, const std::string& class_name) {
  if (const auto known = singles_.find(object); known != singles_.end()) return known->second;
  const NodeId single = singles_[object] = AddNode(link, {class_name});
  members_[single].objects = {object};
  if (IsArray(class_name)) {
    if (rows_.contains(object) && placement_.pinned_arrays.insert(object).second) misplaced_ = true;
    if (!placement_.pinned_arrays.contains(object) && !placement_.compared_arrays.contains(class_name))
      return single;
    MakeTabled(class_name);
  } else {
    if (rows_.contains(object) || NestingOf(single, class_name) > kMaxNesting ||
        node_counts_[class_name] > kMaxSingles) {
      MakeTabled(class_name);
    }
    if (!placement_.tabled.contains(class_name)) return single;
  }
  const NodeId table = members_[single].table = TableFor(link, class_name);
  shape_.nodes[table].pinned.push_back(single);
  AddRow(table, object);
  return single;
}

NodeId HostGraph::PlaceRow(LinkId link, ObjectId object, const std::string& class_name) {
  const std::optional<FieldName>& field = shape_.links[link].field;
  const NodeId earlier = TargetOf(link, class_name);
  const auto single = singles_.find(object);
  const bool is_kernel = single != singles_.end() && single->second == kKernelNode;
  if (earlier != kNo<NodeId> && is_kernel != (earlier == kKernelNode)) {
    throw Refusal(codes::kUnsupportedConstruct, "the kernel reaches itself among other kernels of its class",
                  "Move the data that they share into a class of its own.");
  }
  // The objects of an inner class usually share one outer instance, which can then stay a single.
  const bool is_outer = single != singles_.end() && field && field->name.starts_with("this$") &&
                        !placement_.tabled.contains(class_name) &&
                        (earlier == kNo<NodeId> || earlier == single->second);
  if (is_kernel || is_outer) return single->second;
  // A class that leads to itself, as a list's does, would have no end of tables.
  const bool can_be_separate = earlier != kNo<NodeId> ? shape_.nodes[earlier].is_table
                                                      : NestingOf(shape_.links[link].from, class_name) == 0 &&
                                                            node_counts_[class_name] < kMaxSeparateTables;
  if (single != singles_.end() || !can_be_separate) MakeTabled(class_name);
  return PlaceInTable(link, object, class_name);
}

NodeId HostGraph::PlaceArrayRow(LinkId link, ObjectId array, const std::string& class_name) {
  if (singles_.contains(array) && placement_.pinned_arrays.insert(array).second) misplaced_ = true;
  if (placement_.pinned_arrays.contains(array)) MakeTabled(class_name);
  return PlaceInTable(link, array, class_name);
}

// Each link has its own table, so that two matrices or two arrays of particles stay apart, until an object
// turns up in two places.
NodeId HostGraph::PlaceInTable(LinkId link, ObjectId object, const std::string& class_name) {
  const auto known = rows_.find(object);
  NodeId table = TargetOf(link, class_name);
  if (known != rows_.end() && known->second != table) MakeTabled(class_name);
  if (placement_.tabled.contains(class_name)) table = TableFor(link, class_name);
  if (table == kNo<NodeId>) table = AddNode(link, {.class_name = class_name, .is_table = true});
  AddRow(table, object);
  return table;
}

NodeId HostGraph::AddNode(LinkId link, Node node) {
  const Link& source = shape_.links[link];
  members_.Add({source.field ? NameOf(source.from, *source.field) : NameOf(source.from) + "[]", source.from});
  ++node_counts_[node.class_name];
  return shape_.nodes.Add(std::move(node));
}

NodeId HostGraph::TableFor(LinkId link, const std::string& class_name) {
  const auto [entry, fresh] = class_tables_.try_emplace(class_name);
  if (fresh) entry->second = AddNode(link, {.class_name = class_name, .is_table = true});
  return entry->second;
}

NodeId HostGraph::TargetOf(LinkId link, const std::string& class_name) const {
  for (const NodeId target : shape_.links[link].targets) {
    if (shape_.nodes[target].class_name == class_name) return target;
  }
  return kNo<NodeId>;
}

void HostGraph::AddRow(NodeId table, ObjectId object) {
  if (!rows_.try_emplace(object, table).second) return;
  members_[table].objects.push_back(object);
  for (const LinkId link : members_[table].links) {
    if (std::ranges::count(behind_, link) == 0) behind_.push_back(link);
  }
}

void HostGraph::MakeTabled(const std::string& class_name) {
  const bool is_new = placement_.tabled.insert(class_name).second;
  misplaced_ |= is_new && (IsArray(class_name) || node_counts_[class_name] > 0);
}

size_t HostGraph::NestingOf(NodeId node, const std::string& class_name) const {
  size_t nesting = 0;
  for (; node != kStatics; node = ParentOf(node))
    nesting += shape_.nodes[node].class_name == class_name ? 1 : 0;
  return nesting;
}

void HostGraph::NoteRegularity(LinkId id) {
  const Link& link = shape_.links[id];
  if (link.from == kStatics || link.nullable || link.targets.size() != 1) return;
  const Node& parent = shape_.nodes[link.from];
  Node& table = shape_.nodes[link.targets[0]];
  if (!table.is_table || table.IsString() || placement_.tabled.contains(table.class_name) ||
      (parent.is_table && !parent.regular))
    return;
  const std::vector<ObjectId>& holders = members_[link.from].objects;
  const std::vector<ObjectId>& rows = members_[link.targets[0]].objects;
  const size_t each = link.field ? 1 : static_cast<size_t>(host_.LengthOf(holders[0]));
  const auto is_as_long = [&](ObjectId row) { return host_.LengthOf(row) == host_.LengthOf(rows[0]); };
  table.regular = rows.size() == holders.size() * each &&
                  (!IsArray(table.class_name) || std::ranges::all_of(rows, is_as_long));
}

}  // namespace kernlift::lower
