#include "native/jvm/buffers/java_buffers.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/primitives.h"
#include "native/jvm/buffers/joined_arrays.h"
#include "native/jvm/buffers/native_memory.h"
#include "native/jvm/buffers/print_buffer.h"
#include "native/jvm/buffers/retained_arrays.h"
#include "native/jvm/buffers/string_buffers.h"
#include "native/jvm/classes/loaded_class.h"
#include "native/jvm/objects/rows.h"
#include "native/runtime/memory/widened.h"

namespace kernlift::jvm {
namespace {

using runtime::HostBuffer;

static_assert(std::endian::native == std::endian::little,
              "a column takes the first bytes of each field's bits");

class OneArray final : public HostBuffer {
 public:
  OneArray(JNIEnv* env, jobject array, Primitive type, jsize length)
      : HostBuffer(SizeOf(type), length), env_(env), array_(array), type_(type) {}

  void Read(Span span, void* to) override { ReadElements(env_, array_, type_, span, to); }
  void Write(Span span, const void* from) override { WriteElements(env_, array_, type_, span, from); }
  void WriteChanges(const runtime::Versions& versions) override {
    const ChangeWriter writer(env_, type_);
    ForEachPiece(env_, array_, versions.span, type_, [&](JNIEnv* env, jobject array, Span piece) {
      writer.Write(env, array, versions.Part(piece));
    });
  }
  size_t Update(Combiner combiner, std::span<const runtime::Change> changes) override {
    return UpdateAtomically(env_, array_, combiner, changes);
  }
  bool IsOneArray() const override { return true; }
  int64_t ReachingBlock() const override { return BlockThatReaches(env_, array_, 1); }
  int32_t IdentityHash() const override {
    if (!hash_) hash_ = IdentityHashOf(env_, array_);
    return *hash_;
  }
  std::byte* FixedAddress() override { return FixedAddressOf(env_, array_, BytesOf(length())); }
  std::unique_ptr<HostBuffer> Retain() const override {
    std::vector<RetainedArrays::Row> rows;
    rows.push_back({Weak(env_, array_), {0, length()}});
    return std::make_unique<RetainedArrays>(std::move(rows), type_);
  }
  bool Includes(const HostBuffer& retained) const override {
    return std::ranges::any_of(RetainedArrays::RowsOf(retained), [&](const RetainedArrays::Row& row) {
      return LengthOf(row.place) == length() && row.array.Is(env_, array_);
    });
  }
  bool IncludesAll(const HostBuffer& retained) const override {
    return RetainedArrays::RowsOf(retained).size() == 1 && Includes(retained);
  }
  bool Is(const HostBuffer& retained) const override {
    return retained.BytesOf(1) == BytesOf(1) && IncludesAll(retained);
  }

 private:
  JNIEnv* env_;
  jobject array_;
  Primitive type_;
  mutable std::optional<int32_t> hash_;
};

/// One field of each of a node's objects.
class Column final : public HostBuffer {
 public:
  Column(const Snapshot& snapshot, NodeId node, jfieldID field, Primitive type)
      : HostBuffer(SizeOf(type), snapshot.RowCount(node)),
        snapshot_(snapshot),
        node_(node),
        field_(field),
        type_(type) {}

  void Read(Span span, void* to) override {
    if (IsLong(span) && ReadColumn(snapshot_.env(), snapshot_.table(node_)->rows, span, field_, type_, to))
      return;
    for (int64_t row = span.begin; row < span.end; ++row) {
      const uint64_t bits = ReadField(snapshot_.env(), *Row(row), field_, type_);
      std::memcpy(static_cast<std::byte*>(to) + BytesOf(row - span.begin), &bits, BytesOf(1));
    }
  }
  void Write(Span span, const void* from) override {
    if (IsLong(span) && WriteColumn(snapshot_.env(), snapshot_.table(node_)->rows, span, field_, type_, from))
      return;
    for (int64_t row = span.begin; row < span.end; ++row) {
      uint64_t bits = 0;
      std::memcpy(&bits, static_cast<const std::byte*>(from) + BytesOf(row - span.begin), BytesOf(1));
      WriteField(snapshot_.env(), *Row(row), field_, type_, bits);
    }
  }
  size_t Update(Combiner combiner, std::span<const runtime::Change> changes) override {
    return UpdateAtomically(snapshot_.env(), snapshot_.ObjectsOf(node_), combiner, changes);
  }

 private:
  static bool IsLong(Span span) { return LengthOf(span) >= kMinRowsForJava; }
  Local<> Row(int64_t row) const {
    KL_INVARIANT(row >= 0 && row < length());
    return snapshot_.Row(node_, static_cast<int32_t>(row));
  }

  const Snapshot& snapshot_;
  NodeId node_;
  jfieldID field_;
  Primitive type_;
};

/// Integers that describe the objects' structure, worked out as they are read.
template <typename Integer, typename ValueAt>
class Structure final : public HostBuffer {
 public:
  Structure(size_t length, ValueAt value_at)
      : HostBuffer(sizeof(Integer), static_cast<int64_t>(length)), value_at_(value_at) {}

  void Read(Span span, void* to) override {
    auto* values = static_cast<Integer*>(to);
    for (int64_t i = span.begin; i < span.end; ++i) {
      values[i - span.begin] = static_cast<Integer>(value_at_(static_cast<size_t>(i)));
    }
  }
  void Write(Span /*span*/, const void* /*from*/) override { KL_UNREACHABLE(); }

