#include "native/jvm/buffers/string_buffers.h"

#include <cstring>
#include <functional>
#include <utility>

#include "native/jvm/base/elements.h"
#include "native/jvm/base/primitives.h"
#include "native/jvm/buffers/joined_arrays.h"

namespace kernlift::jvm {
namespace {

class ReadOnlyChars final : public runtime::HostBuffer {
 public:
  using Reader = std::function<void(Span, jchar*)>;

  ReadOnlyChars(int64_t length, Reader read) : HostBuffer(sizeof(jchar), length), read_(std::move(read)) {}

  void Read(Span span, void* to) override { read_(span, static_cast<jchar*>(to)); }
  void Write(Span /*span*/, const void* /*from*/) override { KL_UNREACHABLE(); }

 private:
  Reader read_;
};

}  // namespace

std::unique_ptr<runtime::HostBuffer> BufferOfStrings(const Snapshot& snapshot, NodeId node) {
  JNIEnv* env = snapshot.env();
  if (const Snapshot::Table* table = snapshot.table(node)) {
    return std::make_unique<ReadOnlyChars>(table->starts.back(), [env, table](Span span, jchar* to) {
      JoinedArrays(env, *table, Primitive::kChar).ReadWith(GetCharacters, span, to);
    });
  }
  return std::make_unique<ReadOnlyChars>(
      snapshot.LengthOf(node), [env, string = snapshot.array(node)](Span span, jchar* to) {
        ForEachPiece(env, string, span, Primitive::kChar, [&](JNIEnv* own, jobject shared, Span piece) {
          GetCharacters(own, shared, piece, to + (piece.begin - span.begin));
        });
      });
}

std::unique_ptr<runtime::HostBuffer> BufferOfText(const std::u16string& text) {
  return std::make_unique<ReadOnlyChars>(std::ssize(text), [&text](Span span, jchar* to) {
    std::memcpy(to, text.data() + span.begin, static_cast<size_t>(LengthOf(span)) * sizeof(jchar));
  });
}

}  // namespace kernlift::jvm
