#include "native/jvm/objects/snapshot.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>
#include <utility>

#include "native/jvm/base/primitives.h"
#include "native/jvm/objects/rows.h"

namespace kernlift::jvm {
namespace {

constexpr int kSpareReferences = 32;
/// Every native method has room for 16 references, and the rest of a launch needs some of them.
constexpr size_t kLinksWithoutFrame = 8;
/// Up to this many singles of a class, comparing each pair is quicker than hashing.
constexpr size_t kMaxPairwise = 16;

/// Gives no value twice in a process. The device scrambles it.
uint64_t NextSeed() {
  constexpr uint64_t kOddStep = 0xBB67AE8584CAA73B;
  static std::atomic<uint64_t> next{[] {
    std::random_device entropy;
    return uint64_t{entropy()} << 32U | entropy();
  }()};
  return next += kOddStep;
}

}  // namespace

Snapshot::Snapshot(JNIEnv* env, const Layout& layout, jobject kernel)
    : env_(env),
      layout_(layout),
      shape_(layout.binding.shape),
      frame_(std::in_place, env, static_cast<int>(layout.nodes.size()) + kSpareReferences),
      singles_(layout.nodes.size()) {
  singles_[kKernelNode].object = kernel;
}

Snapshot::Table::Table(JNIEnv* env) : rows(env) {
  static std::atomic<uint64_t> count{0};
  serial = ++count;
}

std::unique_ptr<Snapshot> Snapshot::Take(JNIEnv* env, const Layout& layout, jobject kernel) {
  std::unique_ptr<Snapshot> snapshot(new Snapshot(env, layout, kernel));
  const bool matches =
      snapshot->FollowDirectLinks() && (!layout.needs_walk || snapshot->WalkTables()) &&
      snapshot->IsComplete() &&
      std::ranges::all_of(layout.rivals, [&](const auto& rivals) { return snapshot->AreApart(rivals); }) &&
      snapshot->ReadRegions();
  if (matches && !snapshot->is_recalled_) snapshot->RememberTables();
  return matches ? std::move(snapshot) : nullptr;
}

bool Snapshot::RememberArrays() {
  if (layout_.needs_walk || !shape_.regions.empty()) return false;
  for (const NodeId node : shape_.nodes.ids()) {
    remembered_.Add(layout_.nodes[node].is_array ? Weak(env_, single(node)) : Weak());
  }
  return true;
}

bool Snapshot::Resume(jobject kernel) {
  if (shape_.links.size() > kLinksWithoutFrame)
    frame_.emplace(env_, static_cast<int>(shape_.links.size()) + kSpareReferences);
  for (Single& each : singles_) each.object = nullptr;
  singles_[kKernelNode].object = kernel;
  for (const LinkId id : shape_.links.ids()) {
    const Link& link = shape_.links[id];
    if (link.from == kStatics || !layout_.links[id].is_typed) {
      if (RowCount(link.from) == 0 || !FollowRow(id, 0)) return false;
      continue;
    }
    // What `FollowRow` would do, in a third of the time.
    jobject holder = single(link.from);
    jobject array = holder == nullptr ? nullptr : env_->GetObjectField(holder, layout_.links[id].field.id);
    if (array == nullptr || !remembered_[link.targets[0]].Is(env_, array)) return false;
    singles_[link.targets[0]].object = array;
  }
  // The remembered arrays are known to be apart.
  return IsComplete() && std::ranges::all_of(layout_.rivals, [&](const auto& rivals) {
           return layout_.nodes[rivals.front()].is_array || AreApart(rivals);
         });
}

int32_t Snapshot::RowCount(NodeId node) const {
  if (node == kStatics) return 1;
  if (const Table* rows = table(node)) return rows->rows.size();
  return single(node) == nullptr ? 0 : 1;
}

jsize Snapshot::LengthOf(NodeId node) const {
  const Single& array = singles_[node];
  if (array.length == 0) array.length = Measure(node, array.object);
  return array.length;
}

jsize Snapshot::Measure(NodeId node, jobject array) const {
  return shape_.nodes[node].IsString() ? env_->GetStringLength(static_cast<jstring>(array))
                                       : env_->GetArrayLength(static_cast<jarray>(array));
}

Local<> Snapshot::Row(NodeId node, int32_t row) const {
  const Table* rows = table(node);
  return rows != nullptr ? rows->rows.At(row) : Local<>(env_, env_->NewLocalRef(single(node)));
}

bool Snapshot::HasObjectsOf(const Snapshot& other) const {
  for (const NodeId node : shape_.nodes.ids()) {
    const bool is_same = table(node) != nullptr
                             ? table(node)->rows.Equals(other.table(node)->rows)
                             : env_->IsSameObject(single(node), other.single(node)) != JNI_FALSE;
    if (!is_same) return false;
  }
  return std::ranges::equal(walks_, other.walks_, {}, &Walk::listed, &Walk::listed);
}

void Snapshot::ReadScalars(std::vector<uint64_t>& values) const {
  values.resize(layout_.scalars.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const ScalarArgument& scalar = layout_.binding.scalars[i];
    const NodeId node = scalar.source.node;
    const FieldHandle& field = layout_.scalars[i];
    if (scalar.source.kind == ScalarSource::Kind::kSeed) {
      values[i] = NextSeed();
    } else if (node == kStatics) {
      const Local<jclass> owner = field.owner.Lock<jclass>(env_);
      KL_INVARIANT(static_cast<bool>(owner));
      values[i] = ReadStaticField(env_, *owner, field.id, scalar.type);
    } else if (scalar.source.kind == ScalarSource::Kind::kField) {
      KL_INVARIANT(single(node) != nullptr);
      values[i] = ReadField(env_, single(node), field.id, scalar.type);
    } else if (scalar.source.kind == ScalarSource::Kind::kHash) {
      static jmethodID hash = MethodOf(env_, single(node), "hashCode", "()I");
      values[i] = static_cast<uint64_t>(int64_t{Checked(env_, env_->CallIntMethod(single(node), hash))});
    } else if (scalar.source.kind == ScalarSource::Kind::kViewStart) {
      values[i] = static_cast<uint64_t>(regions_.ViewsOf(node).front().start);
    } else if (scalar.source.kind == ScalarSource::Kind::kViewBarred) {
      values[i] = static_cast<uint64_t>(regions_.ViewsOf(node).front().extent.barred);
    } else if (const Table* rows = table(node)) {
      values[i] = rows->rows.size() == 0 ? 0 : static_cast<uint64_t>(rows->starts[1]);
    } else {
      values[i] = static_cast<uint64_t>(LengthOf(node));
    }
  }
}

bool Snapshot::FollowDirectLinks() {
  for (const LinkId id : shape_.links.ids()) {
    if (!layout_.links[id].is_direct) continue;
    const NodeId from = shape_.links[id].from;
    if (RowCount(from) == 0 || !FollowRow(id, 0)) return false;
  }
  return true;
}

bool Snapshot::WalkTables() {
  walks_.resize(shape_.links.size());
  const auto start_tables = [this] {
    tables_ = {};
    for (const Node& node : shape_.nodes)
      tables_.Add(node.is_table ? std::make_unique<Table>(env_) : nullptr);
  };
  const auto walks = layout_.table_memory->Recent();
  for (const std::shared_ptr<const TableMemory::Tables>& known : *walks) {
    start_tables();
    is_recalled_ = RecallTables(*known);
    if (is_recalled_) break;
  }
  if (!is_recalled_) start_tables();
  for (const NodeId node : shape_.nodes.ids()) {
    for (const NodeId pinned : shape_.nodes[node].pinned) {
      const int32_t next = RowCount(node);
      if (single(pinned) == nullptr || AddRow(node, single(pinned)) != next) return false;
    }
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const LinkId id : shape_.links.ids()) {
      if (layout_.links[id].is_direct && !layout_.links[id].is_listed) continue;
      while (walks_[id].rows_done < RowCount(shape_.links[id].from)) {
        const int32_t end = RowCount(shape_.links[id].from);
        if (!FollowRows(id, {std::exchange(walks_[id].rows_done, end), end})) return false;
        has_grown = true;
      }
    }
  }
  return true;
}

