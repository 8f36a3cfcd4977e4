// Border peeling. Clamps, wrap-arounds and guards only matter near the edges of the range. The items further
// in, the interior, get a copy of the kernel without them, and the borders run the kernel as it was written.

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

void TakeShortcut(const analysis::Shortcut& shortcut, ir::Instruction& instruction, Writer& code) {
  // A value that is known to be an axis has already become a sum.
  if (instruction.op == Op::kAdd) return;
  if (ir::IsComparison(instruction.op)) {
    instruction = {Op::kConstant, {}, instruction.results, shortcut.outcome};
    return;
  }
  const ValueId multiple = code.Constant(code.TypeOf(instruction.result()), shortcut.multiple);
  instruction.operands = {instruction.operands.at(shortcut.outcome),
                          code.Multiply(instruction.operands.back(), multiple)};
  instruction.op = Op::kSub;
}

struct PeelStep {
  static constexpr std::string_view kName = "peel";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& fields) { fields("shortcuts", shortcuts); }

  void Apply(Rewrite& rewrite) const {
    ir::Function& item = rewrite.Item();
    Writer code(item);
    for (const ir::BlockId id : item.blocks.ids()) {
      code.MoveTo(id);
      for (ir::Instruction& instruction : std::exchange(item.blocks[id].instructions, {})) {
        for (const analysis::Shortcut& shortcut : shortcuts) {
          if (std::ranges::count(instruction.results, shortcut.value) > 0)
            TakeShortcut(shortcut, instruction, code);
        }
        item.blocks[id].instructions.push_back(std::move(instruction));
      }
    }
    rewrite.is_peeled = true;
  }

  std::vector<analysis::Shortcut> shortcuts;
};

// Without lanes, only the unrolled loops of a stencil repay a second copy of the kernel.
bool RepaysPeeling(const Candidate& candidate) {
  const bool unrolls =
      std::ranges::any_of(candidate.loops, [](const auto& loop) { return loop.second.unrolled_trips > 0; });
  const int64_t short_row = candidate.launch->target.tuning.locality.short_row;
  return candidate.coarsening.lanes > 1 || (unrolls && !RunsOn(candidate.layout.entries[0].axis, short_row));
}

std::string OfferPeeling(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.options.prove_checks) return kSwitchedOff;
  if (!launch.obstacle.empty()) return launch.obstacle;
  if (std::string obstacle = launch.ObstacleToSpecialising(); !obstacle.empty()) return obstacle;
  std::optional<analysis::Interior> interior =
      analysis::FindInterior(launch.survey, launch.facts, launch.ranges);
  if (!interior) return "the middle of the range is no simpler than its borders";
  Candidate peeled = search.Open(false);
  peeled.Add(PeelStep{interior->shortcuts});
  peeled.interior = std::make_shared<const analysis::Interior>(std::move(*interior));
  peeled.Rearrange(Layout::OfAxes({}, launch.ranges.grid));
  peeled.runs_as_written = false;
  peeled.condition = RepaysPeeling;
  peeled.Label("peeled");
  search.candidates.push_back(std::move(peeled));
  return "it gains only in vectors or in unrolled loops, over long rows";
}

std::string DescribePeeling(const Candidate& chosen) {
  if (!chosen.interior) return "";
  return Format("items away from the borders skip {} of the kernel's conditions and clamps",
                chosen.interior->shortcuts.size());
}

}  // namespace

extern const Transformation kPeel{.title = "border peeling",
                                  .step = kSyntaxOf<PeelStep>,
                                  .offer = OfferPeeling,
                                  .describe = DescribePeeling};

}  // namespace kernlift::schedule
