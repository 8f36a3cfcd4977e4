#include "translator/ir/lexer.h"

#include <algorithm>
#include <charconv>

#include "translator/support/format.h"

namespace kernlift::ir {
namespace {

bool IsDigit(char character) { return character >= '0' && character <= '9'; }
bool IsOneOf(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

std::string TakeWord(std::string_view& rest) {
  size_t length = 0;
  while (length < rest.size() && IsWordCharacter(rest[length])) ++length;
  if (length == 0) throw SyntaxError(Format("expected a word before {}", Quote(rest)));
  std::string word(rest.substr(0, length));
  rest.remove_prefix(length);
  return word;
}

std::string TakeString(std::string_view& rest) {
  std::string text;
  for (rest.remove_prefix(1); !rest.starts_with('"'); rest.remove_prefix(1)) {
    if (rest.empty()) throw SyntaxError("the string does not end");
    auto byte = static_cast<unsigned char>(rest[0]);
    if (byte == '\\') {
      const std::string_view digits = rest.substr(1, 2);
      if (digits.size() < 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) {
        throw SyntaxError("expected two hex digits after a backslash");
      }
      rest.remove_prefix(2);
    }
    text += static_cast<char>(byte);
  }
  rest.remove_prefix(1);
  return text;
}

}  // namespace

std::vector<Token> Tokenize(std::string_view line) {
  std::vector<Token> tokens;
  while (!line.empty() && line[0] != ';') {
    const char first = line[0];
    if (IsOneOf(first, " \t\r")) {
      line.remove_prefix(1);
    } else if (line.starts_with("->")) {
      line.remove_prefix(2);
      tokens.push_back({'>'});
    } else if (IsOneOf(first, "(){}:,=")) {
      line.remove_prefix(1);
      tokens.push_back({first});
    } else if (IsOneOf(first, "%@^!#")) {
      line.remove_prefix(1);
      tokens.push_back({first, line.starts_with('"') ? TakeString(line) : TakeWord(line)});
    } else if (first == '"') {
      tokens.push_back({Token::kString, TakeString(line)});
    } else {
      tokens.push_back({Token::kWord, TakeWord(line)});
    }
  }
  return tokens;
}

bool IsWordCharacter(char character) {
  return IsDigit(character) || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z') || IsOneOf(character, "_$.+-");
}

std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = byte >= ' ' && byte <= '~' && !IsOneOf(character, "\"\\");
    quoted += is_plain ? std::string(1, character) : Format("\\{:02x}", byte);
  }
  return quoted + "\"";
}

std::string HintOf(std::string_view name) {
  const size_t dot = name.rfind('.');
  const std::string_view last = dot == std::string_view::npos ? name : name.substr(dot + 1);
  if (last.empty() || !std::ranges::all_of(last, IsDigit)) return std::string(name);
  return std::string(name.substr(0, dot == std::string_view::npos ? 0 : dot));
}

}  // namespace kernlift::ir
