#include "translator/schedule/transforms/tile/find.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/transforms/tile/half_product.h"
#include "translator/schedule/transforms/tile/iteration.h"
#include "translator/schedule/transforms/tile/ragged.h"
#include "translator/schedule/transforms/tile/runs.h"
#include "translator/schedule/transforms/tile/shares.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::Linear;
using analysis::Magnitude;
using analysis::VariableId;
using analysis::Wide;
using ir::Op;

// A panel's counter must be able to step past the last iteration.
constexpr int64_t kMaxTrips = 1 << 30;

// Each step gives an obstacle, or an empty string.
class Finder {
 public:
  Finder(const LaunchAnalysis& launch, ir::LoopId loop)
      : launch_(launch),
        tuning_(launch.target.tuning.tile),
        survey_(launch.survey),
        kernel_(survey_.kernel()),
        ranges_(launch.ranges),
        proven_(launch.proven),
        loop_(loop),
        counter_(ranges_.counters[loop]),
        iterations_(counter_.trips ? std::nullopt : FindIterations(kernel_, ranges_, loop)) {}

  std::variant<Tiling, std::string> Run() {
    const bool has_warps = launch_.target.architecture.HasWarps();
    if (std::string obstacle = CheckShape(); !obstacle.empty()) return obstacle;
    TiledLoop& tiled = found_.tiled;
    tiled.header = kernel_.loops[loop_].header;
    tiled.test = counter_.test;

    found_.words = launch_.words;
    found_.words[word::kTrips] = static_cast<int32_t>(counter_.trips.value_or(0));
    tiled.is_guarded = !ranges_.is_certain[tiled.header];
    // A block would run the longest of its items' loops for the sake of any one of them.
    if (iterations_ && tiled.is_guarded && IsGuardedByData())
      return "what the arrays hold decides which items run the loop";
    CollectAccesses();
    ChooseAxes(launch_.options.permute);
    if (iterations_) {
      tiled.iterations = {ToWords(iterations_->begin), ToWords(iterations_->end),
                          iterations_->begin.IsConstant()};
    }
    for (const ir::BlockId id : kernel_.loops[loop_].blocks) {
      for (const ir::Instruction* check : survey_.ChecksIn(id, proven_))
        tiled.conditions.push_back(check->operands[0]);
    }
    if (std::string obstacle = FindCells(); !obstacle.empty()) return obstacle;
    if (!tiled.conditions.empty() && !tiled.cells.empty()) return "a check remains in a loop that stores";
    FindOperands(has_warps);
    for (const ir::ValueId parameter : kernel_.function.blocks[tiled.header].parameters) {
      const auto form =
          kernel_.function.values[parameter].type == ir::kI32 ? AffineForm(parameter) : std::nullopt;
      if (form) tiled.inductions.push_back({parameter, ToWords(*form)});
    }
    const Iteration body(kernel_, tiled);
    // In one dimension, caches share operands well enough unless neighbours' own reads are scattered, or
    // they have iterations of their own.
    const bool has_rows = Axis(1) != kNo<VariableId>;
    found_.demand.shares_operands = !tiled.operands.empty() && (has_rows || gathers_ || iterations_ ||
                                                                (has_warps && body.direct_loads == 0));
    if (has_warps) OfferTerms(FindTerms(launch_, tiled, body));
    if (!found_.demand.shares_operands && !found_.demand.terms)
      return "neighbouring work items share too little of what the loop reads";
    found_.demand.suits_tensor_cores =
        launch_.target.has_ampere_ptx && launch_.options.reorder && IsProductOfHalves(kernel_, tiled, body);
    Measure(body);
    return std::move(found_);
  }

 private:
  struct Site {
    const ir::Instruction* instruction = nullptr;
    ir::BlockId block{};
  };

  VariableId Axis(size_t axis) const { return found_.layout.entries[axis].variable; }
  int64_t ExtentOf(VariableId axis) const { return ranges_.grid.axes()[Index(axis)].extent; }

