#include "translator/schedule/transforms/speculate/speculate.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

constexpr size_t kMaxIterationsAhead = 16;
constexpr size_t kMaxOperationsAhead = 384;
constexpr double kMaxUnrolling = 32;

// The values of a loop that rest on what it loads: in the same iteration, or in an earlier one.
struct Waiting {
  Waiting(const analysis::Structure& kernel, LoopId loop)
      : now(kernel.function.values.size()), earlier(now.size()) {
    for (bool grew = true; grew;) {
      const Waiting before = *this;
      for (const BlockId id : kernel.loops[loop].blocks) Spread(kernel, loop, kernel.function.blocks[id]);
      grew = before.now != now || before.earlier != earlier;
    }
  }

  void Spread(const analysis::Structure& kernel, LoopId loop, const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ValueId result : instruction.results) {
        for (const ValueId operand : instruction.operands) {
          const bool is_fetched = instruction.op == Op::kLoad && kernel.IsDefinedIn(loop, operand) &&
                                  !IsFixed(kernel, loop, operand);
          if (now[operand] || is_fetched) now[result] = true;
          if (earlier[operand]) earlier[result] = true;
        }
      }
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!kernel.loops.Contains(loop, edge.target)) continue;
      const bool repeats = edge.target == kernel.loops[loop].header;
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ValueId parameter = kernel.function.blocks[edge.target].parameters[i];
        const ValueId argument = edge.arguments[i];
        // Which way a join is reached may rest on a load too.
        const bool waits = now[argument] || passed.try_emplace(parameter, argument).first->second != argument;
        if (waits) now[parameter] = true;
        if (earlier[argument] || (repeats && waits)) earlier[parameter] = true;
      }
    }
  }

  // Whether every iteration computes the same, as in `k < starts[row + 1]`.
  static bool IsFixed(const analysis::Structure& kernel, LoopId loop, ValueId value, int depth = 4) {
    if (!kernel.IsDefinedIn(loop, value)) return true;
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    return instruction != nullptr && depth > 0 &&
           std::ranges::all_of(instruction->operands,
                               [&](ValueId operand) { return IsFixed(kernel, loop, operand, depth - 1); });
  }

  IdVector<ValueId, bool> now;
  IdVector<ValueId, bool> earlier;
  std::map<ValueId, ValueId> passed;  // To each parameter, by the first edge within the loop.
};

// Whether the block decides in every iteration, without waiting for a load, if the loop goes on.
bool IsPromptExit(const analysis::Structure& kernel, LoopId loop, BlockId block, const Waiting& waiting) {
  const ir::Terminator& end = kernel.function.blocks[block].terminator;
  return end.exit == ir::Exit::kBranch && kernel.RunsEveryIteration(loop, block) &&
         !waiting.now[end.operands[0]] && std::ranges::any_of(end.edges, [&](const ir::Edge& edge) {
           return !kernel.loops.Contains(loop, edge.target) && !Throws(kernel.function, edge);
         });
}

// An iteration's stores wait for its last check, so none of its loads may need them.
bool CanRunAhead(const analysis::Survey& survey, LoopId loop) {
  const analysis::Structure& kernel = survey.kernel();
  const Waiting waiting(kernel, loop);
  std::set<ir::MemoryId> stored;
  bool fetches = false;
  bool ends_promptly = false;
  for (const BlockId id : kernel.loops[loop].blocks) {
    if (kernel.loops.Innermost(id) != loop) return false;
    ends_promptly = ends_promptly || IsPromptExit(kernel, loop, id, waiting);
    for (const ir::Instruction& instruction : kernel.function.blocks[id].instructions) {
      if (ir::IsPure(instruction.op) || instruction.op == Op::kCheck) continue;
      const auto memory = instruction.As<ir::MemoryId>();
      if ((instruction.op != Op::kLoad && instruction.op != Op::kStore) ||
          survey.module.memories[memory].space != ir::Space::kGlobal) {
        return false;
      }
      if (instruction.op == Op::kStore) {
        stored.insert(memory);
        continue;
      }
      if (stored.contains(memory) || waiting.earlier[instruction.operands[0]]) return false;
      fetches = fetches || waiting.now[instruction.result()];
    }
  }
  return fetches && ends_promptly;
}

bool HasCheck(const analysis::Survey& survey, LoopId loop, const std::vector<bool>& proven) {
  return std::ranges::any_of(survey.kernel().loops[loop].blocks,
                             [&](BlockId block) { return !survey.ChecksIn(block, proven).empty(); });
}