bool Snapshot::RecallTables(const TableMemory::Tables& known) {
  const std::vector<LinkId>& links = layout_.table_memory->links();
  for (size_t i = 0; i < links.size(); ++i) {
    const Link& link = shape_.links[links[i]];
    const Table* holders = table(link.from);
    const Local<> referents(env_, holders == nullptr
                                      ? env_->NewLocalRef(single(link.from))
                                      : ReadReferents(env_, holders->rows, {0, holders->rows.size()},
                                                      layout_.links[links[i]].field.id)
                                            .Release());
    Table& rows = *tables_[link.targets[0]];
    if (!referents || !rows.rows.Recall(known[i].rows, *referents)) return false;
    rows.starts = known[i].starts;
    rows.serial = known[i].serial;
    rows.is_recalled = true;
  }
  for (const LinkId id : links) {
    const NodeId node = shape_.links[id].targets[0];
    Walk& walk = walks_[id];
    walk.rows_done = RowCount(shape_.links[id].from);
    if (!layout_.links[id].is_listed) continue;
    walk.listed.tags.assign(static_cast<size_t>(RowCount(node)), static_cast<int32_t>(Index(node)) + 1);
    walk.listed.rows.resize(walk.listed.tags.size());
    std::iota(walk.listed.rows.begin(), walk.listed.rows.end(), 0);
  }
  return true;
}

