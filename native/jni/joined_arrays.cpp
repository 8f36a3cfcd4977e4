#include "native/jni/joined_arrays.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "native/jni/array_loan.h"
#include "native/jni/retained_arrays.h"
#include "native/jni/rows.h"
#include "native/runtime/parallel_copy.h"

namespace kernlift::jni {
namespace {

/// Many rows are on loan at once, so that several threads can share their copying.
constexpr int kMaxBorrowedRows = 1024;
/// A loan takes as long as copying this much a second time.
constexpr size_t kMinBorrowedRowBytes = 1024;

struct RowPart {
  Local<> array;
  int64_t first;  ///< In the row.
  Span span;      ///< In the table.
};

}  // namespace

template <typename MoveOf>
void JoinedArrays::Copy(Span span, bool for_writing, MoveOf move) const {
  const std::vector<int64_t>& starts = table_.starts;
  const LocalFrame frame(env_, kMaxBorrowedRows);
  for (int64_t next = span.begin; next < span.end;) {
    const int64_t end = std::min(span.end, next + static_cast<int64_t>(kMaxBorrowedBytes / SizeOf(type_)));
    std::vector<RowPart> parts;
    auto row = static_cast<size_t>(std::ranges::upper_bound(starts, next) - starts.begin()) - 1;
    for (; next < end && parts.size() < kMaxBorrowedRows; ++row) {
      const Span part{next, std::min(end, starts.at(row + 1))};
      if (!part.empty())
        parts.push_back({table_.rows.At(static_cast<int32_t>(row)), next - starts[row], part});
      next = part.end;
    }
    std::deque<ArrayLoan> loans;
    std::vector<runtime::Move> moves;
    moves.reserve(parts.size());
    for (const RowPart& part : parts) {
      moves.push_back(
          move(loans.emplace_back(env_, *part.array, for_writing).elements() + BytesOf(part.first),
               BytesOf(part.span.begin - span.begin), BytesOf(LengthOf(part.span))));
    }
    runtime::ParallelCopy(moves, for_writing ? runtime::Destination::kHost : runtime::Destination::kDevice);
  }
}

bool JoinedArrays::HasShortRows(Span span) const {
  const auto rows =
      std::ranges::lower_bound(table_.starts, span.end) - std::ranges::lower_bound(table_.starts, span.begin);
  return rows >= kMinRowsForJava && BytesOf(LengthOf(span) / rows) < kMinBorrowedRowBytes;
}

void JoinedArrays::Read(Span span, void* to) {
  if (HasShortRows(span) && ReadShortRows(env_, table_.rows, table_.starts, type_, span, to)) return;
  Copy(span, false, [to](const std::byte* elements, size_t done, size_t bytes) {
    return runtime::Move{static_cast<std::byte*>(to) + done, elements, bytes};
  });
}

void JoinedArrays::Write(Span span, const void* from) {
  if (HasShortRows(span) && WriteShortRows(env_, table_.rows, table_.starts, type_, span, from)) return;
  Copy(span, true, [from](std::byte* elements, size_t done, size_t bytes) {
    return runtime::Move{elements, static_cast<const std::byte*>(from) + done, bytes};
  });
}

std::unique_ptr<runtime::HostBuffer> JoinedArrays::Retain() const {
  std::vector<RetainedArrays::Row> rows;
  for (size_t row = 0; row + 1 < table_.starts.size(); ++row) {
    rows.push_back({Weak(env_, *table_.rows.At(static_cast<int32_t>(row))),
                    {table_.starts[row], table_.starts[row + 1]}});
  }
  return std::make_unique<RetainedArrays>(std::move(rows), type_);
}

bool JoinedArrays::Includes(const HostBuffer& retained) const {
  return std::ranges::any_of(RetainedArrays::RowsOf(retained), [&](const RetainedArrays::Row& row) {
    const Local<> array = row.array.Lock(env_);
    return array && table_.rows.Find(*array) != ObjectIndex::kAbsent;
  });
}

bool JoinedArrays::Is(const HostBuffer& retained) const {
  const std::vector<RetainedArrays::Row>& rows = RetainedArrays::RowsOf(retained);
  int32_t next = 0;
  return std::ssize(rows) == table_.rows.size() &&
         std::ranges::all_of(rows, [&](const RetainedArrays::Row& row) {
           return row.array.Is(env_, *table_.rows.At(next++));
         });
}

}  // namespace kernlift::jni