// The iterations whose loads together keep a compute unit's share of the memory busy.
size_t IterationsToFill(double items_per_unit) {
  constexpr double kLoadsPerUnit = 16384;
  return std::bit_floor(static_cast<size_t>(std::min(kLoadsPerUnit / items_per_unit, kMaxUnrolling)));
}

// How many of the `wanted` iterations a loop can take at once.
size_t IterationsAhead(const analysis::Survey& survey, const analysis::Ranges& ranges, LoopId loop,
                       size_t wanted) {
  const analysis::Structure& kernel = survey.kernel();
  size_t operations = 1;
  for (const BlockId block : kernel.loops[loop].blocks)
    operations += OperationsIn(kernel.function.blocks[block]);
  const auto trips = static_cast<size_t>(ranges.counters[loop].trips.value_or(INT32_MAX));
  const size_t iterations = std::min({trips, wanted, std::bit_floor(kMaxOperationsAhead / operations)});
  return iterations > 1 && CanRunAhead(survey, loop) ? iterations : 1;
}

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

}  // namespace

RowUpdate RowUpdateOf(const analysis::Survey& survey, const analysis::Ranges& ranges, LoopId loop) {
  constexpr analysis::Wide kNearBytes = 16;
  const auto is_inside = [&](const analysis::Access& access) {
    return access.function == ir::kKernelFunction && survey.kernel().loops.Innermost(access.block) == loop;
  };
  bool updates = false;
  bool is_entangled = false;
  for (const analysis::Access& store : ranges.accesses) {
    if (!store.writes() || !is_inside(store)) continue;
    const analysis::Wide step =
        analysis::Magnitude(store.index.CoefficientOf(ranges.counters[loop].variable)) *
        SizeOf(survey.module.memories[store.memory()].element);
    for (const analysis::Access& load : ranges.accesses) {
      if (!load.reads() || !is_inside(load) || load.memory() != store.memory()) continue;
      const bool is_own =
          load.index == store.index && ranges.IsRegular(load.index) && step > 0 && step <= kNearBytes;
      (is_own ? updates : is_entangled) = true;
    }
  }
  return !updates ? RowUpdate::kNone : is_entangled ? RowUpdate::kEntangled : RowUpdate::kAlone;
}

std::vector<SpeculatedLoop> FindRunAhead(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                   const std::vector<bool>& proven, double items_per_unit) {
  std::vector<SpeculatedLoop> found;
  for (const LoopId loop : survey.kernel().loops.all().ids()) {
    const analysis::Counter& counter = ranges.counters[loop];
    size_t wanted = kMaxIterationsAhead;
    const bool is_long = counter.most_trips >= 2.0 * kMaxIterationsAhead;
    const bool stores_last = is_long && RowUpdateOf(survey, ranges, loop) == RowUpdate::kAlone;
    if (!stores_last && !HasCheck(survey, loop, proven)) {
      if (counter.count || !is_long) continue;
      wanted = std::min(wanted, IterationsToFill(items_per_unit));
    }
    if (const size_t iterations = IterationsAhead(survey, ranges, loop, wanted); iterations > 1)
      found.push_back({survey.kernel().loops[loop].header, static_cast<uint32_t>(iterations), stores_last,
                       counter.trips == static_cast<int64_t>(iterations)});
  }
  return found;
}

std::vector<SpeculatedLoop> FindStarvedLoops(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                       const std::vector<bool>& proven, double items_per_unit) {
  // What drivers unroll anyway.
  constexpr size_t kUsualUnrolling = 4;
  std::vector<SpeculatedLoop> found;
  for (const LoopId loop : survey.kernel().loops.all().ids()) {
    const analysis::Counter& counter = ranges.counters[loop];
    if (!counter.count || counter.most_trips < 2 * kMaxUnrolling || HasCheck(survey, loop, proven)) continue;
    const BlockId header = survey.kernel().loops[loop].header;
    const size_t iterations = IterationsAhead(survey, ranges, loop, IterationsToFill(items_per_unit));
    if (RowUpdateOf(survey, ranges, loop) == RowUpdate::kEntangled) {
      found.push_back({header, 1});
    } else if (iterations > kUsualUnrolling) {
      found.push_back({header, static_cast<uint32_t>(iterations)});
    }
  }
  return found;
}

void WriteRunAhead(const SpeculatedLoop& loop, ir::Function& item) {
  const ir::Function original = item;
  const analysis::Structure source(original);
  if (!source.cfg.IsReachable(loop.header)) return;
  SpeculationWriter(source, source.loops.Innermost(loop.header), item).Write(loop);
}

}  // namespace kernlift::schedule
