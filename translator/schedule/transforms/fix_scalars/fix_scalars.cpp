// Scalar specialisation. The small fields that bound an unrolled loop, or that are a short stride between a
// CPU's lanes, become constants, so that the indices which follow from them fold.

#include <map>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/codegen/interleaving.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;
using Constants = std::map<ir::ScalarId, int32_t>;

struct FixedScalar {
  static constexpr std::string_view kName = "fix";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& fields) { fields("scalar", scalar)("value", value); }

  void Apply(Rewrite& rewrite) const {
    ir::ForEachInstruction(rewrite.Item(), [&](ir::Instruction& instruction) {
      if (instruction.op == Op::kScalar && instruction.As<ir::ScalarId>() == scalar)
        instruction = {Op::kConstant, {}, instruction.results, value};
    });
  }

  ir::ScalarId scalar{};
  int32_t value = 0;
};

// The scalars that a loop's bounds are computed from, as far as they are as small as the loop is short.
void FixBounds(const analysis::Survey& survey, ir::BlockId header, const LoopForm& loop,
               const LaunchFacts& facts, Constants& constants) {
  const analysis::Structure& kernel = survey.kernel();
  Values pending{kernel.function.blocks[loop.test].terminator.operands[0]};
  for (const BlockId from : kernel.cfg.Predecessors(header)) {
    for (const ir::Edge& edge : kernel.function.blocks[from].terminator.edges) {
      if (edge.target == header && !kernel.cfg.Dominates(header, from)) pending = pending + edge.arguments;
    }
  }
  IdVector<ValueId, bool> seen(kernel.function.values.size());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    if (seen[value] || instruction == nullptr || !ir::IsPure(instruction->op)) continue;
    seen[value] = true;
    pending = pending + instruction->operands;
    if (instruction->op != Op::kScalar || kernel.function.values[value].type != ir::kI32) continue;
    // A plan serves all values of a scalar that is not tracked, such as one that only starts a sum.
    if (!survey.is_scalar_tracked[instruction->As<ir::ScalarId>()]) continue;
    const auto number = static_cast<int32_t>(facts.scalars.at(instruction->As<size_t>()));
    if (number != 0 && analysis::Magnitude(number) <= loop.unrolled_trips + 1) {
      constants.emplace(instruction->As<ir::ScalarId>(), number);
    }
  }
}

// A short stride that is known as such makes neighbours' elements one vector, or a few.
void FixShortStrides(const analysis::Survey& survey, const analysis::Ranges& ranges, Constants& constants) {
  const analysis::Structure& kernel = survey.kernel();
  ir::ForEachInstruction(kernel.function, [&](const ir::Instruction& instruction) {
    if (instruction.op != Op::kMul || kernel.function.values[instruction.result()].type != ir::kI32) return;
    for (const ValueId factor : instruction.operands) {
      const ir::Instruction* leaf = kernel.definitions[factor].instruction;
      if (leaf == nullptr || leaf->op != Op::kScalar) continue;
      // A product that is the same for all, as a step's number times a row's length, is no stride.
      const std::optional<analysis::Linear>& product = ranges.forms[instruction.result()];
      const int longest = product && !product->IsConstant() ? kMaxInterleaved : 1;
      for (int stride = 1; stride <= longest; ++stride) {
        if (ranges.forms[factor] == analysis::Linear{stride})
          constants.emplace(leaf->As<ir::ScalarId>(), stride);
      }
    }
  });
}

std::string OfferConstants(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.options.block || !launch.may_fix_sizes || !launch.ObstacleToSpecialising().empty()) return "";
  const analysis::Structure& kernel = launch.survey.kernel();
  for (Candidate& candidate : search.candidates) {
    if (!candidate.is_open) continue;
    Constants constants;
    for (const auto& [loop, form] : candidate.loops) {
      if (form.unrolled_trips > 0)
        FixBounds(launch.survey, kernel.loops[loop].header, form, launch.facts, constants);
    }
    if (launch.target.architecture.has_vector_units)
      FixShortStrides(launch.survey, candidate.ranges(), constants);
    for (const auto& [scalar, value] : constants) {
      candidate.Add(FixedScalar{scalar, value});
      candidate.fixed_sizes += Format("scalar {};", value);
      candidate.runs_as_written = false;
      candidate.Label("specialised");
    }
  }
  return "";
}

std::string DescribeConstants(const Candidate& chosen) {
  std::vector<std::string> scalars;
  for (const FixedScalar* fixed : chosen.schedule.All<FixedScalar>())
    scalars.push_back(
        Format("{} is {}", chosen.launch->survey.module.scalars[fixed->scalar].name, fixed->value));
  return Join(scalars, ", ");
}

}  // namespace

extern const Transformation kFixScalars{.title = "constant fields",
                                        .step = kSyntaxOf<FixedScalar>,
                                        .offer = OfferConstants,
                                        .describe = DescribeConstants};

}  // namespace kernlift::schedule
