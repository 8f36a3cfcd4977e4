#pragma once

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "native/runtime/memory/host_buffer.h"
#include "translator/types/printing.h"

namespace kernlift::jvm {

/// The host's side of a `PrintLog`. Every try at a launch starts from an empty log and replaces all of this,
/// so what is left after the last one is that try's output alone.
class PrintBuffer final : public runtime::HostBuffer {
 public:
  explicit PrintBuffer(int64_t capacity) : HostBuffer(sizeof(int32_t), PrintLog::kRecords + capacity) {}

  void Read(Span span, void* to) override {
    words_.assign(static_cast<size_t>(length()), 0);
    std::memset(to, 0, BytesOf(LengthOf(span)));
  }

  void Write(Span span, const void* from) override {
    KL_INVARIANT(span.end <= std::ssize(words_));
    std::memcpy(words_.data() + span.begin, from, BytesOf(LengthOf(span)));
  }

  /// Empty if the launch had no use for a log.
  const std::vector<int32_t>& words() const { return words_; }
  std::vector<int32_t> Take() { return std::exchange(words_, {}); }

 private:
  std::vector<int32_t> words_;
};

}  // namespace kernlift::jvm
