#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/classfile/bytecode.h"

namespace kernlift::lift {

/// The basic blocks of a method's bytecode, and the locals that are live into each. A position is an index
/// into the decoded instructions.
class Flow {
 public:
  struct Catch {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t target = 0;
    std::string type;  ///< Empty for any.
  };

  /// Refuses a method too large to analyse.
  explicit Flow(const classfile::Body& body);

  const classfile::Body& body() const { return body_; }
  const std::vector<classfile::Bytecode>& code() const { return code_; }
  bool StartsBlock(uint32_t position) const { return block_at_[position] != kNoBlock; }
  /// Whether the block that starts here can be entered in more than one way.
  bool IsJoin(uint32_t start) const { return blocks_[block_at_[start]].entries > 1; }
  bool IsLive(uint32_t start, size_t local) const;
  /// In the order that the JVM tries them.
  std::vector<const Catch*> CatchesAt(uint32_t position) const;

 private:
  static constexpr uint32_t kNoBlock = UINT32_MAX;
  using Locals = std::vector<uint64_t>;

  struct Block {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t entries = 0;
    std::vector<uint32_t> successors;
    std::vector<uint32_t> handlers;
    Locals live;
  };

  void FindBlocks();
  void LinkBlocks();
  void FindLiveLocals();
  Locals LiveInto(const Block& block) const;

  const classfile::Body& body_;
  std::vector<classfile::Bytecode> code_;
  std::vector<Catch> catches_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> block_at_;
};

}  // namespace kernlift::lift