  std::string CheckShape() const {
    for (const ir::BlockId id : kernel_.loops[loop_].blocks) {
      if (kernel_.loops.Innermost(id) != loop_) return "the loop has another inside it";
    }
    if (!counter_.trips &&
        !(iterations_ && HasWholePass(iterations_->begin) && HasWholePass(iterations_->end)))
      return "the loop's number of iterations does not follow from the ids and fields by sums alone";
    for (const ir::BlockId id : kernel_.loops[loop_].blocks) {
      for (const ir::Edge& edge : kernel_.function.blocks[id].terminator.edges) {
        const bool is_never_taken =
            Throws(kernel_.function, edge) && survey_.ChecksIn(edge.target, proven_).empty();
        if (!kernel_.loops.Contains(loop_, edge.target) && is_never_taken == (id == counter_.test)) {
          return "the loop can end early";
        }
      }
    }
    const double trips = TypicalTrips(counter_, ranges_.grid);
    if (trips < tuning_.fewest_trips) return "the loop is too short";
    return trips > kMaxTrips ? "the loop is too long" : "";
  }

  // Whether a branch before the loop rests on a load, or on an earlier branch's outcome.
  bool IsGuardedByData() const {
    const IdVector<ir::BlockId, bool> before = BlocksBefore(kernel_, loop_);
    IdVector<ir::ValueId, bool> follows_ids(kernel_.function.values.size());
    for (const ir::BlockId id : kernel_.cfg.order()) {
      if (!before[id]) continue;
      const ir::Block& block = kernel_.function.blocks[id];
      for (const ir::Instruction& instruction : block.instructions) {
        if (!ir::IsPure(instruction.op)) continue;
        follows_ids[instruction.result()] = std::ranges::all_of(
            instruction.operands, [&](ir::ValueId operand) -> bool { return follows_ids[operand]; });
      }
      if (block.terminator.exit == ir::Exit::kBranch && !follows_ids[block.terminator.operands[0]])
        return true;
    }
    return false;
  }

  void CollectAccesses() {
    const IdVector<ir::BlockId, bool> before = BlocksBefore(kernel_, loop_);
    for (const ir::BlockId id : kernel_.cfg.order()) {
      if (!before[id] && !kernel_.loops.Contains(loop_, id)) continue;
      for (const ir::Instruction& instruction : kernel_.function.blocks[id].instructions) {
        if (ir::IsAccess(instruction.op)) (before[id] ? earlier_ : inside_).push_back({&instruction, id});
      }
    }
  }

  // The value's form, if it has one in the axes and the shared counter alone.
  std::optional<Linear> AffineForm(ir::ValueId value) const {
    const std::optional<Linear>& form = ranges_.forms[value];
    if (!form) return std::nullopt;
    const bool is_affine =
        std::all_of(form->terms.begin(), form->terms.end(), [&](const analysis::Term& term) {
          return ranges_.grid.IsAxis(term.variable) || term.variable == counter_.variable;
        });
    if (!is_affine || !HasWholePass(*form)) return std::nullopt;
    return iterations_ ? iterations_->Rebase(*form, counter_.variable) : *form;
  }

  // The index of a load that walks through memory as the loop goes.
  std::optional<Linear> StreamIndex(const Site& site) const {
    const ir::Instruction& load = *site.instruction;
    const auto index = load.op == Op::kLoad ? AffineForm(load.operands[0]) : std::nullopt;
    return index && index->CoefficientOf(counter_.variable) != 0 ? index : std::nullopt;
  }

