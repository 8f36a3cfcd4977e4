#include "translator/schedule/transforms/row_vectors/find.h"

#include <algorithm>
#include <bit>
#include <set>

#include "translator/schedule/base/layout.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/transforms/speculate/speculate.h"

namespace kernlift::schedule {
namespace {

using analysis::Access;
using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// Of each row.
constexpr size_t kStripBytes = 64;
constexpr size_t kMaxStripIterations = 32;
constexpr size_t kMaxStripOperations = 1024;
// What a work item can hold in registers for all rows together.
constexpr size_t kMaxStripWords = 64;
// Loads this near to each other share a row.
constexpr analysis::Wide kMaxOffset = 4;

class RowFinder {
 public:
  RowFinder(const LaunchAnalysis& launch, const analysis::Ranges& ranges, LoopId loop)
      : launch_(launch),
        kernel_(launch.survey.kernel()),
        ranges_(ranges),
        loop_(loop),
        counter_(ranges.counters[loop]) {}

  std::optional<RowVectors> Find(analysis::VariableId axis, bool may_fix_sizes) {
    if (!HasShape()) return std::nullopt;
    for (const Access& access : ranges_.accesses) {
      if (kernel_.loops.Contains(loop_, access.block)) inside_.push_back(&access);
    }
    RowVectors vectors{kernel_.loops[loop_].header, counter_.test};
    // The first row is the one that gets aligned, which matters most to a store.
    for (const Op op : {Op::kStore, Op::kLoad}) {
      for (const Access* access : inside_) {
        if (access->instruction->op != op || IsInVector(*access->instruction, vectors) || !Walks(*access, axis))
          continue;
        if (std::optional<RowVectors::Row> row = RowOf(*access, vectors)) vectors.rows.push_back(std::move(*row));
      }
    }
    // Loads and stores that take turns on one line of the cache need another cure.
    if (vectors.rows.empty() ||
        (!vectors.rows[0].is_stored && RowUpdateOf(launch_.survey, ranges_, loop_) != RowUpdate::kNone))
      return std::nullopt;
    return ChooseLength(vectors, may_fix_sizes) ? std::optional(vectors) : std::nullopt;
  }

 private:
  bool HasShape() {
    const ir::Loop& loop = kernel_.loops[loop_];
    if (!counter_.count || loop.latches.size() != 1 || OnlyWayOut(kernel_, loop_) != counter_.test)
      return false;
    for (const BlockId id : loop.blocks) {
      const ir::Block& block = kernel_.function.blocks[id];
      const auto may_throw = [&](const ir::Edge& edge) {
        return Throws(kernel_.function, edge) &&
               (id == counter_.test || !launch_.survey.ChecksIn(edge.target, launch_.proven).empty());
      };
      if (kernel_.loops.Innermost(id) != loop_ || std::ranges::any_of(block.terminator.edges, may_throw) ||
          std::ranges::count(block.instructions, Op::kBarrier, &ir::Instruction::op) > 0) {
        return false;
      }
      operations_ += OperationsIn(block);
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.op == Op::kStore) stores_.insert(instruction.As<ir::MemoryId>());
      }
      // A fault must find the earlier stores done, and an atomic may publish them.
      may_delay_stores_ &= launch_.survey.ChecksIn(id, launch_.proven).empty() &&
                           std::ranges::count(block.instructions, Op::kAtomic, &ir::Instruction::op) == 0;
    }
    const std::vector<ir::Edge>& last = kernel_.function.blocks[loop.latches[0]].terminator.edges;
    return std::ranges::count(last, loop.header, &ir::Edge::target) == 1 &&
           IsForeseeable(kernel_.function.blocks[counter_.test].terminator.operands[0]);
  }

  // Whether the value follows in every iteration from what is known before the loop, without a load or a
  // branch.
  bool IsForeseeable(ValueId value) const {
    const ir::Loop& loop = kernel_.loops[loop_];
    std::set<ValueId> seen;
    for (std::vector<ValueId> pending{value}; !pending.empty();) {
      const ValueId next = pending.back();
      pending.pop_back();
      if (!kernel_.IsDefinedIn(loop_, next) || !seen.insert(next).second) continue;
      const auto& [block, instruction, position] = kernel_.definitions[next];
      if (instruction != nullptr ? !ir::IsPure(instruction->op) : block != loop.header) return false;
      if (instruction == nullptr) {
        pending.push_back(BackEdgeOf(kernel_, loop_).arguments[position]);
      } else {
        pending.insert(pending.end(), instruction->operands.begin(), instruction->operands.end());
      }
    }
    return true;
  }

