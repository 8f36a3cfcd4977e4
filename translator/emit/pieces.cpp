#include "translator/emit/pieces.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

// A vector as words: its own elements, or ints that each hold several.
struct Packing {
  Packing(Primitive element, uint8_t lanes)
      : bits(8 * SizeOf(element)),
        per_word(std::max<size_t>(1, 32 / bits)),
        words(lanes / per_word),
        per_piece(std::min(words, ir::Memory::kPieceBytes / std::max<size_t>(SizeOf(element), 4))),
        word(TypeName(ir::TypeOf(element))),
        vector(Format("{}{}", word, lanes)),
        piece(Format("{}{}", word, per_piece)) {}

  size_t bits;
  size_t per_word;
  size_t words;
  size_t per_piece;
  std::string word;
  std::string vector;
  std::string piece;
};

std::string Listed(size_t count, std::string_view separator, const std::function<std::string(size_t)>& item) {
  std::vector<std::string> items(count);
  for (size_t i = 0; i < count; ++i) items[i] = item(i);
  return Join(items, separator);
}

// As `.s048c`.
std::string Swizzle(size_t first, size_t step, size_t count) {
  return ".s" + Listed(count, "", [&](size_t i) { return Format("{:x}", first + (i * step)); });
}

}  // namespace

std::string DefineLoadInPieces(std::string_view name, Primitive element, uint8_t lanes) {
  constexpr std::string_view kDefinition = R"({0} {1}(global const {2}* from) {{
  if ((size_t)from % sizeof({3}) != 0) return convert_{0}(vload{4}(0, from));
  global const {3}* pieces = (global const {3}*)from;
  const {5}{6} words = ({5}{6})({7});
  return {8};
}})";
  const Packing packing(element, lanes);
  std::string value = "words";
  if (packing.per_word > 1) {
    const auto word = [&](size_t lane) { return "words" + Swizzle(lane / packing.per_word, 1, 1); };
    const auto above = [&](size_t lane) {
      return std::to_string(32 - (packing.bits * (lane % packing.per_word + 1)));
    };
    value = Format("(({0})({1}) << ({0})({2})) >> {3}", packing.vector, Listed(lanes, ", ", word),
                   Listed(lanes, ", ", above), 32 - packing.bits);
    if (ElementName(element).starts_with('u')) value = Format("({}) & {}", value, (1U << packing.bits) - 1);
  }
  const std::string pieces =
      Listed(packing.words / packing.per_piece, ", ", [](size_t i) { return Format("pieces[{}]", i); });
  return Format(kDefinition, packing.vector, name, ElementName(element), packing.piece, lanes, packing.word,
                packing.words, pieces, value);
}

std::string DefineStoreInPieces(std::string_view name, Primitive element, uint8_t lanes) {
  constexpr std::string_view kDefinition = R"(void {1}(global {2}* to, {0} value) {{
  if ((size_t)to % sizeof({3}) != 0) {{
    vstore{4}(convert_{2}{4}(value), 0, to);
    return;
  }}
  const {5}{6} words = {7};
  global {3}* pieces = (global {3}*)to;
{8}}})";
  const Packing packing(element, lanes);
  const auto part = [&](size_t i) {
    return Format("(value{} & {}) << {}", Swizzle(i, packing.per_word, packing.words),
                  (1U << packing.bits) - 1, i * packing.bits);
  };
  const auto store = [&](size_t i) {
    return Format("  pieces[{}] = words{};\n", i, Swizzle(i * packing.per_piece, 1, packing.per_piece));
  };
  return Format(kDefinition, packing.vector, name, ElementName(element), packing.piece, lanes, packing.word,
                packing.words, packing.per_word == 1 ? "value" : Listed(packing.per_word, " | ", part),
                Listed(packing.words / packing.per_piece, "", store));
}

}  // namespace kernlift::emit
