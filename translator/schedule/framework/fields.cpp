#include "translator/schedule/framework/fields.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

/// A word ends before one of these.
constexpr std::string_view kWordEnds = " ]}\r";

std::string_view WithoutLeadingSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \r"), text.size()));
}

}  // namespace

Fields& Fields::operator()(std::string_view name, bool& flag) {
  const bool is_whole_word = !is_parsing_ || NextWord() == name;
  flag = is_whole_word && Has(name, flag);
  return *this;
}

std::string Fields::Finish() {
  rest_ = WithoutLeadingSpace(rest_);
  if (!rest_.empty()) throw SyntaxError(Format("'{}' is not expected", rest_));
  return std::move(text_);
}

void Fields::Value(std::vector<bool>& bits) {
  std::string digits;
  for (const bool bit : bits) digits += bit ? '1' : '0';
  bits.clear();
  for (const char digit : Word(std::move(digits))) bits.push_back(digit == '1');
}

bool Fields::Has(std::string_view token, bool is_present) {
  if (is_parsing_) {
    rest_ = WithoutLeadingSpace(rest_);
    is_present = rest_.starts_with(token);
    if (is_present) rest_.remove_prefix(token.size());
  } else if (is_present) {
    const bool follows_opening = text_.ends_with('=') || text_.ends_with('[') || text_.ends_with('{');
    if (!follows_opening && token != "]" && token != "}") text_ += ' ';
    text_ += token;
  }
  return is_present;
}

void Fields::Expect(std::string_view token) {
  if (!Has(token, true)) throw SyntaxError(Format("'{}' is expected before '{}'", token, rest_));
}

int64_t Fields::Number(int64_t printed) {
  const std::string word = Word(std::to_string(printed));
  if (!is_parsing_) return printed;
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size())
    throw SyntaxError(Format("'{}' is no number", word));
  return number;
}

std::string Fields::Word(std::string printed) {
  if (is_parsing_) printed = NextWord();
  Expect(printed);
  return printed;
}

std::string_view Fields::NextWord() const {
  const std::string_view rest = WithoutLeadingSpace(rest_);
  return rest.substr(0, rest.find_first_of(kWordEnds));
}

}  // namespace kernlift::schedule