  // The first axis suits the accesses that are not staged. The second shares what varies along the first.
  void ChooseAxes(bool may_interchange) {
    const std::vector<VariableId> order =
        may_interchange ? ByLocality(survey_, ranges_, launch_.target, loop_) : InUserOrder(ranges_.grid);
    const auto first = std::max_element(order.begin(), order.end(), [&](VariableId left, VariableId right) {
      return may_interchange &&
             std::min(ExtentOf(left), tuning_.long_axis) < std::min(ExtentOf(right), tuning_.long_axis);
    });
    const VariableId x = first == order.end() ? kNo<VariableId> : *first;
    auto y = kNo<VariableId>;
    int64_t best = 0;
    for (const VariableId axis : order) {
      int64_t sharing = 0;
      for (const Site& site : inside_) {
        const std::optional<Linear> index = StreamIndex(site);
        if (index && index->CoefficientOf(x) != 0 && index->CoefficientOf(axis) == 0) {
          sharing += std::min(ExtentOf(axis), tuning_.long_axis);
        }
      }
      if (sharing > best) y = axis;
      best = std::max(best, sharing);
    }
    found_.layout = Layout::OfAxes({x, y}, ranges_.grid);
  }

  uint32_t NewWord(Wide value) {
    found_.words.push_back(static_cast<int32_t>(value));
    return static_cast<uint32_t>(found_.words.size() - 1);
  }

  uint32_t FactorOf(Wide coefficient) {
    if (coefficient == 0) return Affine::Factor::kZero;
    return coefficient == 1 ? Affine::Factor::kOne : NewWord(coefficient);
  }

  // A pass that the kernel takes apart is not linear in the pass's id.
  bool HasWholePass(const Linear& form) const {
    const Linear pass = ranges_.grid.IdOf(analysis::Axis::kPass);
    return std::all_of(pass.terms.begin(), pass.terms.end(), [&](const analysis::Term& term) {
      return form.CoefficientOf(term.variable) ==
             term.coefficient * form.CoefficientOf(pass.terms[0].variable);
    });
  }

  Affine ToWords(const Linear& form) {
    Affine affine{.base = NewWord(form.constant), .counter = FactorOf(form.CoefficientOf(counter_.variable))};
    for (const Layout::Entry& entry : found_.layout.entries) {
      affine.axes.push_back(FactorOf(form.CoefficientOf(entry.variable)));
    }
    const Linear pass = ranges_.grid.IdOf(analysis::Axis::kPass);
    if (!pass.IsConstant()) affine.pass = FactorOf(form.CoefficientOf(pass.terms[0].variable));
    return affine;
  }

  static std::vector<Site> Among(const std::vector<Site>& sites, ir::MemoryId memory, Op op) {
    std::vector<Site> matching;
    for (const Site& site : sites) {
      if (site.instruction->As<ir::MemoryId>() == memory && site.instruction->op == op)
        matching.push_back(site);
    }
    return matching;
  }

  // Whether a load before the loop may find what the item has stored. It does if the item runs again after a
  // failed check.
  bool RereadsBeforeLoop(ir::MemoryId memory) const {
    const auto comes_first = [&](const Site& load) {
      return found_.tiled.conditions.empty() && kernel_.loops.Innermost(load.block) == kNo<ir::LoopId> &&
             std::ranges::all_of(Among(earlier_, memory, Op::kStore), [&](const Site& store) {
               return load.block == store.block ? load.instruction < store.instruction
                                                : kernel_.cfg.Dominates(load.block, store.block);
             });
    };
    return !std::ranges::all_of(Among(earlier_, memory, Op::kLoad), comes_first);
  }

  // The loop runs ahead of all the item's stores, so it may depend on none but those to a cell.
  std::string FindCells() {
    for (const ir::MemoryId memory : survey_.module.memories.ids()) {
      const std::string& name = survey_.module.memories[memory].name;
      std::vector<Site> uses = Among(inside_, memory, Op::kLoad);
      const std::vector<Site> stores = Among(inside_, memory, Op::kStore);
      const std::vector<Site> earlier_stores = Among(earlier_, memory, Op::kStore);
      uses.insert(uses.end(), stores.begin(), stores.end());
      if (!uses.empty() && survey_.module.memories[memory].space != ir::Space::kGlobal) {
        return Format("the loop uses the work item's own array {}", name);
      }
      if (!earlier_stores.empty() && (RereadsBeforeLoop(memory) || (stores.empty() && !uses.empty()))) {
        return Format("the kernel writes {} before the loop and reads it again", name);
      }
      if (!stores.empty() && !AddCell(memory, uses, earlier_stores)) {
        return Format("the loop writes {} other than by updating one element", name);
      }
    }
    return "";
  }