void Snapshot::RememberTables() const {
  TableMemory::Tables tables;
  for (const LinkId id : layout_.table_memory->links()) {
    const Table& rows = *table(shape_.links[id].targets[0]);
    if (rows.rows.size() == 0 || rows.rows.size() != walks_[id].referents_done) return;
    tables.push_back({rows.rows.Remember(), rows.starts, rows.serial});
  }
  if (!tables.empty()) layout_.table_memory->Add(std::move(tables));
}

bool Snapshot::FollowRows(LinkId id, Span rows) {
  const Layout::LinkHandle& handle = layout_.links[id];
  if (handle.leads_to_tables && kernlift::LengthOf(rows) >= kMinRowsForJava) {
    const Local<jobjectArray> referents =
        ReadReferents(env_, table(shape_.links[id].from)->rows, rows, handle.field.id);
    if (referents) return PlaceAll(id, *referents);
  }
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    if (!FollowRow(id, static_cast<int32_t>(row))) return false;
  }
  return true;
}

bool Snapshot::FollowRow(LinkId id, int32_t row) {
  const Link& link = shape_.links[id];
  const FieldHandle& field = layout_.links[id].field;
  if (link.from == kStatics) {
    const Local<jclass> owner = field.owner.Lock<jclass>(env_);
    return owner && Place(id, Local<>(env_, env_->GetStaticObjectField(*owner, field.id)));
  }
  const Table* rows = table(link.from);
  const Local<> held = rows != nullptr ? rows->rows.At(row) : Local<>(env_, nullptr);
  jobject holder = rows != nullptr ? *held : single(link.from);
  if (link.field) return Place(id, Local<>(env_, env_->GetObjectField(holder, field.id)));
  auto* array = static_cast<jobjectArray>(holder);
  const jsize length = env_->GetArrayLength(array);
  if (layout_.links[id].leads_to_tables && length >= kMinRowsForJava) return PlaceAll(id, array);
  for (jsize i = 0; i < length; ++i) {
    if (!Place(id, Local<>(env_, env_->GetObjectArrayElement(array, i)))) return false;
  }
  return true;
}

bool Snapshot::Place(LinkId id, Local<> held) {
  if (!held) return Note(id, kNo<NodeId>, 0);
  const NodeId node = TargetOf(id, *held);
  if (node == kNo<NodeId>) return false;
  if (!shape_.nodes[node].is_table) return Bind(node, std::move(held)) && Note(id, node, 0);
  const int32_t row = AddRow(node, *held);
  return row != ObjectIndex::kAbsent && Note(id, node, row);
}

bool Snapshot::PlaceAll(LinkId id, jobjectArray referents) {
  const std::vector<NodeId>& targets = shape_.links[id].targets;
  const Local<jobjectArray> types(
      env_, NewArray(env_, "java/lang/Object", targets, [this](JNIEnv* env, NodeId node) {
        return layout_.nodes[node].type.Lock(env).Release();
      }));
  std::vector<ObjectIndex*> indices(targets.size());
  std::ranges::transform(targets, indices.begin(), [this](NodeId node) { return &tables_[node]->rows; });
  const auto places = ObjectIndex::Sort(referents, *types, indices);
  if (!places) return false;
  for (const NodeId node : targets) {
    if (!layout_.nodes[node].is_array) continue;
    const Table& arrays = *tables_[node];
    for (const int32_t length : arrays.rows.LengthsFrom(static_cast<int32_t>(arrays.starts.size()) - 1)) {
      if (!AddLength(node, length)) return false;
    }
  }
  return std::ranges::all_of(*places, [&](ObjectIndex::Place place) {
    return Note(id,
                place.index == ObjectIndex::kAbsent ? kNo<NodeId> : targets[static_cast<size_t>(place.index)],
                place.number);
  });
}

