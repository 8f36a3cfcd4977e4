// Loop flattening. A loop over blocks and the loop over a block's elements become one loop over all elements,
// which can be tiled or split. What the outer loop does around the inner one happens at the first and the
// last element of each block. Examples are a product that was blocked by hand, or one of quantised weights.

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The outer loop stays, and gets a counter and the inner loop's state as further parameters.
class Flattener {
 public:
  // `block` is the inner loop's number of iterations. With 0, that is a size.
  Flattener(const analysis::Survey& survey, ir::BlockId inner, int32_t block)
      : kernel_(survey.kernel()),
        inner_(CountedLoop::At(kernel_, inner)),
        outer_(CountedLoop::At(kernel_, kernel_.loops[kernel_.loops[inner_.id()].parent].header)),
        module_(survey.module),
        code_(module_.functions[ir::kKernelFunction]),
        block_(block) {}

  ir::Module Flatten() {
    DropChecks();
    const Values first = outer_.Intercept(code_);
    total_ = AddSize(module_, code_, "iterations");
    length_ = AddSize(module_, code_, "block");
    if (block_ > 0) length_ = code_.Int(block_);
    const Values own = code_.Zeros(code_.TypesOf(inner_.StateOf(inner_.parameters())));
    const Values start = outer_.StateOf(first) + own + Values{code_.Int(0)};
    const ir::BlockId header = code_.AddBlock();
    code_.Jump(header, start);

    code_.MoveTo(header);
    outer_state_ = code_.AddParameters(header, code_.TypesOf(outer_.StateOf(first)));
    inner_state_ = code_.AddParameters(header, code_.TypesOf(own));
    counter_ = code_.AddParameter(header, ir::kI32);
    const bool is_power = std::has_single_bit(static_cast<uint32_t>(block_));
    const ValueId number =
        is_power ? code_.Binary(Op::kShr, counter_, code_.Int(std::countr_zero<uint32_t>(block_)))
                 : code_.Binary(Op::kDiv, counter_, length_);
    // As a difference, the analysis sees it cancel in an index. As a mask, a driver folds tests of it.
    element_ = code_.Binary(Op::kSub, counter_, code_.Multiply(number, length_));
    tested_ = is_power ? code_.Binary(Op::kAnd, counter_, code_.Int(block_ - 1)) : element_;
    const ValueId goes_on = code_.Compare(Op::kLt, counter_, total_);
    const ValueId condition = outer_.ExitEdge() == 1 ? goes_on : code_.Not(goes_on);
    code_.Jump(outer_.header(), outer_.ArgumentsAt(code_, first, number, outer_state_));
    code_.function().blocks[outer_.header()].terminator.operands = {condition};

    latch_ = code_.AddBlock();
    code_.MoveTo(latch_);
    const Values next = code_.AddParameters(latch_, code_.TypesOf(outer_state_ + inner_state_));
    code_.Jump(header, next + Values{code_.Plus(counter_, 1)});
    EndBlocks(own);
    RunOneElement();
    passes::Simplify(module_);
    return std::move(module_);
  }

 private:
  void DropChecks() {
    for (const ir::BlockId block : outer_.blocks()) {
      std::erase_if(code_.function().blocks[block].instructions,
                    [](const ir::Instruction& each) { return each.op == Op::kCheck; });
    }
  }

  // The outer loop's back edge is taken after the last element of a block.
  void EndBlocks(const Values& unused) {
    for (ir::Edge& edge : code_.function().blocks[kernel_.loops[outer_.id()].latches[0]].terminator.edges) {
      if (edge.target == outer_.header()) edge = {latch_, outer_.StateOf(edge.arguments) + unused};
    }
  }

  // The position among the outer loop's state of what only passes through that parameter of the inner loop.
  std::optional<size_t> ThreadedThrough(size_t parameter) const {
    const Values state = outer_.StateOf(outer_.parameters());
    const auto position =
        static_cast<size_t>(std::ranges::find(state, inner_.InitialOf(parameter)) - state.begin());
    if (position == state.size() || outer_.StateOf(outer_.next())[position] != inner_.parameters()[parameter])
      return std::nullopt;
    size_t uses = 0;
    for (const ir::BlockId id : outer_.blocks()) {
      ir::Block block = kernel_.function.blocks[id];
      if (id == outer_.test()) block.terminator.edges.at(outer_.ExitEdge()).arguments.clear();
      ir::ForEachUse(block, [&](ValueId value) { uses += value == state[position] ? 1 : 0; });
    }
    return uses == 1 ? std::optional(position) : std::nullopt;
  }