  bool AddCell(ir::MemoryId memory, const std::vector<Site>& uses, const std::vector<Site>& earlier_stores) {
    const std::optional<Linear> index = AffineForm(uses[0].instruction->operands[0]);
    if (!index || index->CoefficientOf(counter_.variable) != 0) return false;
    const auto is_same = [&](const Site& site) {
      return ranges_.forms[site.instruction->operands[0]] == *index;
    };
    const auto always_runs = [&](const Site& site) { return kernel_.RunsEveryIteration(loop_, site.block); };
    const auto initialises = [&](const Site& site) {
      return is_same(site) && kernel_.cfg.Dominates(site.block, found_.tiled.header);
    };
    // An item reads and writes its cell whether or not the loop does.
    const bool is_own =
        !earlier_stores.empty() || std::ranges::any_of(uses, always_runs) || IsOwnedByAll(memory, *index);
    if (!std::all_of(uses.begin(), uses.end(), is_same) || !is_own ||
        !std::all_of(earlier_stores.begin(), earlier_stores.end(), initialises)) {
      return false;
    }
    found_.tiled.cells.push_back(
        {memory, ToWords(*index),
         earlier_stores.empty() ? kNo<ir::ValueId> : earlier_stores.back().instruction->operands[1]});
    return true;
  }

  // Whether the analysis has taken every item to be able to store there. The element then exists, and is no
  // other item's.
  bool IsOwnedByAll(ir::MemoryId memory, const Linear& index) const {
    const analysis::Grid& grid = ranges_.grid;
    const std::optional<analysis::Interval> span = grid.RangeOf(index);
    if (!span || span->low < 0 || span->high >= found_.words[word::Length(Index(memory))]) return false;
    return std::ranges::any_of(ranges_.accesses, [&](const analysis::Access& store) {
      const auto is_whole = [](const analysis::Axis& axis, const analysis::Interval& range) {
        return range.Contains({0, axis.extent - 1});
      };
      return store.memory() == memory && store.writes() && store.index == index &&
             store.span.Contains(*span) && std::ranges::equal(grid.axes(), store.axis_ranges, is_whole);
    });
  }

  void FindOperands(bool has_warps) {
    for (const Site& site : inside_) {
      const std::optional<Linear> index = StreamIndex(site);
      if (!index) continue;
      const Wide along_x = Magnitude(index->CoefficientOf(Axis(0)));
      const Wide along_y = Magnitude(index->CoefficientOf(Axis(1)));
      const bool runs_along_loop = Magnitude(index->CoefficientOf(counter_.variable)) < along_x + along_y;
      if (along_x != 0 && along_y != 0) continue;
      if (along_x != 0 && Axis(1) == kNo<VariableId>) {
        // No other item reads it: staging turns scattered reads into whole ones, and keeps many of a GPU's in
        // flight.
        const bool is_scattered = runs_along_loop && along_x >= tuning_.scattered;
        if (!is_scattered &&
            (!has_warps || Magnitude(index->CoefficientOf(counter_.variable)) < tuning_.scattered))
          continue;
        gathers_ = gathers_ || is_scattered;
      }
      const ir::ValueId load = site.instruction->result();
      Demand::Stream stream{.words = WordsOf(kernel_.function.values[load].type),
                            .runs_along_loop = runs_along_loop};
      if (along_x + along_y != 0) {
        stream.axis = along_x != 0 ? 0 : 1;
        stream.piece = PieceOf(site.instruction->As<ir::MemoryId>(), *index,
                               runs_along_loop ? counter_.variable : Axis(*stream.axis));
      }
      found_.tiled.operands.push_back({load, ToWords(*index), runs_along_loop, stream.piece > 1});
      found_.demand.streams.push_back(stream);
    }
  }

