// Speculative loads. A check is a branch, and a GPU starts no load beyond a branch, so a loop with checks
// waits for memory in every iteration. A loop without branches is put in front of it, which takes several
// iterations at once. One counts only if it and all before it passed their checks. The loop as written takes
// over at the first that did not.

#include <algorithm>
#include <map>
#include <utility>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/row_updates.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/speculate/lookahead.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

struct SpeculatedLoop {
  static constexpr std::string_view kName = "speculate";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& fields) {
    fields("loop", header)("iterations", iterations)("stores-last", stores_last)("whole", is_whole);
  }
  void Apply(Rewrite& rewrite) const;

  BlockId header{};
  uint32_t iterations = 0;
  bool stores_last = false;  // The stores of all those iterations follow the loads of all.
  bool is_whole = false;     // They are all that the loop has.
};

class SpeculationWriter {
 public:
  SpeculationWriter(const analysis::Structure& source, LoopId loop, ir::Function& item)
      : source_(source),
        loop_(loop),
        header_(source.loops[loop].header),
        waiting_(source, loop),
        code_(item) {}

  void Write(const SpeculatedLoop& ahead) {
    const BlockId top = code_.AddBlock();
    RedirectEntries(source_, loop_, top, code_.function());
    code_.MoveTo(top);
    Values guessed = code_.AddParameters(top, code_.TypesOf(source_.function.blocks[header_].parameters));
    Values settled = guessed;
    running_ = passed_ = code_.Bool(true);
    for (uint32_t i = 0; i < ahead.iterations; ++i) {
      guessed = Iterate(guessed);
      if (!ahead.stores_last || i + 1 == ahead.iterations) WriteStores();
      for (size_t k = 0; k < settled.size(); ++k) settled[k] = code_.Select(passed_, guessed[k], settled[k]);
    }
    // Without a way back, the first iteration's counters are constants.
    if (ahead.is_whole) return code_.Jump(header_, settled);
    code_.Branch(passed_, {top, guessed}, {header_, settled});
  }

 private:
  struct Way {
    ValueId taken{};
    Values arguments;
  };
  struct Store {
    const ir::Instruction* instruction = nullptr;
    Values operands;
    ValueId counts{};
  };

  ValueId Both(ValueId left, ValueId right) { return code_.Binary(Op::kAnd, left, right); }
  void Require(ValueId reached, ValueId condition) {
    passed_ = Both(passed_, code_.Binary(Op::kOr, code_.Not(reached), condition));
  }

  Values Copies(Values values) const {
    for (ValueId& value : values) {
      if (const auto copy = copies_.find(value); copy != copies_.end()) value = copy->second;
    }
    return values;
  }

  Way Join(BlockId block) {
    const std::vector<Way> ways = std::exchange(ways_[block], {});
    Way joined = ways.at(0);
    for (size_t i = 1; i < ways.size(); ++i) {
      joined.taken = code_.Binary(Op::kOr, joined.taken, ways[i].taken);
      for (size_t k = 0; k < joined.arguments.size(); ++k) {
        joined.arguments[k] = code_.Select(ways[i].taken, ways[i].arguments[k], joined.arguments[k]);
      }
    }
    return joined;
  }

  // Gives the next iteration's state, supposing that this one passes.
  Values Iterate(const Values& state) {
    const size_t earlier_stores = stores_.size();
    ways_[header_] = {{code_.Bool(true), state}};
    for (const BlockId id : source_.loops[loop_].blocks) {
      const ir::Block& block = source_.function.blocks[id];
      Way way = Join(id);
      if (source_.RunsEveryIteration(loop_, id)) way.taken = code_.Bool(true);
      for (size_t i = 0; i < way.arguments.size(); ++i) copies_[block.parameters[i]] = way.arguments[i];
      for (const ir::Instruction& instruction : block.instructions) Run(instruction, way.taken);
      Leave(id, way.taken);
    }
    for (size_t i = earlier_stores; i < stores_.size(); ++i)
      stores_[i].counts = Both(passed_, stores_[i].counts);
    return Join(header_).arguments;
  }

  void WriteStores() {
    for (const Store& store : std::exchange(stores_, {}))
      code_.When(store.counts, [&] { code_.Copy(*store.instruction, {}, store.operands); });
  }

  void Run(const ir::Instruction& instruction, ValueId reached) {
    Values operands = Copies(instruction.operands);
    if (instruction.op == Op::kStore) return stores_.push_back({&instruction, std::move(operands), reached});
    if (instruction.op == Op::kCheck) return Require(reached, operands[0]);
    if (instruction.op == Op::kLoad) {
      // Even an empty buffer has room for one element, and loads of one element cost next to nothing.
      ValueId is_wanted = code_.Below(operands[0], code_.Word(word::Length(instruction.As<size_t>())));
      if (waiting_.now[instruction.result()]) is_wanted = Both(Both(running_, reached), is_wanted);
      operands[0] = code_.Select(is_wanted, operands[0], code_.Int(0));
    }
    const ir::Value& result = source_.function.values[instruction.result()];
    copies_[instruction.result()] =
        code_.Named(code_.Copy(instruction, {result.type}, operands)[0], result.name);
  }

