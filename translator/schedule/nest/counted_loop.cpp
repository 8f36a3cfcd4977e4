#include "translator/schedule/nest/counted_loop.h"

#include <algorithm>
#include <map>
#include <set>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/schedule/base/layout.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/support/invariant.h"

namespace kernlift::schedule {

std::optional<CountedLoop> CountedLoop::Of(const analysis::Structure& kernel, ir::LoopId loop) {
  if (kernel.loops[loop].latches.size() != 1) return std::nullopt;
  const auto& edges = kernel.function.blocks[kernel.loops[loop].latches[0]].terminator.edges;
  if (std::ranges::count(edges, kernel.loops[loop].header, &ir::Edge::target) != 1) return std::nullopt;
  return CountedLoop(kernel, loop);
}

CountedLoop CountedLoop::At(const analysis::Structure& kernel, ir::BlockId header) {
  return {kernel, kernel.loops.Innermost(header)};
}

CountedLoop::CountedLoop(const analysis::Structure& kernel, ir::LoopId loop)
    : kernel_(&kernel), id_(loop), test_(OnlyWayOut(kernel, loop)), strides_(parameters().size()) {
  for (size_t i = 0; i < strides_.size(); ++i) {
    const ir::ValueId parameter = parameters()[i];
    const ir::Instruction* sum = kernel.definitions[next()[i]].instruction;
    if (sum == nullptr || !kernel.function.values[parameter].type.IsInteger() ||
        (sum->op != ir::Op::kAdd && sum->op != ir::Op::kSub)) {
      continue;
    }
    const size_t side = sum->op == ir::Op::kAdd && sum->operands[1] == parameter ? 1 : 0;
    if (sum->operands[side] == parameter && !kernel.IsDefinedIn(loop, sum->operands[1 - side]))
      strides_[i] = {sum->op, sum->operands[1 - side]};
  }
}

const CountedLoop::Stride& CountedLoop::StrideAt(size_t induction) const {
  const std::optional<Stride>& stride = strides_.at(induction);
  if (!stride) KL_UNREACHABLE();
  return *stride;
}

const Values& CountedLoop::next() const { return BackEdgeOf(*kernel_, id_).arguments; }

ir::ValueId CountedLoop::InitialOf(size_t parameter) const {
  std::set<ir::ValueId> passed;
  for (const ir::BlockId from : kernel_->cfg.Predecessors(header())) {
    for (const ir::Edge& edge : kernel_->function.blocks[from].terminator.edges) {
      if (edge.target == header() && !kernel_->loops.Contains(id_, from))
        passed.insert(edge.arguments[parameter]);
    }
  }
  return passed.size() == 1 ? *passed.begin() : kNo<ir::ValueId>;
}

Values CountedLoop::Inputs() const {
  std::set<ir::ValueId> inputs;
  for (const ir::BlockId block : blocks()) {
    ir::ForEachUse(kernel_->function.blocks[block], [&](ir::ValueId value) {
      if (!kernel_->IsDefinedIn(id_, value)) inputs.insert(value);
    });
  }
  return {inputs.begin(), inputs.end()};
}

bool CountedLoop::HasResults(bool only_state) const {
  const Values state = StateOf(parameters());
  bool escapes = false;
  const auto note = [&](ir::ValueId value) {
    escapes |= only_state ? std::ranges::count(state, value) > 0 : kernel_->IsDefinedIn(id_, value);
  };
  for (const ir::BlockId id : kernel_->cfg.order()) {
    const ir::Block& block = kernel_->function.blocks[id];
    if (block.terminator.exit == ir::Exit::kUnreachable) continue;
    if (!kernel_->loops.Contains(id_, id)) ir::ForEachUse(block, note);
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!kernel_->loops.Contains(id_, edge.target)) std::ranges::for_each(edge.arguments, note);
    }
  }
  return escapes;
}

Values CountedLoop::StateOf(const Values& arguments) const {
  Values state;
  for (size_t i = 0; i < strides_.size(); ++i) {
    if (!IsInduction(i)) state.push_back(arguments.at(i));
  }
  return state;
}

ir::ValueId CountedLoop::Advance(Writer& code, size_t induction, ir::ValueId first, ir::ValueId stride,
                                 ir::ValueId iterations) const {
  if (code.TypeOf(first) == ir::kI64) iterations = code.Make(ir::Op::kConvert, ir::kI64, {iterations});
  return code.Binary(StrideAt(induction).op, first, code.Multiply(iterations, stride));
}

