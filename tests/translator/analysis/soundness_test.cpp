// Everything that the analyses claim of a random launch is compared with running each of its work items.

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "tests/translator/kernels/random_kernel.h"
#include "translator/analysis/footprint.h"
#include "translator/analysis/independence.h"
#include "translator/analysis/interior.h"
#include "translator/ir/printer.h"
#include "translator/passes/evaluate.h"

namespace kernlift::analysis {
namespace {

using ir::Op;
using Numbers = std::vector<int64_t>;

// Loads give any value of their type, as they may where items race.
class Oracle {
 public:
  Oracle(const testing::RandomKernel& kernel, const Survey& survey, const Ranges& ranges, uint32_t seed)
      : loops_(survey.kernel().loops),
        ranges_(ranges),
        interior_(FindInterior(survey, kernel.facts, ranges)),
        module_(kernel.module),
        function_(module_.functions[ir::kKernelFunction]),
        facts_(kernel.facts),
        random_(seed) {
    for (pass_ = 0; pass_ < facts_.passes; ++pass_) {
      for (item_ = 0; item_ < facts_.global[0] * facts_.global[1]; ++item_) RunItem();
      for (const auto& [element, items] : users_)
        has_race |= items.size() > 1 && written_now_.contains(element);
      users_.clear();
      written_now_.clear();
    }
  }

  using Element = std::pair<size_t, int64_t>;
  std::set<const ir::Instruction*> failed;
  std::set<Element> read;
  std::set<Element> written;
  bool has_race = false;
  bool all_ended = true;
  std::string false_claim;  ///< Of a shortcut, or of a loop's number of iterations.
  bool took_shortcut = false;
  bool counted_trips = false;

 private:
  void RunItem() {
    constexpr int kMaxBlocks = 150;
    IdVector<ir::ValueId, int64_t> values(function_.values.size());
    const auto get = [&](const std::vector<ir::ValueId>& ids) {
      Numbers numbers;
      for (const ir::ValueId id : ids) numbers.push_back(values[id]);
      return numbers;
    };
    IdVector<ir::LoopId, int64_t> trips(loops_.all().size());
    ir::BlockId id = ir::kEntryBlock;
    for (int visited = 0; visited < kMaxBlocks; ++visited) {
      const ir::Block* block = &function_.blocks[id];
      for (const ir::Instruction& instruction : block->instructions) {
        const Numbers operands = get(instruction.operands);
        if (instruction.op == Op::kCheck && operands[0] == 0) return void(failed.insert(&instruction));
        if (ir::IsAccess(instruction.op)) Touch(instruction, operands[0]);
        if (instruction.results.empty()) continue;
        values[instruction.result()] = Compute(instruction, operands);
        if (IsInterior()) CheckShortcuts(instruction, operands, values[instruction.result()]);
      }
      const ir::Terminator& end = block->terminator;
      if (end.edges.empty()) return;
      const ir::Edge& edge = end.edges[end.exit == ir::Exit::kBranch && values[end.operands[0]] == 0 ? 1 : 0];
      const Numbers arguments = get(edge.arguments);
      CountTrips(id, edge.target, trips);
      id = edge.target;
      for (size_t i = 0; i < arguments.size(); ++i) values[function_.blocks[id].parameters[i]] = arguments[i];
    }
    all_ended = false;
  }

  Wide PositionAlong(VariableId variable) const {
    const Axis& axis = ranges_.grid.axes()[Index(variable)];
    const std::array<int32_t, 4> ids{item_ % facts_.global[0], item_ / facts_.global[0], 0, pass_};
    return ids.at(axis.dimension) / axis.stride % axis.extent;
  }

  bool IsInterior() const {
    for (const VariableId axis : IdRange<VariableId>(interior_ ? interior_->box.size() : 0)) {
      if (!interior_->box[Index(axis)].Contains({PositionAlong(axis), PositionAlong(axis)})) return false;
    }
    return interior_.has_value();
  }

