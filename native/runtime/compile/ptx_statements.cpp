#include "native/runtime/compile/ptx_statements.h"

#include <algorithm>
#include <utility>

namespace kernlift::runtime::ptx {
namespace {

bool IsInName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '%' || c == '.' || c == ':';
}

/// A comment, or a note of the source line, which has no semicolon.
bool IsSkippedLine(std::string_view rest) {
  return rest.starts_with("//") || rest.starts_with(".loc\t") || rest.starts_with(".loc ");
}

/// Reads from `at` to the next semicolon or the end of a label, and leaves `at` after it.
Statement ReadStatement(std::string_view text, size_t& at) {
  Statement statement{at};
  std::vector<std::string_view>& words = statement.words;
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    if (IsSkippedLine(rest)) {
      at += std::min(rest.find('\n'), rest.size());
      continue;
    }
    const size_t length = std::max<size_t>(1, std::ranges::find_if_not(rest, IsInName) - rest.begin());
    at += length;
    if (rest[0] == ';') break;
    if (rest[0] <= ' ' || (words.empty() && (rest[0] == '{' || rest[0] == '}'))) continue;
    words.push_back(rest.substr(0, length));
    if (statement.IsLabel()) break;
  }
  return statement;
}

bool StartsFunction(std::string_view word) { return word == ".entry" || word == ".func"; }

Words OperandsOf(const Statement& statement) {
  return Words(statement.words).subspan(std::min(statement.guard().size() + 1, statement.words.size()));
}

}  // namespace

Words Statement::guard() const {
  const auto is_in_guard = [](std::string_view word) { return word == "@" || word == "!" || word[0] == '%'; };
  return {words.begin(), std::ranges::find_if_not(words, is_in_guard)};
}

std::string_view Statement::operation() const {
  const size_t position = guard().size();
  return position < words.size() ? words[position] : "";
}

Words Statement::results() const {
  const Words operands = OperandsOf(*this);
  if (operands.empty() || operands[0] == "[") return {};
  return {operands.begin(), std::ranges::find(operands, operands[0] == "{" ? "}" : ",")};
}

Words Statement::sources() const { return OperandsOf(*this).subspan(results().size()); }

std::vector<Function> ReadFunctions(std::string_view text) {
  std::vector<Function> functions;
  for (size_t at = 0; at < text.size();) {
    Statement statement = ReadStatement(text, at);
    if (std::ranges::any_of(statement.words, StartsFunction)) functions.emplace_back();
    if (!functions.empty() && !statement.words.empty()) functions.back().push_back(std::move(statement));
  }
  return functions;
}

}  // namespace kernlift::runtime::ptx
