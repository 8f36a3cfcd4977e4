#include "translator/schedule/transforms/no_wrap/no_wrap.h"

#include <algorithm>
#include <set>

#include "translator/ir/walk.h"
#include "translator/schedule/base/writer.h"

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

}  // namespace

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
      const std::optional<analysis::Linear>& form = ranges.forms[value];
      if (form && ranges.IsRegular(*form)) pending = pending + ArgumentsFor(definition, kernel);
    } else if (IsExact(*definition.instruction, ranges.forms)) {
      exact.insert(value);
      pending = pending + definition.instruction->operands;
    }
  }
  return {exact.begin(), exact.end()};
}

void MarkUnwrapped(const std::vector<ValueId>& values, ir::Function& kernel) {
  ir::ForEachInstruction(kernel, [&](ir::Instruction& instruction) {
    if (instruction.results.size() == 1 && std::ranges::binary_search(values, instruction.result()))
      instruction.immediate = ir::kNoWrap;
  });
}

}  // namespace kernlift::schedule