  // The elements of an aligned piece, if the index walks through such pieces as `run` grows; or else 1.
  uint32_t PieceOf(ir::MemoryId memory, const Linear& index, VariableId run) const {
    const auto piece =
        static_cast<int32_t>(ir::Memory::kPieceBytes / SizeOf(survey_.module.memories[memory].element));
    const bool starts_anywhere = run == counter_.variable && iterations_ && !iterations_->begin.IsConstant();
    const auto keeps_alignment = [&](const analysis::Term& term) {
      return term.variable == run ? term.coefficient == 1 : term.coefficient % piece == 0;
    };
    if (!launch_.target.AlignsBuffers() || starts_anywhere || index.constant % piece != 0 ||
        !std::all_of(index.terms.begin(), index.terms.end(), keeps_alignment))
      return 1;
    // A piece that reaches past the end of the array is not loaded, so no item may need a part of it.
    const int32_t whole = found_.words[word::Length(Index(memory))] / piece * piece;
    const bool ends_in_time = std::ranges::all_of(ranges_.accesses, [&](const analysis::Access& access) {
      return access.memory() != memory || access.span.high < whole;
    });
    return whole > 0 && ends_in_time ? piece : 1;
  }

  // Cheap terms gain only where each item reads a row of its own.
  void OfferTerms(Terms terms) {
    const bool are_dear = terms.early.slots > terms.late.slots + terms.words;
    if (terms.values.empty() || !(are_dear || gathers_)) return;
    const auto unrolled = [&](double slots) {
      return std::bit_floor(
          static_cast<uint32_t>(std::max(1.0, tuning_.reduction_unrolled_slots / (slots + 1))));
    };
    found_.demand.runs = FindRuns(launch_, found_.tiled, found_.words, unrolled(terms.early.slots));
    found_.demand.runs.batch = unrolled(terms.late.slots);
    found_.demand.terms = std::move(terms);
  }

  void Measure(const Iteration& body) {
    Demand& demand = found_.demand;
    const Sizes range = found_.layout.Range();
    demand.extents = {static_cast<int64_t>(range[0]), static_cast<int64_t>(range[1])};
    demand.has_own_rows = gathers_;
    demand.layers = static_cast<int64_t>(range[2]);
    for (const ir::ValueId value : body.carried + body.invariants) {
      demand.item_words += WordsOf(kernel_.function.values[value].type);
      demand.widest_words = std::max(demand.widest_words, WordsOf(kernel_.function.values[value].type));
    }
    for (const Cell& cell : found_.tiled.cells) {
      const uint32_t words = WordsOf(ir::TypeOf(survey_.module.memories[cell.memory].element));
      demand.item_words += words;
      demand.widest_words = std::max(demand.widest_words, words);
    }
    demand.item_words += found_.tiled.conditions.empty() ? 0 : 1;
    demand.trips = TypicalTrips(counter_, ranges_.grid);
    if (iterations_) demand.most_trips = counter_.most_trips.value_or(0);
    for (size_t axis = 0; axis < 2 && iterations_; ++axis) {
      demand.slopes.at(axis) = static_cast<double>(Magnitude(iterations_->begin.CoefficientOf(Axis(axis))) +
                                                   Magnitude(iterations_->end.CoefficientOf(Axis(axis))));
    }
    if (found_.tiled.is_guarded) demand.entering_share = EnteringShare(launch_, found_.tiled.header);
    PriceCode(body);
  }

