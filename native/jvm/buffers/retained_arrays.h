#pragma once

#include <jni.h>

#include <array>
#include <atomic>
#include <vector>

#include "native/jvm/base/references.h"
#include "native/runtime/memory/host_buffer.h"
#include "translator/support/primitive.h"

namespace kernlift::jvm {

/// The arrays that a device keeps one copy of, end to end. It does not keep them alive, and is used from
/// whichever thread calls next.
class RetainedArrays final : public runtime::HostBuffer {
 public:
  struct Row {
    Weak array;
    Span place;  ///< Among all the elements.
  };

  /// Needs: at least one row, and each beginning where the one before ends.
  RetainedArrays(std::vector<Row> rows, Primitive type)
      : HostBuffer(SizeOf(type), rows.back().place.end), rows_(std::move(rows)), type_(type) {}

  static const std::vector<Row>& RowsOf(const HostBuffer& retained) {
    static const std::vector<Row> kNone;
    return retained.IsNative() ? kNone : Of(retained).rows_;
  }
  /// Needs: it is not native.
  static const RetainedArrays& Of(const HostBuffer& retained) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): `Retain` makes nothing else.
    return static_cast<const RetainedArrays&>(retained.Underlying());
  }

  /// These remember the serials of some tables that have just these rows, which takes long to find out.
  bool IsKnownAs(uint64_t table) const { return same_tables_.at(table % kKnownTables) == table; }
  void NoteSameAs(uint64_t table) const { same_tables_.at(table % kKnownTables) = table; }

  void Read(Span span, void* to) override;
  void Write(Span span, const void* from) override;
  void WriteChanges(const runtime::Versions& versions) override;
  void WriteChangesUnlessChanged(const runtime::Versions& versions) override;
  size_t Update(Combiner combiner, std::span<const runtime::Change> changes) override;
  bool IsGone() const override;

 private:
  static constexpr size_t kKnownTables = 61;

  /// Calls `copy` with the environment, each row that is alive, its part of the span, and the bytes before
  /// that part.
  template <typename Copy>
  void ForEachRow(Span span, const Copy& copy) const;

  std::vector<Row> rows_;
  Primitive type_;
  mutable std::array<std::atomic<uint64_t>, kKnownTables> same_tables_{};
};

/// As `HostBuffer::ReachingBlock`, for one primitive array, or for so many at the start of an `Object[]`.
int64_t BlockThatReaches(JNIEnv* env, jobject arrays, int32_t count);

}  // namespace kernlift::jvm