  void CheckShortcuts(const ir::Instruction& instruction, const Numbers& operands, int64_t result) {
    for (const auto& [value, outcome, multiple] : interior_->shortcuts) {
      if (value != instruction.result()) continue;
      took_shortcut = true;
      const Wide claimed =
          ir::IsComparison(instruction.op)
              ? Wide{outcome}
              : Wrap(operands[outcome] - Wide{multiple} * operands.back(), function_.values[value].type);
      if (claimed != result) false_claim = "the shortcut for %" + std::to_string(Index(value));
    }
  }

  void CheckTrips(const Counter& counter, ir::BlockId from, int64_t trips, bool leaves) {
    if (counter.test != from || !counter.count || !ranges_.grid.RangeOf(*counter.count)) return;
    Wide count = counter.count->constant;
    for (const Term& term : counter.count->terms) count += term.coefficient * PositionAlong(term.variable);
    counted_trips = true;
    if (leaves != (trips >= count) || leaves != (trips >= counter.trips.value_or(count)))
      false_claim = "the iterations at block " + std::to_string(Index(from));
  }

  void CountTrips(ir::BlockId from, ir::BlockId to, IdVector<ir::LoopId, int64_t>& trips) {
    for (const ir::LoopId loop : trips.ids()) {
      const bool leaves = !loops_.Contains(loop, to);
      CheckTrips(ranges_.counters[loop], from, trips[loop], leaves);
      if (IsInterior()) CheckTrips(interior_->ranges.counters[loop], from, trips[loop], leaves);
      if (to == loops_[loop].header) trips[loop] = loops_.Contains(loop, from) ? trips[loop] + 1 : 0;
    }
  }

  void Touch(const ir::Instruction& access, int64_t index) {
    const Element element{access.As<size_t>(), index};
    users_[element].insert(item_);
    (access.op == Op::kLoad ? read : written).insert(element);
    if (access.op == Op::kStore) written_now_.insert(element);
  }

  int64_t Compute(const ir::Instruction& instruction, const Numbers& operands) {
    const auto number = instruction.As<size_t>();
    const int32_t x = item_ % facts_.global[0];
    switch (instruction.op) {
      case Op::kConstant: return instruction.immediate;
      case Op::kScalar: return static_cast<int64_t>(facts_.scalars[number]);
      case Op::kBufferLength: return facts_.buffer_lengths[number];
      case Op::kPassId: return pass_;
      case Op::kGlobalId: return number == 0 ? x : item_ / facts_.global[0];
      case Op::kLocalId: return x % facts_.local[0];
      case Op::kGroupId: return x / facts_.local[0];
      case Op::kLocalSize: return facts_.local[0];
      case Op::kSelect: return operands[operands[0] != 0 ? 1 : 2];
      case Op::kLoad: {
        const Interval range = RangeOf(module_.memories[instruction.As<ir::MemoryId>()].element);
        const std::array<Wide, 4> choices{range.low, range.high, random_() % 4, random_() % 16};
        return static_cast<int64_t>(choices.at(random_() % choices.size()));
      }
      default:
        return passes::Evaluate(instruction.op, instruction.immediate,
                                function_.values[instruction.operands[0]].type.kind,
                                function_.values[instruction.result()].type.kind, operands)
            .value_or(0);
    }
  }