  void RunOneElement() {
    const Values first = inner_.Intercept(code_);
    const ValueId begins = code_.Compare(Op::kEq, tested_, code_.Int(0));
    Values state;
    std::vector<std::optional<size_t>> threads;
    for (size_t i = 0; i < first.size(); ++i) {
      if (inner_.IsInduction(i)) continue;
      const bool is_threaded = threads.emplace_back(ThreadedThrough(i)).has_value();
      state.push_back(is_threaded ? first[i] : code_.Select(begins, first[i], inner_state_[state.size()]));
    }
    const Values next = inner_.WriteIteration(code_, inner_.ArgumentsAt(code_, first, element_, state));
    Values outer_next = outer_state_;
    state = inner_.StateOf(next);
    for (size_t i = 0; i < state.size(); ++i) {
      if (const std::optional<size_t> thread = threads[i]) outer_next[*thread] = state[i];
    }
    const ir::BlockId last = code_.AddBlock();
    code_.Branch(code_.Compare(Op::kEq, tested_, code_.Add(length_, code_.Int(-1))), {last},
                 {latch_, outer_next + state});
    code_.MoveTo(last);
    inner_.Leave(code_, next);
  }

  const analysis::Structure& kernel_;
  const CountedLoop inner_;
  const CountedLoop outer_;
  ir::Module module_;
  Writer code_;
  int32_t block_;
  ir::BlockId latch_{};
  Values outer_state_;
  Values inner_state_;
  ValueId total_{};
  ValueId length_{};
  ValueId counter_{};
  ValueId element_{};  // Within its block.
  ValueId tested_{};   // The same.
};

// It adds two sizes: the iterations of the whole, and those of a block.
struct FlattenStep {
  static constexpr std::string_view kName = "flatten";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", inner)("block", block); }
  void Apply(Rewrite& rewrite) const {
    rewrite.module = Flattener(analysis::Survey(rewrite.module), inner, block).Flatten();
  }

  ir::BlockId inner{};
  int32_t block = 0;
};

// Whether every load that moves with the inner loop goes straight on from one block to the next.
bool ReadsStraightOn(const LaunchAnalysis& launch, ir::LoopId outer, ir::LoopId inner, int64_t block) {
  size_t moving = 0;
  for (const analysis::Access& access : launch.ranges.accesses) {
    const analysis::Wide stride = access.index.CoefficientOf(launch.ranges.counters[inner].variable);
    if (stride == 0) continue;
    if (access.index.CoefficientOf(launch.ranges.counters[outer].variable) != stride * block) return false;
    ++moving;
  }
  return moving > 0;
}

std::string OfferFlattening(Search& search) {
  // A larger power of two would be a build of its own for little gain.
  constexpr int64_t kLargestFixedBlock = 256;
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const analysis::Structure& kernel = launch->survey.kernel();
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const ir::LoopId parent = kernel.loops[id].parent;
    if (parent == kNo<ir::LoopId> || std::ranges::count(kernel.loops.all(), parent, &ir::Loop::parent) > 1)
      continue;
    const std::optional<CountedLoop> inner = CountedLoop::Of(kernel, id);
    const std::optional<CountedLoop> outer = CountedLoop::Of(kernel, parent);
    if (!inner || !outer || outer->test() != outer->header() ||
        !kernel.RunsEveryIteration(parent, inner->header()))
      continue;
    const int64_t block = ExactTrips(*launch, *inner).value_or(0);
    const int64_t total = block * ExactTrips(*launch, *outer).value_or(0);
    if (total < 1 || total > INT32_MAX || !ReadsStraightOn(*launch, parent, id, block) ||
        !OnlyComputes(*launch, parent))
      continue;
    const bool is_fixed = block <= kLargestFixedBlock && std::has_single_bit<uint64_t>(block);
    const FlattenStep step{inner->header(), is_fixed ? static_cast<int32_t>(block) : 0};
    const auto flat = search.Analyse(Flattener(launch->survey, step.inner, step.block).Flatten(),
                                     RequestWith(*launch, {total, block}));
    if (!flat) continue;
    for (Candidate& candidate : search.Explore(flat)) {
      Adopt(candidate, step, "flattened",
            Format("the loop{} and the one around it run as one of {} iterations", launch->Where(step.inner),
                   total));
      OfferRewritten(search, std::move(candidate));
    }
    // That search has flattened any others.
    return kOutbid;
  }
  return "";
}

}  // namespace

extern const Transformation kFlatten{.title = "loop flattening",
                                     .step = kSyntaxOf<FlattenStep>,
                                     .offer = OfferFlattening,
                                     .rewrites_nest = true};

}  // namespace kernlift::schedule
