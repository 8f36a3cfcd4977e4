#include "native/jvm/buffers/retained_arrays.h"

#include <algorithm>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/support.h"

namespace kernlift::jvm {

template <typename Copy>
void RetainedArrays::ForEachRow(Span span, const Copy& copy) const {
  JNIEnv* env = rows_.front().array.env();
  auto row = std::ranges::upper_bound(rows_, span.begin, {}, [](const Row& each) { return each.place.end; });
  for (; row != rows_.end() && row->place.begin < span.end; ++row) {
    const Span part = Meet(span, row->place);
    const Local<> array = row->array.Lock(env);
    if (array && !part.empty())
      copy(env, *array, Shifted(part, -row->place.begin), BytesOf(part.begin - span.begin));
  }
}

void RetainedArrays::Read(Span span, void* to) {
  ForEachRow(span, [&](JNIEnv* env, jobject array, Span part, size_t done) {
    ReadElements(env, array, type_, part, static_cast<std::byte*>(to) + done);
  });
}

void RetainedArrays::Write(Span span, const void* from) {
  ForEachRow(span, [&](JNIEnv* env, jobject array, Span part, size_t done) {
    WriteElements(env, array, type_, part, static_cast<const std::byte*>(from) + done);
  });
}

void RetainedArrays::WriteChanges(const runtime::Versions& versions) {
  const ChangeWriter writer(rows_.front().array.env(), type_);
  ForEachRow(versions.span, [&](JNIEnv* env, jobject array, Span part, size_t done) {
    const int64_t start = versions.span.begin + static_cast<int64_t>(done / BytesOf(1)) - part.begin;
    ForEachPiece(env, array, part, type_, [&](JNIEnv* own_env, jobject own_array, Span piece) {
      writer.Write(own_env, own_array, versions.Part(Shifted(piece, start)).ShiftedBy(-start));
    });
  });
}

void RetainedArrays::WriteChangesUnlessChanged(const runtime::Versions& versions) {
  ForEachRow(versions.span, [&](JNIEnv* env, jobject array, Span part, size_t done) {
    const int64_t start = versions.span.begin + static_cast<int64_t>(done / BytesOf(1)) - part.begin;
    const std::vector<runtime::Change> changes =
        ListChanges(versions.Part(Shifted(part, start)).ShiftedBy(-start));
    // Each call stops at an element that has changed, which is passed over.
    for (size_t next = 0; next < changes.size(); ++next)
      next += UpdateAtomically(env, array, Combiner::kCompareAndSet, std::span(changes).subspan(next));
  });
}

// Only a batch merges updates this way, and it has none that can fail.
size_t RetainedArrays::Update(Combiner combiner, std::span<const runtime::Change> changes) {
  KL_INVARIANT(combiner != Combiner::kCompareAndSet && !changes.empty());
  const Span all{changes.front().index, changes.back().index + 1};
  ForEachRow(all, [&](JNIEnv* env, jobject array, Span part, size_t done) {
    const int64_t start = all.begin + static_cast<int64_t>(done / BytesOf(1)) - part.begin;
    const auto from = [&](int64_t index) {
      return std::ranges::lower_bound(changes, start + index, {}, &runtime::Change::index);
    };
    std::vector<runtime::Change> own(from(part.begin), from(part.end));
    for (runtime::Change& change : own) change.index -= start;
    if (!own.empty()) UpdateAtomically(env, array, combiner, own);
  });
  return changes.size();
}

bool RetainedArrays::IsGone() const {
  JNIEnv* env = rows_.front().array.env();
  return std::ranges::all_of(rows_, [env](const Row& row) { return row.array.IsGone(env); });
}

int64_t BlockThatReaches(JNIEnv* env, jobject arrays, int32_t count) {
  static const KnownClass kReach(env, "dev/kernlift/internal/upcall/Reach");
  static jmethodID find = kReach.StaticMethod(env, "blockOf", "(Ljava/lang/Object;I)J");
  return Checked(env, env->CallStaticLongMethod(*kReach, find, arrays, count));
}

}  // namespace kernlift::jvm
