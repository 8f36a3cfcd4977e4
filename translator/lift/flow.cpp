#include "translator/lift/flow.h"

#include <set>
#include <utility>

#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::lift {

using classfile::Bytecode;
using enum classfile::Opcode;

namespace {

/// Of blocks times locals, handlers or subroutine calls. Only generated code comes near it.
constexpr size_t kMaxComplexity = 1 << 22;
constexpr size_t kWordBits = 64;

}  // namespace

Flow::Flow(const classfile::Body& body) : body_(body), code_(classfile::Decode(body)) {
  for (const classfile::Handler& handler : body.handlers) {
    const auto end = handler.end == body.bytes.size() ? static_cast<uint32_t>(code_.size())
                                                      : PositionAt(code_, handler.end);
    catches_.push_back(
        {PositionAt(code_, handler.begin), end, PositionAt(code_, handler.target), handler.catch_type});
  }
  FindBlocks();
  size_t calls = 0;
  for (const Bytecode& instruction : code_) calls += instruction.opcode == kJsr ? 1 : 0;
  if (blocks_.size() * (body.max_locals + calls) + code_.size() * catches_.size() > kMaxComplexity) {
    throw Refusal(codes::kTooLarge, "the method has too many branches, variables and handlers together",
                  "Split it into smaller methods.");
  }
  LinkBlocks();
  FindLiveLocals();
}

void Flow::FindLiveLocals() {
  std::vector<std::vector<uint32_t>> predecessors(blocks_.size());
  std::set<uint32_t, std::greater<>> stale;
  for (uint32_t id = 0; id < blocks_.size(); ++id) {
    blocks_[id].live.resize(body_.max_locals / kWordBits + 1);
    for (const uint32_t next : blocks_[id].successors) predecessors[next].push_back(id);
    for (const uint32_t next : blocks_[id].handlers) predecessors[next].push_back(id);
    stale.insert(id);
  }
  while (!stale.empty()) {
    const uint32_t id = stale.extract(stale.begin()).value();
    Locals live = LiveInto(blocks_[id]);
    if (live != blocks_[id].live) stale.insert(predecessors[id].begin(), predecessors[id].end());
    blocks_[id].live = std::move(live);
  }
}

bool Flow::IsLive(uint32_t start, size_t local) const {
  return (blocks_[block_at_[start]].live[local / kWordBits] >> local % kWordBits & 1) != 0;
}

std::vector<const Flow::Catch*> Flow::CatchesAt(uint32_t position) const {
  std::vector<const Catch*> found;
  for (const Catch& entry : catches_) {
    if (entry.begin <= position && position < entry.end) found.push_back(&entry);
  }
  return found;
}

void Flow::FindBlocks() {
  std::vector<bool> starts(code_.size() + 1);
  starts[0] = true;
  for (size_t at = 0; at < code_.size(); ++at) {
    for (const uint32_t target : code_[at].targets) starts[target] = true;
    if (!code_[at].targets.empty() || !code_[at].FallsThrough()) starts[at + 1] = true;
  }
  for (const Catch& entry : catches_) starts[entry.begin] = starts[entry.end] = starts[entry.target] = true;
  block_at_.assign(code_.size(), kNoBlock);
  for (uint32_t at = 0; at < code_.size(); ++at) {
    if (starts[at]) {
      block_at_[at] = static_cast<uint32_t>(blocks_.size());
      blocks_.push_back({.begin = at});
    }
    blocks_.back().end = at + 1;
  }
}

void Flow::LinkBlocks() {
  std::vector<uint32_t> after_calls;
  for (const Block& block : blocks_) {
    if (code_[block.end - 1].opcode == kJsr && block.end < code_.size())
      after_calls.push_back(block_at_[block.end]);
  }
  blocks_[0].entries = 1;
  for (Block& block : blocks_) {
    const Bytecode& last = code_[block.end - 1];
    if (last.opcode == kRet) block.successors = after_calls;
    if (last.FallsThrough()) block.successors.push_back(block_at_[block.end]);
    for (const uint32_t target : last.targets) block.successors.push_back(block_at_[target]);
    for (const Catch* entry : CatchesAt(block.begin)) block.handlers.push_back(block_at_[entry->target]);
    // A switch becomes a tree of branches, in which several can lead to one target.
    for (const uint32_t next : block.successors)
      blocks_[next].entries += last.opcode == kLookupswitch ? 2 : 1;
    for (const uint32_t next : block.handlers) blocks_[next].entries += 2;
    // Subroutines are lifted once for each call, and code after them can be reached from every copy.
    if (!after_calls.empty()) block.entries += 2;
  }
}

Flow::Locals Flow::LiveInto(const Block& block) const {
  Locals live(block.live.size());
  const auto include = [&](const std::vector<uint32_t>& others) {
    for (const uint32_t other : others) {
      for (size_t word = 0; word < live.size(); ++word) live[word] |= blocks_[other].live[word];
    }
  };
  include(block.successors);
  for (uint32_t at = block.end; at-- > block.begin;) {
    const Bytecode& instruction = code_[at];
    const auto local = static_cast<size_t>(instruction.operand);
    const uint64_t bit = uint64_t{1} << local % kWordBits;
    if (instruction.In(kIstore, kAstore)) live[local / kWordBits] &= ~bit;
    if (instruction.In(kIload, kAload) || instruction.opcode == kIinc || instruction.opcode == kRet) {
      live[local / kWordBits] |= bit;
    }
  }
  include(block.handlers);
  return live;
}

}  // namespace kernlift::lift
