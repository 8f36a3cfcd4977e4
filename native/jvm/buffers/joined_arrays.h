#pragma once

#include <jni.h>

#include <functional>

#include "native/jvm/objects/snapshot.h"
#include "native/runtime/memory/host_buffer.h"

namespace kernlift::jvm {

/// A table's arrays, end to end.
class JoinedArrays final : public runtime::HostBuffer {
 public:
  JoinedArrays(JNIEnv* env, const Snapshot::Table& table, Primitive type)
      : HostBuffer(SizeOf(type), table.starts.back()), env_(env), table_(table), type_(type) {}

  void Read(Span span, void* to) override;
  /// The same, with another way to copy a span of one row.
  void ReadWith(const std::function<void(JNIEnv*, jobject, Span, void*)>& read_row, Span span,
                void* to) const;
  void Write(Span span, const void* from) override;
  void WriteChanges(const runtime::Versions& versions) override;
  size_t Update(Combiner combiner, std::span<const runtime::Change> changes) override;
  std::unique_ptr<HostBuffer> Retain() const override;
  bool Includes(const HostBuffer& retained) const override;
  bool IncludesAll(const HostBuffer& retained) const override;
  int64_t ReachingBlock() const override;
  bool Is(const HostBuffer& retained) const override;

 private:
  bool HasRow(const Weak& row) const;
  bool HasShortRows(Span span) const;
  size_t RowAt(int64_t element) const;
  /// Calls `work` with a thread's environment, a row, its part of the span and where the row starts.
  template <typename Work>
  void ForEachRow(Span span, const Work& work) const;

  JNIEnv* env_;
  const Snapshot::Table& table_;
  Primitive type_;
};

}  // namespace kernlift::jvm