  // Whether a GPU adds in the same instruction in which it multiplies. In one dimension, a tile competes with
  // schedules whose prices leave that out.
  bool IsFusedSum(const ir::Instruction& instruction) const {
    const auto is_product = [&](ir::ValueId term) {
      const ir::Instruction* product = kernel_.definitions[term].instruction;
      return product != nullptr && product->op == Op::kMul && kernel_.IsDefinedIn(loop_, term) &&
             kernel_.function.values[term].type.IsFloat();
    };
    return launch_.options.fast_math && launch_.target.architecture.HasWarps() &&
           Axis(1) != kNo<VariableId> && (instruction.op == Op::kAdd || instruction.op == Op::kSub) &&
           std::ranges::any_of(instruction.operands, is_product);
  }

  void PriceCode(const Iteration& body) {
    constexpr uint32_t kMathOperations = 16;
    const Costs& costs = launch_.target.costs;
    Demand& demand = found_.demand;
    demand.step_operations = std::max<uint32_t>(1, body.varying.size());
    demand.direct_loads = static_cast<double>(body.direct_loads);
    // An item that has no part in an iteration keeps its state.
    if (iterations_) demand.step = costs.prices.arithmetic;
    for (const ir::Instruction* instruction : body.varying) {
      if (IsFusedSum(*instruction)) {
        demand.step_operations -= demand.step_operations > 1 ? 1 : 0;
        continue;
      }
      const bool is_load = instruction->op == Op::kLoad;
      const double share = PeriodicShare(kernel_, kernel_.definitions[instruction->result()].block);
      demand.step += (is_load ? costs.prices.gather : PriceOf(*instruction, kernel_, ranges_, costs)) * share;
      demand.direct_loads -= is_load ? 1 - share : 0;
    }
    for (const ir::BlockId id : kernel_.cfg.order()) {
      for (const ir::Instruction& instruction : kernel_.function.blocks[id].instructions) {
        demand.kernel_operations += instruction.op == Op::kMath ? kMathOperations : 1;
        if (kernel_.loops.Contains(loop_, id)) continue;
        const double frequency = Frequency(id, survey_, ranges_);
        demand.rest += PriceOf(instruction, kernel_, ranges_, costs) * frequency;
        if (gathers_ && instruction.op == Op::kLoad)
          demand.rest_waits += std::floor(frequency / costs.reductions.loads_ahead);
      }
    }
  }

  const LaunchAnalysis& launch_;
  const Tuning::Tile& tuning_;
  const analysis::Survey& survey_;
  const analysis::Structure& kernel_;
  const analysis::Ranges& ranges_;
  const std::vector<bool>& proven_;
  ir::LoopId loop_;
  const analysis::Counter& counter_;
  const std::optional<LinearIterations> iterations_;
  std::vector<Site> earlier_;
  std::vector<Site> inside_;
  bool gathers_ = false;
  Tiling found_;
};

}  // namespace

std::variant<Tiling, std::string> FindTiledLoop(const LaunchAnalysis& launch) {
  const analysis::Survey& survey = launch.survey;
  const analysis::Ranges& ranges = launch.ranges;
  const analysis::Structure& kernel = survey.kernel();
  auto busiest = kNo<ir::LoopId>;
  double most = 0;
  for (const ir::LoopId loop : kernel.loops.all().ids()) {
    // A loop that no item reaches has no counter.
    if (kernel.loops[loop].parent != kNo<ir::LoopId> || ranges.counters[loop].variable == kNo<VariableId>)
      continue;
    double work = 0;
    for (const ir::BlockId block : kernel.loops[loop].blocks) {
      work += Frequency(block, survey, ranges) *
              static_cast<double>(kernel.function.blocks[block].instructions.size());
    }
    if (work > most) busiest = loop;
    most = std::max(most, work);
  }
  if (busiest == kNo<ir::LoopId>) return "the kernel runs no loop";
  return Finder(launch, busiest).Run();
}

}  // namespace kernlift::schedule
