#include "native/jvm/buffers/joined_arrays.h"

#include <algorithm>
#include <vector>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/primitives.h"
#include "native/jvm/buffers/retained_arrays.h"
#include "native/jvm/objects/rows.h"

namespace kernlift::jvm {
namespace {

/// JNI's calls for one row take as long as copying this much a second time.
constexpr size_t kShortRowBytes = 1024;

}  // namespace

size_t JoinedArrays::RowAt(int64_t element) const {
  return static_cast<size_t>(std::ranges::upper_bound(table_.starts, element) - table_.starts.begin()) - 1;
}

template <typename Work>
void JoinedArrays::ForEachRow(Span span, const Work& work) const {
  const std::vector<int64_t>& starts = table_.starts;
  ForEachPiece(env_, table_.rows.objects(), span, type_, [&](JNIEnv* env, jobject rows, Span piece) {
    for (size_t row = RowAt(piece.begin); starts[row] < piece.end; ++row) {
      const Span part = Meet(piece, {starts[row], starts.at(row + 1)});
      if (part.empty()) continue;
      const Local<> array(
          env, env->GetObjectArrayElement(static_cast<jobjectArray>(rows), static_cast<jsize>(row)));
      work(env, *array, part, starts[row]);
    }
  });
}

bool JoinedArrays::HasShortRows(Span span) const {
  const auto rows =
      std::ranges::lower_bound(table_.starts, span.end) - std::ranges::lower_bound(table_.starts, span.begin);
  return rows >= kMinRowsForJava && BytesOf(LengthOf(span) / rows) < kShortRowBytes;
}

void JoinedArrays::Read(Span span, void* to) {
  ReadWith(
      [this](JNIEnv* env, jobject row, Span part, void* place) { GetRegion(env, row, type_, part, place); },
      span, to);
}

void JoinedArrays::ReadWith(const std::function<void(JNIEnv*, jobject, Span, void*)>& read_row, Span span,
                            void* to) const {
  if (HasShortRows(span) && ReadShortRows(env_, table_.rows, table_.starts, type_, span, to)) return;
  ForEachRow(span, [&](JNIEnv* env, jobject row, Span part, int64_t start) {
    read_row(env, row, Shifted(part, -start), static_cast<std::byte*>(to) + BytesOf(part.begin - span.begin));
  });
}

void JoinedArrays::Write(Span span, const void* from) {
  if (HasShortRows(span) && WriteShortRows(env_, table_.rows, table_.starts, type_, span, from)) return;
  ForEachRow(span, [&](JNIEnv* env, jobject row, Span part, int64_t start) {
    SetRegion(env, row, type_, Shifted(part, -start),
              static_cast<const std::byte*>(from) + BytesOf(part.begin - span.begin));
  });
}

void JoinedArrays::WriteChanges(const runtime::Versions& versions) {
  const ChangeWriter writer(env_, type_);
  ForEachRow(versions.span, [&](JNIEnv* env, jobject row, Span part, int64_t start) {
    writer.Write(env, row, versions.Part(part).ShiftedBy(-start));
  });
}

size_t JoinedArrays::Update(Combiner combiner, std::span<const runtime::Change> changes) {
  size_t applied = 0;
  while (applied < changes.size()) {
    const size_t row = RowAt(changes[applied].index);
    std::vector<runtime::Change> own;
    for (runtime::Change change : changes.subspan(applied)) {
      if (change.index >= table_.starts.at(row + 1)) break;
      change.index -= table_.starts[row];
      own.push_back(change);
    }
    const size_t done = UpdateAtomically(env_, *table_.rows.At(static_cast<int32_t>(row)), combiner, own);
    applied += done;
    if (done < own.size()) break;
  }
  return applied;
}

std::unique_ptr<runtime::HostBuffer> JoinedArrays::Retain() const {
  std::vector<RetainedArrays::Row> rows;
  for (size_t row = 0; row + 1 < table_.starts.size(); ++row) {
    rows.push_back({Weak(env_, *table_.rows.At(static_cast<int32_t>(row))),
                    {table_.starts[row], table_.starts[row + 1]}});
  }
  return std::make_unique<RetainedArrays>(std::move(rows), type_);
}

bool JoinedArrays::HasRow(const Weak& row) const {
  const Local<> array = row.Lock(env_);
  return array && table_.rows.Find(*array) != ObjectIndex::kAbsent;
}

bool JoinedArrays::Includes(const HostBuffer& retained) const {
  return std::ranges::any_of(RetainedArrays::RowsOf(retained),
                             [&](const auto& row) { return HasRow(row.array); });
}

bool JoinedArrays::IncludesAll(const HostBuffer& retained) const {
  return std::ranges::all_of(RetainedArrays::RowsOf(retained),
                             [&](const auto& row) { return HasRow(row.array); });
}

int64_t JoinedArrays::ReachingBlock() const {
  return table_.rows.size() == 0 ? 0 : BlockThatReaches(env_, table_.rows.objects(), table_.rows.size());
}

bool JoinedArrays::Is(const HostBuffer& retained) const {
  const std::vector<RetainedArrays::Row>& rows = RetainedArrays::RowsOf(retained);
  if (rows.empty() || retained.BytesOf(1) != BytesOf(1) || std::ssize(rows) != table_.rows.size())
    return false;
  const RetainedArrays& arrays = RetainedArrays::Of(retained);
  if (arrays.IsKnownAs(table_.serial)) return true;
  int32_t next = 0;
  const bool is_same = std::ranges::all_of(
      rows, [&](const RetainedArrays::Row& row) { return row.array.Is(env_, *table_.rows.At(next++)); });
  if (is_same) arrays.NoteSameAs(table_.serial);
  return is_same;
}

}  // namespace kernlift::jvm
