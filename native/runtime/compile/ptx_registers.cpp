#include "native/runtime/compile/ptx_registers.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "native/runtime/compile/ptx_statements.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// One function's control flow, and where it reads and writes its registers.
class Flow {
 public:
  explicit Flow(const ptx::Function& function) {
    for (const ptx::Statement& statement : function) Add(statement);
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

  void Add(const ptx::Statement& statement) {
    const std::vector<std::string_view>& words = statement.words;
    const auto declares = std::ranges::find(words, ".reg");
    if (code_start_ == kNone && words.end() - declares > 3 && declares[3] == "<")
      types_[declares[2]] = declares[1];
    if (words[0].starts_with('.') && words[0] != ".branchtargets") return;
    code_start_ = std::min(code_start_, statement.start);
    if (statement.IsLabel()) return blocks_.push_back({.label = words[0].substr(0, words[0].size() - 1)});
    AddUses(statement);
    const std::string_view name = statement.operation().substr(0, statement.operation().find('.', 1));
    const bool is_jump = name == "bra" || name == ".branchtargets";
    for (size_t i = 1; is_jump && i < words.size(); ++i) jumps_to_[words[i]].push_back(blocks_.size() - 1);
    if (is_jump || name == "ret" || name == "exit")
      blocks_.push_back({.follows_previous = !statement.guard().empty() || name == ".branchtargets"});
  }

  void AddUses(const ptx::Statement& instruction) {
    const size_t block = blocks_.size() - 1;
    const auto read = [&](std::string_view word) {
      if (!word.starts_with('%')) return;
      Register& uses = registers_[word];
      if (uses.writers.empty() || uses.writers.back() != block) uses.readers.push_back(block);
    };
    std::ranges::for_each(instruction.guard(), read);
    std::ranges::for_each(instruction.sources(), read);
    if (!instruction.guard().empty()) return;
    for (const std::string_view result : instruction.results()) {
      if (result.starts_with('%')) registers_[result].writers.push_back(block);
    }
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

}  // namespace

std::string ZeroUndefinedRegisters(std::string_view text) {
  std::string result;
  size_t copied = 0;
  for (const ptx::Function& function : ptx::ReadFunctions(text)) {
    const Flow flow(function);
    if (flow.code_start() == kNone) continue;
    result.append(text, copied, flow.code_start() - copied).append(flow.Zeroing());
    copied = flow.code_start();
  }
  return result.append(text, copied);
}

}  // namespace kernlift::runtime
