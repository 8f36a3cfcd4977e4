#pragma once

#include <jni.h>

#include <memory>
#include <optional>
#include <vector>

#include "native/jvm/base/support.h"
#include "native/jvm/objects/layout.h"
#include "native/jvm/objects/object_index.h"
#include "native/jvm/objects/region_reading.h"

namespace kernlift::jvm {

/// The objects that a kernel reaches at one moment, sorted into the nodes of a shape. It is a frame of local
/// references, so it must be destroyed before any frame that was opened earlier. A string counts as an array.
class Snapshot {
 public:
  struct Table {
    explicit Table(JNIEnv* env);

    ObjectIndex rows;
    /// For arrays, where each starts when they lie end to end, and last where they end.
    std::vector<int64_t> starts{0};
    /// Tables with the same number have the same rows. It is never 0.
    uint64_t serial = 0;
    bool is_recalled = false;
  };
  /// What `BufferSource::Kind::kTags` and `kRows` hold.
  struct Referents {
    std::vector<int32_t> tags;
    std::vector<int32_t> rows;

    bool operator==(const Referents&) const = default;
  };

  /// Null if the kernel does not have the layout's shape. The reference to it must outlast the result.
  static std::unique_ptr<Snapshot> Take(JNIEnv* env, const Layout& layout, jobject kernel);

  /// Prepares for `Resume`, and says whether the shape allows it.
  bool RememberArrays();
  /// Closes the frame.
  void Suspend() { frame_.reset(); }
  /// Reads a kernel on the same thread, and says whether it has the shape with the remembered arrays. Needs:
  /// a suspended snapshot.
  bool Resume(jobject kernel);

  JNIEnv* env() const { return env_; }
  const Layout& layout() const { return layout_; }
  /// Null for a table.
  jobject single(NodeId node) const { return singles_[node].object; }
  /// A single array, by a reference that serves after `Resume` too.
  jobject array(NodeId node) const { return remembered_.empty() ? single(node) : remembered_[node].Peek(); }
  /// Of a single array.
  jsize LengthOf(NodeId node) const;
  /// Null for a single.
  const Table* table(NodeId node) const { return tables_.empty() ? nullptr : tables_[node].get(); }
  /// A single itself, or an array that starts with a table's rows.
  jobject ObjectsOf(NodeId node) const {
    return table(node) != nullptr ? table(node)->rows.objects() : single(node);
  }
  const Referents& referents(LinkId link) const { return walks_[link].listed; }
  const RegionReading& regions() const { return regions_; }
  /// A single is one row.
  int32_t RowCount(NodeId node) const;
  Local<> Row(NodeId node, int32_t row) const;

  /// Whether every link leads to the same objects as in another snapshot of this layout.
  bool HasObjectsOf(const Snapshot& other) const;

  /// Replaces `values` by those of the binding's scalars.
  void ReadScalars(std::vector<uint64_t>& values) const;

 private:
  struct Walk {
    int32_t rows_done = 0;
    int64_t referents_done = 0;
    Referents listed;
  };
  struct Single {
    jobject object = nullptr;
    mutable jsize length = 0;  ///< 0 until asked for.
  };

  Snapshot(JNIEnv* env, const Layout& layout, jobject kernel);

  jsize Measure(NodeId node, jobject array) const;

  // Each of these that gives a bool gives false where the objects do not have the shape.
  bool FollowDirectLinks();
  bool WalkTables();
  /// Here false only says that the links lead to other rows than they did in that walk.
  bool RecallTables(const TableMemory::Tables& known);
  void RememberTables() const;
  bool FollowRows(LinkId id, Span rows);
  bool FollowRow(LinkId id, int32_t row);
  /// Sorts the link's next referent into its node.
  bool Place(LinkId id, Local<> held);
  /// The same for many, of a link that leads to tables.
  bool PlaceAll(LinkId id, jobjectArray referents);
  /// Records where the link's next referent is: in no node if it is null.
  bool Note(LinkId id, NodeId node, int32_t row);
  /// The link's target for this object's class, if it has one.
  NodeId TargetOf(LinkId id, jobject referent) const;
  /// Makes the object the single of the node, or checks that it is that already.
  bool Bind(NodeId node, Local<> object);
  /// The object's row, or `kAbsent` if it breaks the table's regularity.
  int32_t AddRow(NodeId node, jobject object);
  /// For the table's next array.
  bool AddLength(NodeId node, int32_t length);
  /// Whether each single is there, and has its fixed bits.
  bool IsComplete() const;
  bool ReadRegions();
  bool AreApart(const std::vector<NodeId>& rivals) const;
  bool AreApart(NodeId table_node, NodeId other) const;

  JNIEnv* env_;
  const Layout& layout_;
  const Shape& shape_;
  std::optional<LocalFrame> frame_;
  IdVector<NodeId, Single> singles_;
  IdVector<NodeId, Weak> remembered_;  ///< Only arrays are.
  IdVector<NodeId, std::unique_ptr<Table>> tables_;
  IdVector<LinkId, Walk> walks_;
  RegionReading regions_;
  bool is_recalled_ = false;
};

}  // namespace kernlift::jvm
