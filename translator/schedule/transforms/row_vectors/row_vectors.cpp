// Vectorised row loads. Where each of a GPU's work items walks along a row of its own, a warp touches 32
// cache lines for 32 elements. So several iterations of such a loop load their elements as vectors before
// they start, and store theirs as vectors when they have ended.

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/row_updates.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/row_vectors/write.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::Access;
using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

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

  std::optional<RowVectors> Find(analysis::VariableId axis) {
    if (!HasShape()) return std::nullopt;
    for (const Access& access : ranges_.accesses) {
      if (kernel_.loops.Contains(loop_, access.block)) inside_.push_back(&access);
    }
    RowVectors vectors{kernel_.loops[loop_].header, counter_.test};
    // The first row is the one that gets aligned, which matters most to a store.
    for (const Op op : {Op::kStore, Op::kLoad}) {
      for (const Access* access : inside_) {
        if (access->instruction->op != op || IsInVector(*access->instruction, vectors) ||
            !Walks(*access, axis))
          continue;
        if (std::optional<RowVectors::Row> row = RowOf(*access, vectors))
          vectors.rows.push_back(std::move(*row));
      }
    }
    // Loads and stores that take turns on one line of the cache need another cure.
    if (vectors.rows.empty() ||
        (!vectors.rows[0].is_stored && RowUpdateOf(launch_.survey, ranges_, loop_) != RowUpdate::kNone))
      return std::nullopt;
    return ChooseLength(vectors) ? std::optional(vectors) : std::nullopt;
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

  bool ChooseLength(RowVectors& vectors) const {
    const Tuning::RowVectors& tuning = launch_.target.tuning.row_vectors;
    size_t widest = 0;
    size_t words = 0;
    for (const RowVectors::Row& row : vectors.rows) {
      const size_t bytes = SizeOf(launch_.survey.module.memories[row.memory].element);
      widest = std::max(widest, bytes);
      words += bytes > 4 ? 2 : 1;
    }
    const size_t room = std::min({tuning.iterations, tuning.operations / operations_, tuning.words / words});
    const auto trips = static_cast<size_t>(counter_.trips.value_or(0));
    const auto typical = static_cast<size_t>(TypicalTrips(counter_, ranges_.grid));
    const bool is_whole = launch_.may_fix_sizes && trips > 0 && trips <= room;
    const size_t iterations =
        is_whole ? trips : std::bit_floor(std::min({tuning.bytes / widest, room, typical / 2}));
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

struct RowVectorsStep : RowVectors {
  static constexpr std::string_view kName = "row-vectors";
  static constexpr Level kLevel = Level::kItem;

  void Apply(Rewrite& rewrite) const {
    for (const Row& row : rows) rewrite.module.memories[row.memory].moves_in_pieces = true;
    WriteRowVectors(*this, rewrite.module, rewrite.Item());
  }
};

// Says whether there was any loop to change.
bool AddRowVectors(Candidate& candidate) {
  const LaunchAnalysis& launch = *candidate.launch;
  bool has_added = false;
  for (const LoopId loop : candidate.open_loops) {
    // A short loop inside another gains more from being unrolled.
    if (candidate.Unrolls(loop) && launch.survey.kernel().loops[loop].parent != kNo<LoopId>) continue;
    std::optional<RowVectors> found = RowFinder(launch, launch.ranges, loop).Find(candidate.InnermostAxis());
    if (!found) continue;
    LoopForm form{.orders_stores = true, .vector_iterations = found->iterations};
    for (const Access& access : launch.ranges.accesses) {
      if (launch.survey.kernel().loops.Innermost(access.block) == loop &&
          IsInVector(*access.instruction, *found))
        form.vector_accesses.insert(access.instruction);
    }
    if (!found->aligns) candidate.fixed_sizes += Format("row of {};", found->iterations);
    candidate.AddForLoop(loop, "row vectors", std::move(form), RowVectorsStep{std::move(*found)});
    candidate.runs_as_written = false;
    has_added = true;
  }
  return has_added;
}

std::string OfferRowVectors(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.target.architecture.HasWarps() || !launch.options.block || !launch.ObstacleToCopying().empty())
    return "";
  // The model of a tile knows nothing of the loops that follow it, so there is nothing to weigh there.
  for (Candidate& candidate : search.candidates) {
    if (!candidate.is_open) AddRowVectors(candidate);
  }
  Candidate rival = search.Open(false);
  if (!AddRowVectors(rival)) return "";
  rival.Close();
  search.candidates.push_back(std::move(rival));
  return kOutbid;
}

std::string DescribeRowVectors(const Candidate& chosen) {
  std::vector<std::string> loops;
  for (const RowVectorsStep* step : chosen.schedule.All<RowVectorsStep>()) {
    std::vector<std::string> rows;
    rows.reserve(step->rows.size());
    for (const RowVectors::Row& row : step->rows)
      rows.push_back(chosen.launch->survey.module.memories[row.memory].name);
    loops.push_back(Format("{} iterations of the loop{} move their elements of {} together", step->iterations,
                           chosen.launch->Where(step->test), Join(rows, ", ")));
  }
  return Join(loops, "; ");
}

}  // namespace

extern const Transformation kRowVectors{.title = "vectorised row loads",
                                        .step = kSyntaxOf<RowVectorsStep>,
                                        .offer = OfferRowVectors,
                                        .describe = DescribeRowVectors};

}  // namespace kernlift::schedule