bool Snapshot::Note(LinkId id, NodeId node, int32_t row) {
  const Link& link = shape_.links[id];
  const bool is_null = node == kNo<NodeId>;
  if (is_null && !link.nullable && !link.targets.empty()) return false;
  if (walks_.empty()) return true;
  Walk& walk = walks_[id];
  if (!is_null && shape_.nodes[node].regular && row != walk.referents_done) return false;
  ++walk.referents_done;
  if (layout_.links[id].is_listed) {
    walk.listed.tags.push_back(is_null ? 0 : static_cast<int32_t>(Index(node)) + 1);
    walk.listed.rows.push_back(row);
  }
  return true;
}

NodeId Snapshot::TargetOf(LinkId id, jobject referent) const {
  const std::vector<NodeId>& targets = shape_.links[id].targets;
  if (layout_.links[id].is_typed) return targets[0];
  const Local<> type(env_, env_->GetObjectClass(referent));
  for (const NodeId target : targets) {
    if (layout_.nodes[target].type.Is(env_, *type)) return target;
  }
  return kNo<NodeId>;
}

bool Snapshot::Bind(NodeId node, Local<> object) {
  jobject& bound = singles_[node].object;
  const Node& wanted = shape_.nodes[node];
  if (bound != nullptr) return env_->IsSameObject(bound, *object) != JNI_FALSE;
  bound = object.Release();
  if (!remembered_.empty() && layout_.nodes[node].is_array) return remembered_[node].Is(env_, bound);
  return !wanted.length || LengthOf(node) == *wanted.length;
}

int32_t Snapshot::AddRow(NodeId node, jobject object) {
  Table& rows = *tables_[node];
  const int32_t next = rows.rows.size();
  const int32_t row = rows.rows.Intern(object);
  if (row != next || !layout_.nodes[node].is_array) return row;
  return AddLength(node, Measure(node, object)) ? row : ObjectIndex::kAbsent;
}

bool Snapshot::AddLength(NodeId node, int32_t length) {
  std::vector<int64_t>& starts = tables_[node]->starts;
  starts.push_back(starts.back() + length);
  return !shape_.nodes[node].regular || length == starts[1];
}

bool Snapshot::IsComplete() const {
  for (const NodeId id : shape_.nodes.ids()) {
    const Node& node = shape_.nodes[id];
    if (!node.is_table && single(id) == nullptr) return false;
    for (size_t i = 0; i < node.fixed_bits.size(); ++i) {
      const auto& [field, mask, bits] = node.fixed_bits[i];
      jfieldID handle = layout_.nodes[id].fixed_fields[i].id;
      if ((ReadField(env_, single(id), handle, PrimitiveOf(field.descriptor[0])) & mask) != bits)
        return false;
    }
  }
  return true;
}

bool Snapshot::ReadRegions() {
  for (const Region& region : shape_.regions) {
    for (const NodeId node : region.views) {
      for (int32_t row = 0; row < RowCount(node); ++row) regions_.Add(env_, region, node, *Row(node, row));
    }
  }
  return shape_.regions.empty() || regions_.Form(shape_.regions);
}

bool Snapshot::AreApart(const std::vector<NodeId>& rivals) const {
  ObjectIndex seen(env_);
  for (size_t i = 0; i < rivals.size(); ++i) {
    jobject object = single(rivals[i]);
    if (object == nullptr) {
      if (!std::ranges::all_of(rivals, [&](NodeId other) { return AreApart(rivals[i], other); }))
        return false;
    } else if (rivals.size() > kMaxPairwise) {
      const int32_t next = seen.size();
      if (seen.Intern(object) != next) return false;
    } else {
      for (size_t earlier = 0; earlier < i; ++earlier) {
        if (env_->IsSameObject(object, single(rivals[earlier])) != JNI_FALSE) return false;
      }
    }
  }
  return true;
}

bool Snapshot::AreApart(NodeId table_node, NodeId other) const {
  const ObjectIndex& rows = table(table_node)->rows;
  // Two tables meet here twice, once in each order. Recalled ones were apart when they were walked.
  if (const Table* rival = table(other)) {
    return other <= table_node || (rival->is_recalled && table(table_node)->is_recalled) ||
           !rows.Overlaps(rival->rows);
  }
  const int32_t row = rows.Find(single(other));
  const std::vector<NodeId>& pinned = shape_.nodes[table_node].pinned;
  return row == ObjectIndex::kAbsent || static_cast<size_t>(row) < pinned.size();
}

}  // namespace kernlift::jvm
