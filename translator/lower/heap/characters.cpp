#include "translator/lower/heap/characters.h"

#include <algorithm>
#include <span>
#include <utility>

#include "translator/lower/heap/host_objects.h"
#include "translator/lower/heap/spelling.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

/// A short constant is packed into ints in the code, and a long one is a buffer.
ValueId ConstantAt(Scope& scope, const std::u16string& text, ValueId index) {
  constexpr size_t kMostWords = 16;
  Coder& code = scope.code;
  if (const auto known = code.Known(index); known && static_cast<size_t>(*known) < text.size())
    return code.Int(text[static_cast<size_t>(*known)]);
  const bool is_latin1 = std::ranges::all_of(text, [](char16_t unit) { return unit <= UINT8_MAX; });
  const int32_t bits = is_latin1 ? 8 : 16;
  const size_t per_word = is_latin1 ? 4 : 2;
  if (text.size() > kMostWords * per_word) {
    const ir::Memory memory{.name = "text", .element = Primitive::kChar, .location = code.location()};
    const BufferSource source{.kind = BufferSource::Kind::kText, .text = text};
    return Load(scope, {scope.round.storage.BufferFor(source, memory), index}).value;
  }
  ValueId chosen = code.Int(0);
  for (size_t first = 0; first < text.size(); first += per_word) {
    uint32_t packed = 0;
    for (size_t i = std::min(first + per_word, text.size()); i-- > first;)
      packed = packed << static_cast<uint32_t>(bits) | text[i];
    const ValueId word = code.Int(static_cast<int32_t>(packed));
    const ValueId is_earlier = code.Compare(Op::kLt, index, code.Int(static_cast<int32_t>(first)));
    chosen = first == 0 ? word : code.Fold(Op::kSelect, ir::kI32, {is_earlier, chosen, word});
  }
  // The shift is taken modulo the size of a word.
  const ValueId shifted = code.Binary(Op::kUshr, chosen, code.Binary(Op::kMul, index, code.Int(bits)));
  return code.Binary(Op::kAnd, shifted, code.Int(is_latin1 ? UINT8_MAX : UINT16_MAX));
}

Characters OfConstant(Scope& scope, const std::string& modified_utf8) {
  std::u16string text = classfile::ToUtf16(modified_utf8);
  const ValueId length = scope.code.Int(static_cast<int32_t>(text.size()));
  return {length, [&scope, text = std::move(text)](ValueId index) { return ConstantAt(scope, text, index); }};
}

Characters OfHostString(Scope& scope, const Object& string) {
  return {HostLength(scope, string), [&scope, string](ValueId index) {
            const ir::MemoryId memory = HostElements(scope, scope.SortOf(string).node, Primitive::kChar);
            return Load(scope, {memory, HostPosition(scope, string, index)}).value;
          }};
}

Characters Joined(Coder& code, Characters left, Characters right) {
  if (code.Known(left.length) == 0) return right;
  if (code.Known(right.length) == 0) return left;
  const ValueId length = code.Binary(Op::kAdd, left.length, right.length);
  return {length, [&code, left = std::move(left), right = std::move(right)](ValueId index) {
            const auto from_left = [&] { return code.Wrap(left.at(index)); };
            const auto from_right = [&] {
              return code.Wrap(right.at(code.Binary(Op::kSub, index, left.length)));
            };
            return code.If(code.Compare(Op::kLt, index, left.length), ir::kI32, from_left, from_right).value;
          }};
}

Characters Cut(Coder& code, Characters whole, ValueId begin, ValueId end) {
  return {code.Binary(Op::kSub, end, begin), [&code, begin, at = std::move(whole.at)](ValueId index) {
            return at(code.Binary(Op::kAdd, begin, index));
          }};
}

[[noreturn]] void RefuseUnspelt() {
  throw Refusal(
      codes::kUnsupportedConstruct,
      "the string has numbers or a message in it, which are only spelt out once an exception reaches Java",
      "Work on the numbers themselves, or make the string before the launch.");
}

/// Takes pieces and their values off the front of its lists.
class PieceReader {
 public:
  PieceReader(Scope& scope, const Object& string)
      : scope_(scope), pieces_(scope.SortOf(string).pieces), values_(string.fields) {}

  /// Up to the end, or to what ends a call's receiver.
  Characters ReadRun() {
    Characters run = OfConstant(scope_, "");
    while (!pieces_.empty() && pieces_[0].role != Role::kArgument && pieces_[0].role != Role::kCall)
      run = Joined(scope_.code, std::move(run), ReadOne());
    return run;
  }

 private:
  using Role = TextPiece::Role;

  const TextPiece& TakePiece() { return std::exchange(pieces_, pieces_.subspan(1)).front(); }
  ValueId TakeValue() { return std::exchange(values_, values_.subspan(1)).front().value; }

  Characters ReadOne() {
    const TextPiece& piece = TakePiece();
    if (piece.IsLiteral()) return OfConstant(scope_, piece.text);
    if (piece.role == Role::kReceiver) return ReadCall();
    const ValueId value = piece.type ? TakeValue() : kNo<ValueId>;
    if (piece.role == Role::kHostString) return OfHostString(scope_, HostObject(scope_, piece.node, value));
    if (piece.type != Primitive::kChar || !piece.text.empty()) RefuseUnspelt();
    return {scope_.code.Int(1), [value](ValueId /*index*/) { return value; }};
  }

  Characters ReadCall() {
    Characters receiver = ReadRun();
    std::vector<ValueId> arguments;
    for (; pieces_[0].role == Role::kArgument; TakePiece()) arguments.push_back(TakeValue());
    if (TakePiece().text != kSubstring) RefuseUnspelt();
    return Cut(scope_.code, std::move(receiver), arguments.at(0), arguments.at(1));
  }

  Scope& scope_;
  std::span<const TextPiece> pieces_;
  std::span<const Datum> values_;
};

}  // namespace

Characters CharactersOf(Scope& scope, const Object& string) {
  if (scope.SortOf(string).kind == Sort::Kind::kHost) return OfHostString(scope, string);
  return PieceReader(scope, string).ReadRun();
}

}  // namespace kernlift::lower
