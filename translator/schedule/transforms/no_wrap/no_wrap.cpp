// Marks the int sums and products behind the kernel's indices that no item of the launch overflows. A driver
// that knows this steps through an array instead of computing each address. The marks hold only where the
// operations stand, so a schedule that moves them, or runs them for other items, gets none.

#include <algorithm>
#include <set>
#include <utility>

#include "translator/analysis/arithmetic.h"
#include "translator/ir/walk.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The analysis gives a value that may wrap a variable of its own.
bool IsExact(const ir::Instruction& instruction, const analysis::Forms& forms) {
  const Op op = instruction.op;
  if (op != Op::kAdd && op != Op::kSub && op != Op::kMul) return false;
  const std::optional<analysis::Linear>& left = forms[instruction.operands[0]];
  const std::optional<analysis::Linear>& right = forms[instruction.operands[1]];
  const std::optional<analysis::Linear>& result = forms[instruction.result()];
  return left && right && result &&
         result == analysis::Arithmetic::ApplyUnwrapped(op, ir::kI32, {*left, *right});
}

Values ArgumentsFor(const analysis::Definition& parameter, const analysis::Structure& kernel) {
  Values arguments;
  for (const ir::BlockId from : kernel.cfg.Predecessors(parameter.block)) {
    for (const ir::Edge& edge : kernel.function.blocks[from].terminator.edges) {
      if (edge.target == parameter.block) arguments.push_back(edge.arguments[parameter.position]);
    }
  }
  return arguments;
}

std::vector<ValueId> FindUnwrapped(const analysis::Survey& survey, const analysis::Ranges& ranges) {
  const analysis::Structure& kernel = survey.kernel();
  Values pending;
  for (const ir::BlockId id : kernel.cfg.order()) {
    for (const ir::Instruction& instruction : kernel.function.blocks[id].instructions) {
      if (ir::IsAccess(instruction.op)) pending.push_back(instruction.operands[0]);
    }
  }
  IdVector<ValueId, bool> seen(kernel.function.values.size());
  std::set<ValueId> exact;
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (seen[value]) continue;
    seen[value] = true;
    const analysis::Definition& definition = kernel.definitions[value];
    if (definition.instruction == nullptr) {
      if (ranges.forms[value]) pending = pending + ArgumentsFor(definition, kernel);
    } else if (IsExact(*definition.instruction, ranges.forms)) {
      exact.insert(value);
      pending = pending + definition.instruction->operands;
    }
  }
  return {exact.begin(), exact.end()};
}

struct NoWrapStep {
  static constexpr std::string_view kName = "no-wrap";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("values", values); }

  void Apply(Rewrite& rewrite) const {
    ir::ForEachInstruction(rewrite.module.functions[ir::kKernelFunction], [&](ir::Instruction& instruction) {
      if (instruction.results.size() == 1 && std::ranges::binary_search(values, instruction.result()))
        instruction.immediate = ir::kNoWrap;
    });
  }

  Values values;  // In ascending order.
};

std::string MarkExactIndices(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  if (!launch.options.prove_checks || !chosen.runs_as_written) return "";
  if (Values values = FindUnwrapped(launch.survey, launch.ranges); !values.empty())
    chosen.Add(NoWrapStep{std::move(values)});
  return "";
}

}  // namespace

extern const Transformation kNoWrap{.step = kSyntaxOf<NoWrapStep>, .refine = MarkExactIndices};

}  // namespace kernlift::schedule
