#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// The tokens of the IR's text form.
namespace kernlift::ir {

struct Token {
  static constexpr char kWord = 'w';
  static constexpr char kString = '"';

  char kind = kWord;  ///< One of the above, a name's sigil (`%@^!#`), or the punctuation itself.
  std::string text;   ///< Without sigil, quotes or escapes.
};

class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The tokens of one line, up to its comment. Throws `SyntaxError`.
std::vector<Token> Tokenize(std::string_view line);

bool IsWordCharacter(char character);
/// Any bytes as an ASCII string token.
std::string Quote(std::string_view text);
/// The hint behind a name: `sum` for `sum.2`, nothing for `7`.
std::string HintOf(std::string_view name);

}  // namespace kernlift::ir
