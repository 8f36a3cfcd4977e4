// Loop alignment. In `for (j = i; j < n; j++)`, the same iteration of neighbouring items has different values
// of j, so they cannot share what they load. Such a loop starts at the lowest j of any item instead, and
// skips its body until it comes to the item's own. The triangle becomes a masked square, which can be tiled.

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// It adds one size: the lowest start.
struct AlignStep {
  static constexpr std::string_view kName = "align";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", header); }
  void Apply(Rewrite& rewrite) const { rewrite.module = Align(analysis::Survey(rewrite.module)); }

  ir::Module Align(const analysis::Survey& survey) const {
    const analysis::Structure& kernel = survey.kernel();
    const CountedLoop loop = CountedLoop::At(kernel, header);
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const ir::ValueId start = loop.Intercept(code)[0];
    code.Jump(header, {AddSize(module, code, "lowest start")});

    const ir::ValueId counter = loop.parameters()[0];
    const ir::BlockId latch = code.AddBlock();
    const ir::BlockId guard = code.AddBlock();
    auto& blocks = code.function().blocks;
    for (ir::Edge& edge : blocks[kernel.loops[loop.id()].latches[0]].terminator.edges) {
      if (edge.target == header) edge = {latch};
    }
    const ir::Edge body = std::exchange(blocks[header].terminator.edges.at(1 - loop.ExitEdge()), {guard});
    code.MoveTo(guard);
    code.Branch(code.Compare(ir::Op::kLe, start, counter), body, {latch});
    code.MoveTo(latch);
    code.Jump(header, {code.Plus(counter, 1)});
    passes::Simplify(module);
    return module;
  }

  ir::BlockId header{};
};

// Whether the loop carries only a counter that goes up by one while it is below a limit, and leaves nothing.
bool CountsUp(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const ir::Block& header = kernel.function.blocks[loop.header()];
  if (loop.test() != loop.header() || loop.parameters().size() != 1 || !loop.IsInduction(0) ||
      loop.InitialOf(0) == kNo<ir::ValueId> || loop.ExitEdge() != 1 || header.instructions.size() != 1) {
    return false;
  }
  const ir::ValueId counter = loop.parameters()[0];
  const ir::Instruction& test = header.instructions[0];
  const auto& now = launch.ranges.forms[counter];
  const auto& next = launch.ranges.forms[loop.next()[0]];
  return (test.op == ir::Op::kLt || test.op == ir::Op::kLe) &&
         header.terminator.operands[0] == test.result() && test.operands[0] == counter &&
         test.operands[1] != counter && kernel.function.values[counter].type == ir::kI32 && now && next &&
         *next == *now + 1 && !loop.HasResults();
}

std::string OfferAlignment(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const analysis::Structure& kernel = launch->survey.kernel();
  if (launch->ranges.CanFault() || !search.IsLong()) return "";
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
    if (!loop || std::ranges::count(kernel.loops.all(), id, &ir::Loop::parent) == 0 ||
        !CountsUp(*launch, *loop))
      continue;
    const std::optional<analysis::Linear>& start = launch->ranges.forms[loop->InitialOf(0)];
    const auto starts = start && !start->IsConstant() ? launch->ranges.grid.RangeOf(*start) : std::nullopt;
    if (!starts || starts->low < 0 || starts->high > INT32_MAX) continue;
    const AlignStep step{loop->header()};
    // That search aligns any others.
    return OfferOnlyRewrite(
        search, step, step.Align(launch->survey), RequestWith(*launch, {static_cast<int64_t>(starts->low)}),
        "aligned",
        Format("the loop{} starts at the same value in every work item", launch->Where(step.header)));
  }
  return "";
}

}  // namespace

extern const Transformation kAlign{
    .title = "loop alignment", .step = kSyntaxOf<AlignStep>, .offer = OfferAlignment, .rewrites_nest = true};

}  // namespace kernlift::schedule
