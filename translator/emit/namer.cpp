#include "translator/emit/namer.h"

#include <algorithm>

#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

bool IsLower(char character) { return character >= 'a' && character <= 'z'; }
bool IsUpper(char character) { return character >= 'A' && character <= 'Z'; }
bool IsDigit(char character) { return character >= '0' && character <= '9'; }

/// Takes one character of any flavour of UTF-8, well formed or not, that is beyond ASCII.
unsigned TakeCodePoint(std::string_view& rest) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  unsigned code = lead & (lead >= 0xf0 ? 0x07U : lead >= 0xe0 ? 0x0fU : 0x1fU);
  for (rest.remove_prefix(1); !rest.empty() && (rest[0] & 0xc0) == 0x80; rest.remove_prefix(1)) {
    code = code << 6U | (rest[0] & 0x3fU);
  }
  return code;
}

std::string StemOf(std::string_view hint) {
  std::string stem;
  while (!hint.empty() && stem.size() < Namer::kMaxStem) {
    const char character = hint[0];
    if (static_cast<unsigned char>(character) >= 0x80) {
      stem += Format("u{:x}", TakeCodePoint(hint));
      continue;
    }
    hint.remove_prefix(1);
    if (IsLower(character) || IsUpper(character) || IsDigit(character)) {
      stem += character;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.empty()) return stem;
  if (IsDigit(stem[0])) stem.insert(0, "v");
  const size_t lowered = std::ranges::any_of(stem, IsLower) ? 1 : stem.size();
  for (size_t i = 0; i < lowered; ++i) {
    if (IsUpper(stem[i])) stem[i] += 'a' - 'A';
  }
  stem.resize(std::min(stem.size(), Namer::kMaxStem));
  if (stem.back() == '_') stem.pop_back();
  return stem;
}

}  // namespace

std::string Namer::Name(std::string_view hint) {
  const std::string stem = StemOf(hint);
  int& count = counts_[stem];
  std::string name;
  do {
    ++count;
    name = stem.empty() ? Format("t{}", count) : count == 1 ? stem + "_" : Format("{}{}_", stem, count);
  } while (IsTaken(name));
  taken_.insert(name);
  return name;
}

bool Namer::IsTaken(const std::string& name) const {
  return taken_.contains(name) || (outer_ != nullptr && outer_->IsTaken(name));
}

}  // namespace kernlift::emit
