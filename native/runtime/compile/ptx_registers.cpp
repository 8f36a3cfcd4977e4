#include "native/runtime/compile/ptx_registers.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Statement {
  size_t start = 0;
  /// Each is a name, a number, an operation or a label with its colon, or else one character.
  std::vector<std::string_view> words;
};

bool IsInName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '%' || c == '.' || c == ':';
}

/// Reads from `at` to the next semicolon or the end of a label, and leaves `at` after it.
Statement ReadStatement(std::string_view ptx, size_t& at) {
  Statement statement{at};
  std::vector<std::string_view>& words = statement.words;
  while (at < ptx.size()) {
    const std::string_view rest = ptx.substr(at);
    if (rest.starts_with("//")) {
      at += std::min(rest.find('\n'), rest.size());
      continue;
    }
    const size_t length = std::max<size_t>(1, std::ranges::find_if_not(rest, IsInName) - rest.begin());
    at += length;
    if (rest[0] == ';') break;
    if (rest[0] <= ' ' || (words.empty() && (rest[0] == '{' || rest[0] == '}'))) continue;
    words.push_back(rest.substr(0, length));
    if (words.size() == 1 && words[0].ends_with(':')) break;
  }
  return statement;
}

/// One function's control flow, and where it reads and writes its registers.
class Flow {
 public:
  void Add(const Statement& statement) {
    const std::vector<std::string_view>& words = statement.words;
    const auto declares = std::ranges::find(words, ".reg");
    if (code_start_ == kNone && words.end() - declares > 3 && declares[3] == "<")
      types_[declares[2]] = declares[1];
    if (words.empty() || (words[0].starts_with('.') && words[0] != ".branchtargets")) return;
    code_start_ = std::min(code_start_, statement.start);
    if (words[0].ends_with(':')) return blocks_.push_back({.label = words[0].substr(0, words[0].size() - 1)});
    AddInstruction(words);
  }

  /// `kNone` if there is no code.
  size_t code_start() const { return code_start_; }

  std::string Zeroing() const {
    std::string moves;
    std::vector<const Register*> visitors(blocks_.size());
    for (const auto& [name, uses] : registers_) {
      const auto type = types_.find(name.substr(0, name.find_last_not_of("0123456789") + 1));
      if (type == types_.end() || !IsLiveAtEntry(uses, visitors)) continue;
      const std::string_view bits = type->second.substr(2);
      moves += Format("\n\tmov.{} {}, 0;", type->second == ".pred" ? "pred" : Format("b{}", bits), name);
    }
    return moves;
  }

 private:
  struct Block {
    std::string_view label;
    bool follows_previous = true;
  };
  /// The blocks that read it before they write it, and those that surely write it, in ascending order.
  struct Register {
    std::vector<size_t> readers;
    std::vector<size_t> writers;
  };

  void AddInstruction(const std::vector<std::string_view>& words) {
    const bool is_guarded = words[0] == "@";
    const auto operation = std::ranges::find_if(
        words, [](std::string_view word) { return word != "@" && word != "!" && !word.starts_with('%'); });
    if (operation == words.end()) return;
    // The first operand is the result, unless it is an address.
    const auto first = operation + 1;
    const bool has_result = first != words.end() && *first != "[";
    const auto sources = has_result ? std::find(first, words.end(), *first == "{" ? "}" : ",") : first;
    const size_t block = blocks_.size() - 1;
    const auto read = [&](std::string_view word) {
      if (!word.starts_with('%')) return;
      Register& uses = registers_[word];
      if (uses.writers.empty() || uses.writers.back() != block) uses.readers.push_back(block);
    };
    std::for_each(words.begin(), operation, read);
    std::for_each(sources, words.end(), read);
    for (auto result = first; result != sources && !is_guarded; ++result) {
      if (result->starts_with('%')) registers_[*result].writers.push_back(block);
    }
    const std::string_view name = operation->substr(0, operation->find('.', 1));
    const bool is_jump = name == "bra" || name == ".branchtargets";
    for (auto target = first; is_jump && target != words.end(); ++target) jumps_to_[*target].push_back(block);
    if (is_jump || name == "ret" || name == "exit")
      blocks_.push_back({.follows_previous = is_guarded || name == ".branchtargets"});
  }

  /// `visitors` has the last register that was followed back through each block.
  bool IsLiveAtEntry(const Register& uses, std::vector<const Register*>& visitors) const {
    std::vector<size_t> live = uses.readers;
    const auto visit = [&](size_t block) {
      if (std::exchange(visitors[block], &uses) != &uses && !std::ranges::binary_search(uses.writers, block))
        live.push_back(block);
    };
    while (!live.empty()) {
      const size_t block = live.back();
      live.pop_back();
      if (block == 0) return true;
      if (blocks_[block].follows_previous) visit(block - 1);
      if (const auto jumps = jumps_to_.find(blocks_[block].label); jumps != jumps_to_.end())
        std::ranges::for_each(jumps->second, visit);
    }
    return false;
  }

  size_t code_start_ = kNone;
  std::vector<Block> blocks_{Block{}};
  std::unordered_map<std::string_view, std::vector<size_t>> jumps_to_;
  std::map<std::string_view, Register> registers_;
  /// By the name that numbered registers share, as `%r` in `.reg .b32 %r<9>;`. Those that inline assembly
  /// declares for itself are left out.
  std::unordered_map<std::string_view, std::string_view> types_;
};

bool StartsFunction(const Statement& statement) {
  return std::ranges::any_of(statement.words,
                             [](std::string_view word) { return word == ".entry" || word == ".func"; });
}

}  // namespace

std::string ZeroUndefinedRegisters(std::string_view ptx) {
  std::string result;
  size_t copied = 0;
  Flow flow;
  const auto finish = [&] {
    if (flow.code_start() == kNone) return;
    result.append(ptx, copied, flow.code_start() - copied).append(flow.Zeroing());
    copied = flow.code_start();
  };
  for (size_t at = 0; at < ptx.size();) {
    const Statement statement = ReadStatement(ptx, at);
    if (StartsFunction(statement)) {
      finish();
      flow = Flow();
    }
    flow.Add(statement);
  }
  finish();
  return result.append(ptx, copied);
}

}  // namespace kernlift::runtime