  bool Walks(const Access& access, analysis::VariableId axis) const {
    return ranges_.IsRegular(access.index) && access.index.CoefficientOf(counter_.variable) == 1 &&
           analysis::Magnitude(access.index.CoefficientOf(axis)) > 1 &&
           kernel_.RunsEveryIteration(loop_, access.block) && IsForeseeable(access.instruction->operands[0]);
  }

  // An array that the loop writes is a row only if the loop has one store to it, and all its loads are near
  // that.
  std::optional<RowVectors::Row> RowOf(const Access& first, const RowVectors& vectors) const {
    if (first.writes() && (!may_delay_stores_ || stores_.count(first.memory()) > 1)) return std::nullopt;
    RowVectors::Row row{first.memory(), first.instruction->operands[0], first.writes()};
    for (const Access* other : inside_) {
      if (other->memory() != row.memory || (other == &first && first.writes())) continue;
      const analysis::Linear offset = other->index - first.index;
      const bool is_near = offset.IsConstant() && analysis::Magnitude(offset.constant) <= kMaxOffset;
      if (other->writes() || (first.writes() && !is_near)) return std::nullopt;
      if (is_near && !IsInVector(*other->instruction, vectors))
        row.loads.push_back({other->instruction->result(), static_cast<int32_t>(offset.constant)});
    }
    return row;
  }

  bool ChooseLength(RowVectors& vectors, bool may_fix_sizes) const {
    size_t widest = 0;
    size_t words = 0;
    for (const RowVectors::Row& row : vectors.rows) {
      const size_t bytes = SizeOf(launch_.survey.module.memories[row.memory].element);
      widest = std::max(widest, bytes);
      words += bytes > 4 ? 2 : 1;
    }
    const size_t room =
        std::min({kMaxStripIterations, kMaxStripOperations / operations_, kMaxStripWords / words});
    const auto trips = static_cast<size_t>(counter_.trips.value_or(0));
    const auto typical = static_cast<size_t>(TypicalTrips(counter_, ranges_.grid));
    const bool is_whole = may_fix_sizes && trips > 0 && trips <= room;
    const size_t iterations =
        is_whole ? trips : std::bit_floor(std::min({kStripBytes / widest, room, typical / 2}));
    vectors.iterations = static_cast<uint32_t>(iterations);
    vectors.aligns = !is_whole;
    return iterations > 1 &&
           (iterations * widest >= ir::Memory::kPieceBytes || (is_whole && vectors.rows[0].is_stored));
  }

  const LaunchAnalysis& launch_;
  const analysis::Structure& kernel_;
  const analysis::Ranges& ranges_;
  LoopId loop_;
  const analysis::Counter& counter_;
  std::vector<const Access*> inside_;
  std::multiset<ir::MemoryId> stores_;  // Even those that this launch never reaches.
  size_t operations_ = 1;
  bool may_delay_stores_ = true;
};

}  // namespace

std::vector<RowVectors> FindRowVectors(const LaunchAnalysis& launch, const analysis::Ranges& ranges,
                              analysis::VariableId axis, bool may_fix_sizes) {
  std::vector<RowVectors> strips;
  for (const LoopId loop : launch.survey.kernel().loops.all().ids()) {
    if (std::optional<RowVectors> vectors = RowFinder(launch, ranges, loop).Find(axis, may_fix_sizes))
      strips.push_back(std::move(*vectors));
  }
  return strips;
}

bool IsInVector(const ir::Instruction& access, const RowVectors& vectors) {
  return std::ranges::any_of(vectors.rows, [&](const RowVectors::Row& row) {
    if (access.op == Op::kStore) return row.is_stored && row.memory == access.As<ir::MemoryId>();
    return std::ranges::count(row.loads, access.result(), &RowVectors::Load::value) > 0;
  });
}

}  // namespace kernlift::schedule
