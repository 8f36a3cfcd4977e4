#include "native/jni/retained_arrays.h"

#include <algorithm>

#include "native/jni/primitives.h"
#include "translator/support/invariant.h"

namespace kernlift::jni {

void RetainedArrays::Read(Span /*span*/, void* /*to*/) { KL_UNREACHABLE(); }

void RetainedArrays::Write(Span span, const void* from) {
  JNIEnv* env = rows_.front().array.env();
  auto row = std::ranges::upper_bound(rows_, span.begin, {}, [](const Row& each) { return each.place.end; });
  for (; row != rows_.end() && row->place.begin < span.end; ++row) {
    const Span piece{std::max(span.begin, row->place.begin), std::min(span.end, row->place.end)};
    const Local<> array = row->array.Lock(env);
    if (!array || piece.empty()) continue;
    WriteElements(env, *array, type_, {piece.begin - row->place.begin, piece.end - row->place.begin},
                  static_cast<const std::byte*>(from) + BytesOf(piece.begin - span.begin));
  }
}

bool RetainedArrays::IsGone() const {
  JNIEnv* env = rows_.front().array.env();
  return std::ranges::all_of(rows_, [env](const Row& row) { return row.array.IsGone(env); });
}

}  // namespace kernlift::jni