Values CountedLoop::ArgumentsAt(Writer& code, const Values& first, ir::ValueId iteration,
                                const Values& state) const {
  Values arguments;
  auto carried = state.begin();
  for (size_t i = 0; i < strides_.size(); ++i)
    arguments.push_back(IsInduction(i) ? Advance(code, i, first.at(i), StrideOf(i), iteration) : *carried++);
  return arguments;
}

Values CountedLoop::Intercept(Writer& code) const {
  const ir::BlockId entry = code.AddBlock();
  RedirectEntries(*kernel_, id_, entry, code.function());
  code.MoveTo(entry);
  code.SetLocation(kernel_->function.blocks[header()].terminator.location);
  return code.AddParameters(entry, code.TypesOf(parameters()));
}

Values CountedLoop::WriteIteration(Writer& code, const Values& arguments) const {
  ir::Function& function = code.function();
  const ir::BlockId done = code.AddBlock();
  const size_t first = function.blocks.size();
  CopyIteration(blocks(), done, function);
  for (size_t copy = first; copy < function.blocks.size(); ++copy) {
    ir::Block& block = function.blocks[static_cast<ir::BlockId>(copy)];
    std::erase_if(block.instructions, [](const ir::Instruction& each) { return each.op == ir::Op::kCheck; });
    if (copy == first) block.unroll = ir::Unroll::kUnspecified;
    const auto stays = [&](const ir::Edge& edge) { return edge.target >= done; };
    const std::vector<ir::Edge>& edges = block.terminator.edges;
    if (!std::ranges::all_of(edges, stays)) Decide(block.terminator, stays(edges[0]) ? 0 : 1);
  }
  code.Jump(static_cast<ir::BlockId>(first), arguments);
  code.MoveTo(done);
  return code.AddParameters(done, code.TypesOf(parameters()));
}

size_t CountedLoop::ExitEdge() const {
  return kernel_->loops.Contains(id_, kernel_->function.blocks[test_].terminator.edges.at(0).target) ? 1 : 0;
}

void CountedLoop::Leave(Writer& code, const Values& arguments) const {
  code.Jump(header(), arguments);
  Decide(code.function().blocks[test_].terminator, ExitEdge());
}

void CountedLoop::ReplaceInputs(Writer& code,
                                const std::function<ir::ValueId(ir::ValueId)>& replacement) const {
  std::map<ir::ValueId, ir::ValueId> replaced;
  for (const ir::ValueId input : Inputs()) replaced[input] = replacement(input);
  for (const ir::BlockId block : blocks()) {
    ir::ForEachUse(code.function().blocks[block], [&](ir::ValueId& value) {
      if (const auto found = replaced.find(value); found != replaced.end()) value = found->second;
    });
  }
}

bool MayFaultIn(const LaunchAnalysis& launch, ir::LoopId loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const auto has_check = [&](ir::BlockId block) {
    return !launch.survey.ChecksIn(block, launch.ranges.proven).empty();
  };
  const auto may_throw = [&](const ir::Edge& edge) {
    return Throws(kernel.function, edge) && has_check(edge.target);
  };
  return std::ranges::any_of(kernel.loops[loop].blocks, [&](ir::BlockId block) {
    return has_check(block) || std::ranges::any_of(kernel.function.blocks[block].terminator.edges, may_throw);
  });
}

bool OnlyComputes(const LaunchAnalysis& launch, ir::LoopId loop) {
  const analysis::Survey& survey = launch.survey;
  const auto is_harmless = [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::kLoad)
      return instruction.op == ir::Op::kCheck || ir::IsPure(instruction.op);
    const auto memory = instruction.As<ir::MemoryId>();
    return survey.module.memories[memory].space == ir::Space::kGlobal && !survey.is_written[memory];
  };
  return !MayFaultIn(launch, loop) &&
         std::ranges::all_of(survey.kernel().loops[loop].blocks, [&](ir::BlockId block) {
           return std::ranges::all_of(survey.kernel().function.blocks[block].instructions, is_harmless);
         });
}

std::optional<int64_t> ExactTrips(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Counter& counter = launch.ranges.counters[loop.id()];
  return loop.test() != kNo<ir::BlockId> && counter.test == loop.test() ? counter.trips : std::nullopt;
}

double WorkIn(const LaunchAnalysis& launch, ir::LoopId loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  // A loop that no item reaches has no counter.
  if (launch.ranges.counters[loop].variable == kNo<analysis::VariableId>) return 0;
  double work = 0;
  for (const ir::BlockId block : kernel.loops[loop].blocks) {
    work += Frequency(block, launch.survey, launch.ranges) *
            static_cast<double>(OperationsIn(kernel.function.blocks[block]));
  }
  return work;
}

}  // namespace kernlift::schedule