  void Leave(BlockId id, ValueId reached) {
    const ir::Terminator& end = source_.function.blocks[id].terminator;
    for (size_t i = 0; i < end.edges.size(); ++i) {
      ValueId condition = end.exit == ir::Exit::kBranch ? Copies(end.operands)[0] : code_.Bool(true);
      if (i == 1) condition = code_.Not(condition);
      if (source_.loops.Contains(loop_, end.edges[i].target)) {
        ways_[end.edges[i].target].push_back({Both(reached, condition), Copies(end.edges[i].arguments)});
        continue;
      }
      Require(reached, code_.Not(condition));
      if (IsPromptExit(source_, loop_, id, waiting_)) running_ = Both(running_, code_.Not(condition));
    }
  }

  const analysis::Structure& source_;
  LoopId loop_;
  BlockId header_;
  Waiting waiting_;
  Writer code_;
  std::map<ValueId, ValueId> copies_;
  std::map<BlockId, std::vector<Way>> ways_;
  std::vector<Store> stores_;
  ValueId running_{};  // No prompt exit has been taken, so loads are still of use.
  ValueId passed_{};   // No exit has been taken and no check has failed.
};

void SpeculatedLoop::Apply(Rewrite& rewrite) const {
  const ir::Function original = rewrite.Item();
  const analysis::Structure source(original);
  if (source.cfg.IsReachable(header))
    SpeculationWriter(source, source.loops.Innermost(header), rewrite.Item()).Write(*this);
}

// The iterations to run ahead. The rows of a sparse matrix divide an array among the items, and if they are
// short on average, the loads past their ends would be most of the work.
size_t IterationsWanted(const LaunchAnalysis& launch, const analysis::Ranges& ranges, LoopId loop) {
  const Tuning::Speculate& tuning = launch.target.tuning.speculate;
  const analysis::Counter& counter = ranges.counters[loop];
  double elements = 0;
  for (const analysis::Access& access : ranges.accesses) {
    if (access.index.CoefficientOf(counter.variable) == 1 && !ranges.IsRegular(access.index) &&
        launch.survey.module.memories[access.memory()].space == ir::Space::kGlobal)
      elements = std::max<double>(elements, launch.words[word::Length(Index(access.memory()))]);
  }
  const bool is_short = !counter.trips && elements > 0 &&
                        elements < launch.Items() * static_cast<double>(tuning.short_iterations);
  return is_short ? tuning.short_iterations : tuning.iterations;
}

// A loop gains if it has a check; or there are few work items and a driver cannot count its iterations, as of
// `k += getGlobalSize()`, and so tests before each; or it is long, and updates a row alone; or its bounds
// come from an index array, since a driver's unrolling leaves most of a short row to a loop of single
// iterations.
std::optional<SpeculatedLoop> FindSpeculation(const LaunchAnalysis& launch, const analysis::Ranges& ranges,
                                              LoopId loop) {
  const analysis::Counter& counter = ranges.counters[loop];
  size_t wanted = IterationsWanted(launch, ranges, loop);
  const bool is_long = counter.most_trips >= 2.0 * static_cast<double>(wanted);
  const bool stores_last = is_long && RowUpdateOf(launch.survey, ranges, loop) == RowUpdate::kAlone;
  const bool is_sparse_row =
      !launch.facts.element_ranges.empty() && counter.count && !ranges.IsRegular(*counter.count);
  if (!stores_last && !is_sparse_row && !HasCheck(launch, loop)) {
    if (counter.count || !is_long) return std::nullopt;
    wanted = std::min(wanted, IterationsToFill(launch));
  }
  const size_t iterations = IterationsAhead(launch, ranges, loop, wanted);
  if (iterations <= 1) return std::nullopt;
  return SpeculatedLoop{launch.survey.kernel().loops[loop].header, static_cast<uint32_t>(iterations),
                        stores_last, counter.trips == static_cast<int64_t>(iterations)};
}

std::string OfferSpeculation(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.target.architecture.stalls_at_branches) return "";
  if (!launch.options.block) return kSwitchedOff;
  if (std::string obstacle = launch.ObstacleToSpecialising(); !obstacle.empty()) return obstacle;
  std::string reason = "no loop waits for memory behind a check";
  for (Candidate& candidate : search.candidates) {
    for (const LoopId loop : candidate.open_loops) {
      const std::optional<SpeculatedLoop> found = FindSpeculation(launch, candidate.ranges(), loop);
      // The loops that follow a tile are a small part of its work, unless they update a row.
      if (!found || (!candidate.is_open && !found->stores_last)) continue;
      candidate.AddForLoop(loop, "speculative",
                           {.iterations_ahead = 1.0 * found->iterations,
                            .is_speculative = true,
                            .orders_stores = found->stores_last},
                           *found);
      candidate.runs_as_written = false;
      reason = kOutbid;
    }
  }
  return reason;
}

std::string DescribeSpeculation(const Candidate& chosen) {
  std::vector<std::string> loops;
  for (const SpeculatedLoop* loop : chosen.schedule.All<SpeculatedLoop>()) {
    loops.push_back(Format("{} iterations of the loop{} load before {}", loop->iterations,
                           chosen.launch->Where(loop->header),
                           loop->stores_last ? "any of them stores" : "their tests are decided"));
  }
  return Join(loops, "; ");
}

}  // namespace

extern const Transformation kSpeculate{.title = "speculative loads",
                                       .step = kSyntaxOf<SpeculatedLoop>,
                                       .offer = OfferSpeculation,
                                       .describe = DescribeSpeculation};

}  // namespace kernlift::schedule
