#pragma once

#include <span>
#include <string_view>
#include <vector>

/// Reads PTX, NVIDIA's assembly language, as far as its repairs need.
namespace kernlift::runtime::ptx {

using Words = std::span<const std::string_view>;

/// A label, a directive or an instruction.
struct Statement {
  bool IsLabel() const { return words[0].ends_with(':'); }
  /// As `ld.global.u32` or `.reg`; empty if it has none.
  std::string_view operation() const;
  /// What stands before the operation, as in `@!%p1`.
  Words guard() const;
  /// The first operand, unless that is an address.
  Words results() const;
  /// The other operands.
  Words sources() const;

  size_t start = 0;  ///< Where the statement before it ends.
  /// At least one. Each is a name, a number, an operation or a label with its colon, or else one character.
  std::vector<std::string_view> words;
};

/// Its first statement holds its heading, and its first declaration.
using Function = std::vector<Statement>;

/// They refer to the text.
std::vector<Function> ReadFunctions(std::string_view text);

}  // namespace kernlift::runtime::ptx
