#include "translator/schedule/codegen/interleaving.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/passes/edit.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/codegen/polynomials.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// A block's loads, or its stores, of elements whose indices differ by constants.
struct Run {
  uint32_t constant = 0;                          // Of the first one's index.
  std::multimap<int32_t, size_t> positions;       // In the block, by their distance from that index.
  std::map<ValueId, std::set<int64_t>> lanes_of;  // The vectors that the indices are lanes of.

  int64_t Low() const { return positions.begin()->first; }
  int64_t Span() const { return positions.rbegin()->first - Low() + 1; }
  size_t PositionOf(bool is_last) const {
    const auto [first, last] =
        std::ranges::minmax_element(positions, {}, &std::pair<const int32_t, size_t>::second);
    return (is_last ? last : first)->second;
  }
  bool HasGaps() const {
    const auto leaps = [](const auto& one, const auto& next) { return int64_t{next.first} - one.first > 1; };
    return std::ranges::adjacent_find(positions, leaps) != positions.end();
  }
};

// What a block does with one memory.
struct Uses {
  std::map<std::pair<Op, Polynomial>, Run> runs;
  std::set<Polynomial> rows;
  std::set<uint32_t> stored;
  bool revisits = false;  // An element after storing to it.

  // Then all loads may come first, and all stores last.
  bool MayMove() const { return stored.empty() || (rows.size() == 1 && !revisits); }
};

class Joiner {
 public:
  Joiner(const ir::Module& module, uint32_t lanes, ir::Function& function)
      : module_(module), lanes_(lanes), original_(function), expander_(original_), code_(function) {
    ir::ForEachInstruction(original_, [&](const ir::Instruction& instruction) {
      if (instruction.op == Op::kStore) written_.insert(instruction.As<ir::MemoryId>());
    });
  }

  void Join() {
    for (const ir::BlockId id : original_.blocks.ids()) JoinIn(id);
    replacements_.ApplyTo(code_.function());
  }

 private:
  using Instructions = std::vector<ir::Instruction>;

  std::map<ir::MemoryId, Uses> FindUses(const Instructions& block) {
    std::map<ir::MemoryId, Uses> found;
    for (size_t position = 0; position < block.size(); ++position) {
      const ir::Instruction& access = block[position];
      if (!ir::IsAccess(access.op)) continue;
      Uses& uses = found[access.As<ir::MemoryId>()];
      const auto [row, constant] = expander_.Split(access.operands[0]);
      const ValueId value = access.op == Op::kLoad ? access.result() : access.operands[1];
      uses.rows.insert(row);
      // A vector stands for elements that are not followed here.
      uses.revisits |= uses.stored.contains(constant) || original_.values[value].type.lanes > 1;
      if (access.op == Op::kStore) uses.stored.insert(constant);
      const ir::Instruction* lane = expander_.structure().definitions[access.operands[0]].instruction;
      if (lane == nullptr || lane->op != Op::kExtract || original_.values[value].type.lanes > 1) continue;
      Run& run = uses.runs.try_emplace({access.op, row}, Run{constant}).first->second;
      run.positions.emplace(static_cast<int32_t>(constant - run.constant), position);
      run.lanes_of[lane->operands[0]].insert(lane->immediate);
    }
    return found;
  }

  bool IsWorthJoining(const Run& run, ir::MemoryId memory) const {
    const auto is_whole = [&](const auto& vector) { return vector.second.size() == lanes_; };
    // A stencil over such elements reaches a little further.
    return module_.memories[memory].space == ir::Space::kGlobal &&
           std::ranges::all_of(run.lanes_of, is_whole) && run.Span() >= lanes_ &&
           run.Span() <= int64_t{kMaxInterleaved + 1} * lanes_ &&
           !(written_.contains(memory) && run.HasGaps());
  }

  void JoinIn(ir::BlockId id) {
    const Instructions& block = original_.blocks[id].instructions;
    const std::map<ir::MemoryId, Uses> found = FindUses(block);
    // Each run takes the place of its first load or its last store.
    std::map<size_t, const Run*> joined;
    for (const auto& [memory, uses] : found) {
      for (const auto& [key, run] : uses.runs) {
        if (!uses.MayMove() || !IsWorthJoining(run, memory)) continue;
        for (const auto& [distance, position] : run.positions) joined[position] = nullptr;
        joined[run.PositionOf(key.first == Op::kStore)] = &run;
      }
    }
    code_.MoveTo(id);
    code_.function().blocks[id].instructions.clear();
    for (size_t position = 0; position < block.size(); ++position) {
      const auto run = joined.find(position);
      if (run == joined.end()) {
        code_.function().blocks[id].instructions.push_back(block[position]);
      } else if (run->second != nullptr) {
        code_.SetLocation(block[position].location);
        Write(*run->second, block);
      }
    }
  }

  // The last vector overlaps the one before, so as to end with the run.
  void Write(const Run& run, const Instructions& block) {
    const ir::Instruction& first = block[run.PositionOf(false)];
    const auto memory = first.As<ir::MemoryId>();
    const ir::Type type{ir::TypeOf(module_.memories[memory].element).kind, static_cast<uint8_t>(lanes_)};
    for (int64_t done = 0; done < run.Span(); done += lanes_) {
      const auto start = static_cast<int32_t>(run.Low() + std::min<int64_t>(done, run.Span() - lanes_));
      const ValueId index =
          code_.Make(Op::kAdd, ir::kI32, {first.operands[0], code_.Int(start)}, ir::kNoWrap);
      const auto end = run.positions.upper_bound(start + type.lanes - 1);
      if (first.op == Op::kStore) {
        Values values;
        for (auto each = run.positions.lower_bound(start); each != end; ++each)
          values.push_back(block[each->second].operands[1]);
        code_.Do(Op::kStore, {index, code_.Make(Op::kPack, type, values)}, memory);
        continue;
      }
      const ValueId vector = code_.Make(Op::kLoad, type, {index}, memory);
      for (auto each = run.positions.lower_bound(static_cast<int32_t>(run.Low() + done)); each != end;
           ++each) {
        replacements_.Set(block[each->second].result(),
                          code_.Make(Op::kExtract, {type.kind}, {vector}, each->first - start));
      }
    }
  }

  const ir::Module& module_;
  uint32_t lanes_;
  ir::Function original_;
  Expander expander_;
  Writer code_;
  std::set<ir::MemoryId> written_;
  passes::Replacements replacements_;
};

}  // namespace

void JoinInterleaved(const ir::Module& module, uint32_t lanes, ir::Function& function) {
  Joiner(module, lanes, function).Join();
}

}  // namespace kernlift::schedule