  const ir::Loops& loops_;
  const Ranges& ranges_;
  const std::optional<Interior> interior_;
  const ir::Module& module_;
  const ir::Function& function_;
  const LaunchFacts& facts_;
  std::mt19937 random_;
  int32_t pass_ = 0;
  int32_t item_ = 0;
  std::map<Element, std::set<int32_t>> users_;
  std::set<Element> written_now_;
};

// How often each kind of claim was made, so that the test cannot pass by claiming nothing.
struct Tally {
  int proven = 0;
  int failed = 0;
  int independent = 0;
  int racy = 0;
  int filled = 0;
  int surely_read = 0;
  int shortened = 0;
  int counted = 0;
};

::testing::AssertionResult CoversFootprint(const std::vector<BufferUse>& uses, const Oracle& oracle,
                                           Tally& tally) {
  for (const bool writes : {false, true}) {
    for (const auto& [buffer, index] : writes ? oracle.written : oracle.read) {
      const Span& span = writes ? uses[buffer].written : uses[buffer].read;
      if (index < span.begin || index >= span.end) return ::testing::AssertionFailure() << "missed " << index;
    }
  }
  for (size_t buffer = 0; buffer < uses.size() && oracle.failed.empty() && oracle.all_ended; ++buffer) {
    tally.surely_read += uses[buffer].surely_read.empty() ? 0 : 1;
    for (int64_t index = uses[buffer].surely_read.begin; index < uses[buffer].surely_read.end; ++index) {
      if (!oracle.read.contains({buffer, index})) return ::testing::AssertionFailure() << "unread " << index;
    }
  }
  for (size_t buffer = 0; buffer < uses.size(); ++buffer) {
    const bool is_due = uses[buffer].fill == BufferUse::Fill::kUnlessFault && oracle.failed.empty();
    if ((!uses[buffer].IsFilled() && !is_due) || !oracle.all_ended) continue;
    ++tally.filled;
    for (int64_t index = uses[buffer].written.begin; index < uses[buffer].written.end; ++index) {
      if (!oracle.written.contains({buffer, index}))
        return ::testing::AssertionFailure() << "unwritten " << index;
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult IsSound(const testing::RandomKernel& kernel, uint32_t seed, Tally& tally) {
  const Survey survey(kernel.module);
  const Ranges ranges = FindRanges(survey, kernel.facts);
  const Oracle oracle(kernel, survey, ranges, seed);
  if (!oracle.false_claim.empty()) return ::testing::AssertionFailure() << "wrong: " << oracle.false_claim;
  tally.shortened += oracle.took_shortcut ? 1 : 0;
  tally.counted += oracle.counted_trips ? 1 : 0;
  for (size_t i = 0; i < survey.checks.size(); ++i) {
    const bool failed = oracle.failed.contains(survey.checks[i]);
    if (ranges.proven[i] && failed) return ::testing::AssertionFailure() << "check " << i << " fails";
    tally.proven += ranges.proven[i] ? 1 : 0;
    tally.failed += failed ? 1 : 0;
  }
  const bool is_independent = FindOverlap(ranges) == nullptr;
  if (is_independent && oracle.has_race) return ::testing::AssertionFailure() << "the items race";
  tally.independent += is_independent && oracle.written.size() > 1 ? 1 : 0;
  tally.racy += oracle.has_race ? 1 : 0;
  return CoversFootprint(FindFootprint(survey, ranges, kernel.facts.buffer_lengths), oracle, tally);
}

// `--gtest_random_seed=N` tries other kernels.
TEST(Soundness, HoldsForRandomLaunches) {
  constexpr uint32_t kKernels = 4000;
  const uint32_t first = kKernels * GTEST_FLAG_GET(random_seed);
  Tally tally;
  for (uint32_t seed = first; seed < first + kKernels; ++seed) {
    const testing::RandomKernel kernel = testing::WildKernel(seed);
    ASSERT_TRUE(IsSound(kernel, seed, tally))
        << "seed " << seed << ", range " << ::testing::PrintToString(kernel.facts.global) << ", scalars "
        << ::testing::PrintToString(kernel.facts.scalars) << "\n"
        << ir::Print(kernel.module);
  }
  for (const int count : {tally.proven, tally.failed, tally.independent, tally.racy, tally.filled,
                          tally.shortened, tally.counted}) {
    EXPECT_GT(count, 200);
  }
  EXPECT_GT(tally.surely_read, 50);
}

}  // namespace
}  // namespace kernlift::analysis