 private:
  ValueAt value_at_;
};

template <typename Integer = int32_t, typename ValueAt>
std::unique_ptr<HostBuffer> MakeStructure(size_t length, ValueAt value_at) {
  return std::make_unique<Structure<Integer, ValueAt>>(length, value_at);
}

std::unique_ptr<HostBuffer> BufferOfArray(const Snapshot& snapshot, NodeId node, Primitive element) {
  const Primitive own = PrimitiveOf(snapshot.layout().binding.shape.nodes[node].class_name[1]);
  auto array = std::make_unique<OneArray>(snapshot.env(), snapshot.array(node), own, snapshot.LengthOf(node));
  if (own == element) return array;
  return std::make_unique<runtime::Widened>(std::move(array), SizeOf(element));
}

std::unique_ptr<HostBuffer> BufferOfBank(const RegionReading::Contents& region, int64_t bank,
                                         Primitive element) {
  const auto size = static_cast<int64_t>(SizeOf(element));
  const int64_t bank_bytes = BankCount(region.bytes / size) == 1 ? region.bytes : kBankLength * size;
  return BufferOfViews(region.views, {bank * bank_bytes, std::min((bank + 1) * bank_bytes, region.bytes)},
                       SizeOf(element));
}

std::unique_ptr<HostBuffer> MakeBuffer(const Snapshot& snapshot, const BufferArgument& buffer,
                                       jfieldID field) {
  const BufferSource& source = buffer.source;
  switch (source.kind) {
    case BufferSource::Kind::kText: return BufferOfText(source.text);
    case BufferSource::Kind::kPrintLog: return std::make_unique<PrintBuffer>(PrintLog::kFirstCapacity);
    case BufferSource::Kind::kElements:
      if (snapshot.layout().binding.shape.nodes[source.node].IsString())
        return BufferOfStrings(snapshot, source.node);
      if (const Snapshot::Table* table = snapshot.table(source.node)) {
        return std::make_unique<JoinedArrays>(snapshot.env(), *table, buffer.element);
      }
      return BufferOfArray(snapshot, source.node, buffer.element);
    case BufferSource::Kind::kRegion:
      return BufferOfBank(snapshot.regions().ContentsOf(source.node), source.bank, buffer.element);
    case BufferSource::Kind::kViewStarts: {
      const std::span<const View> views = snapshot.regions().ViewsOf(source.node);
      return MakeStructure<int64_t>(views.size(), [views](size_t row) { return views[row].start; });
    }
    case BufferSource::Kind::kViewsBarred: {
      const std::span<const View> views = snapshot.regions().ViewsOf(source.node);
      return MakeStructure(views.size(), [views](size_t row) { return views[row].extent.barred; });
    }
    case BufferSource::Kind::kColumn:
      return std::make_unique<Column>(snapshot, source.node, field, buffer.element);
    case BufferSource::Kind::kOffsets: {
      const std::vector<int64_t>& starts = snapshot.table(source.node)->starts;
      return MakeStructure(starts.size() - 1, [&starts](size_t row) { return starts.at(row); });
    }
    case BufferSource::Kind::kLengths: {
      const std::vector<int64_t>& starts = snapshot.table(source.node)->starts;
      return MakeStructure(starts.size() - 1,
                           [&starts](size_t row) { return starts.at(row + 1) - starts[row]; });
    }
    case BufferSource::Kind::kTags:
    case BufferSource::Kind::kRows: {
      const Snapshot::Referents& referents = snapshot.referents(source.link);
      const auto& values = source.kind == BufferSource::Kind::kTags ? referents.tags : referents.rows;
      return MakeStructure(values.size(), [&values](size_t i) { return values.at(i); });
    }
  }
  KL_UNREACHABLE();
}

std::optional<Primitive> ElementTypeOf(JNIEnv* env, jobject array) {
  static const std::vector<KnownClass> kTypes = [env] {
    std::vector<KnownClass> types;
    for (const char letter : kPrimitiveLetters) types.emplace_back(env, std::string{'[', letter}.c_str());
    return types;
  }();
  for (size_t type = 0; type < kTypes.size(); ++type) {
    if (env->IsInstanceOf(array, *kTypes[type]) != JNI_FALSE) return static_cast<Primitive>(type);
  }
  return std::nullopt;
}

}  // namespace

runtime::HostBuffers BuffersOf(const Snapshot& snapshot) {
  const Layout& layout = snapshot.layout();
  runtime::HostBuffers buffers(layout.columns.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    buffers[i] = MakeBuffer(snapshot, layout.binding.buffers[i], layout.columns[i].id);
  }
  return buffers;
}

std::unique_ptr<runtime::HostBuffer> BufferOf(JNIEnv* env, jobject array) {
  const std::optional<Primitive> type = ElementTypeOf(env, array);
  return type ? std::make_unique<OneArray>(env, array, *type, env->GetArrayLength(static_cast<jarray>(array)))
              : nullptr;
}

std::unique_ptr<runtime::HostBuffer> BufferOf(JNIEnv* env, const Snapshot::Table& table) {
  const std::optional<Primitive> type = ElementTypeOf(env, *table.rows.At(0));
  return type ? std::make_unique<JoinedArrays>(env, table, *type) : nullptr;
}

}  // namespace kernlift::jvm
