#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "translator/classfile/class_library.h"
#include "translator/types/shape.h"

namespace kernlift::lower {

/// What exploring has taught about where objects belong. It only grows, and outlives the graph that learnt
/// it.
struct NodePlacement {
  std::set<std::string> tabled;  ///< Classes with one table for all their objects; for arrays, for all rows.
  std::set<ObjectId> pinned_arrays;
  std::set<std::string> compared_arrays;  ///< Classes whose singles are all pinned.
};

/// Explores the objects that the kernel's code reaches, one field at a time, and describes them as a `Shape`.
class HostGraph {
 public:
  HostGraph(Host& host, classfile::ClassLibrary& classes, NodePlacement& placement);

  const Shape& shape() const { return shape_; }
  const Node& operator[](NodeId node) const { return shape_.nodes[node]; }
  /// How the user would name it.
  const std::string& NameOf(NodeId node) const { return members_[node].name; }
  std::string NameOf(NodeId holder, const FieldName& field) const;
  /// The node through which this one was first reached.
  NodeId ParentOf(NodeId node) const { return members_[node].parent; }
  /// The table that a single is pinned in, or `kNo`.
  NodeId TableOf(NodeId single) const { return members_[single].table; }

  /// The link for a reference field, or for the elements. It covers every object that `from` will ever hold.
  LinkId Follow(NodeId from, const std::optional<FieldName>& field);
  /// Makes a single array's length part of the shape.
  int32_t FixLength(NodeId array);
  /// Makes some bits of a single's primitive field part of the shape, and gives them. Nothing for a table.
  std::optional<uint64_t> FixBits(NodeId node, const FieldName& field, uint64_t mask);
  /// The memory behind each of a node's views.
  std::vector<Extent> ExtentsOf(NodeId views) const;

  /// Has the next graph keep all arrays of a class in one table, where an array's row is its identity.
  void NeedIdentity(const std::string& array_class);

  /// Whether a link has changed since `Follow` gave it; asking resets it.
  bool TakeGrowth() { return std::exchange(grew_, false); }
  /// Whether an object turned out to belong elsewhere, so that a new graph must be explored.
  bool IsMisplaced() const { return misplaced_; }

 private:
  struct Members {
    std::string name;
    NodeId parent = kStatics;
    NodeId table = kNo<NodeId>;
    std::vector<ObjectId> objects;
    std::vector<LinkId> links;
  };

  void Advance(LinkId link);
  void Place(LinkId link, ObjectId object);
  NodeId NodeForStrings(LinkId link);
  bool IsFromSingle(LinkId link) const;
  NodeId PlaceSingle(LinkId link, ObjectId object, const std::string& class_name);
  NodeId PlaceRow(LinkId link, ObjectId object, const std::string& class_name);
  NodeId PlaceArrayRow(LinkId link, ObjectId array, const std::string& class_name);
  /// The link's own table of the class, or the class's only one.
  NodeId PlaceInTable(LinkId link, ObjectId object, const std::string& class_name);
  NodeId AddNode(LinkId link, Node node);
  NodeId TableFor(LinkId link, const std::string& class_name);
  NodeId TargetOf(LinkId link, const std::string& class_name) const;
  void AddRow(NodeId table, ObjectId object);
  void MakeTabled(const std::string& class_name);
  /// How many of the node and those above it are of the class.
  size_t NestingOf(NodeId node, const std::string& class_name) const;
  void NoteRegularity(LinkId id);

  Host& host_;
  classfile::ClassLibrary& classes_;
  NodePlacement& placement_;
  Shape shape_;
  IdVector<NodeId, Members> members_;
  IdVector<LinkId, size_t> followed_;  ///< How many of its source's objects each link has seen.
  std::map<std::pair<NodeId, std::optional<FieldName>>, LinkId> links_;
  std::unordered_map<ObjectId, NodeId> singles_;
  std::unordered_map<ObjectId, NodeId> rows_;
  std::map<std::string, size_t> node_counts_;  ///< By class.
  std::map<std::string, NodeId> class_tables_;
  std::vector<LinkId> behind_;
  LinkId newest_ = kNo<LinkId>;
  bool grew_ = false;
  bool misplaced_ = false;
};

}  // namespace kernlift::lower
