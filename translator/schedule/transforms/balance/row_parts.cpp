#include "translator/schedule/transforms/balance/row_parts.h"

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/typing.h"
#include "translator/passes/edit.h"
#include "translator/schedule/base/loop_shape.h"

namespace kernlift::schedule {

using ir::Op;
using ir::ValueId;

RowParts::RowParts(const analysis::Structure& item, Row row)
    : item_(item), row_(std::move(row)), follows_axis_(item.function.values.size()) {
  follows_axis_[item.function.blocks[ir::kEntryBlock].parameters.at(0)] = true;
  for (const ir::BlockId block : item.cfg.order()) {
    for (const ir::Instruction& instruction : item.function.blocks[block].instructions) {
      if (!ir::IsPure(instruction.op) || item.loops.Contains(loop().id(), block)) continue;
      follows_axis_[instruction.result()] = std::ranges::all_of(
          instruction.operands, [&](ValueId operand) -> bool { return follows_axis_[operand]; });
    }
  }
  for (const ValueId input : loop().Inputs()) {
    if (!follows_axis_[input]) kept_inputs_.push_back(input);
  }
  context_types_ = ir::TypesOf(item.function, loop().parameters() + kept_inputs_);
}

ir::Function RowParts::Copy(const char* name) const {
  ir::Function function = item_.function;
  function.name = name;
  function.inlining = ir::Inlining::kRequired;
  return function;
}

ir::Function RowParts::Start() const {
  ir::Function start = Copy("start");
  Writer code(start);
  start.results = context_types_;
  start.results.insert(start.results.begin(), ir::kI32);
  for (const ir::BlockId block : item_.cfg.order()) {
    std::erase_if(start.blocks[block].instructions,
                  [](const ir::Instruction& each) { return each.op == Op::kStore; });
    if (!start.blocks[block].terminator.edges.empty()) continue;
    code.MoveTo(block);
    code.End(ir::Exit::kReturn, code.Zeros(start.results));
  }
  const Values first = loop().Intercept(code);
  const ValueId begin = first[row_.counter];
  const ValueId length = code.Select(code.Compare(Op::kLt, begin, row_.end),
                                     code.Binary(Op::kSub, row_.end, begin), code.Int(0));
  code.End(ir::Exit::kReturn, Values{length} + first + kept_inputs_);
  code.ReturnAtFaults([&] { return code.Zeros(start.results); });
  passes::CompactBlocks(start);
  return start;
}

Values RowParts::WriteOneIteration(Writer& code, size_t further_parameters) const {
  ir::Function& function = code.function();
  ir::Block& entry = function.blocks[ir::kEntryBlock];
  entry = {.parameters = entry.parameters};
  const ValueId iteration = code.AddParameter(ir::kEntryBlock, ir::kI32);
  const Values context = code.AddParameters(ir::kEntryBlock, context_types_);
  code.AddParameters(ir::kEntryBlock, std::vector(further_parameters, ir::kI32));
  // These instructions move to the new entry, since their own blocks are no longer reached.
  for (const ir::BlockId block : item_.cfg.order()) {
    if (item_.loops.Contains(loop().id(), block)) continue;
    if (block != ir::kEntryBlock) function.blocks[block].instructions.clear();
    for (const ir::Instruction& instruction : item_.function.blocks[block].instructions) {
      if (ir::IsPure(instruction.op) && follows_axis_[instruction.result()])
        function.blocks[ir::kEntryBlock].instructions.push_back(instruction);
    }
  }
  const auto given = [&](ValueId input) {
    const auto kept = std::ranges::find(kept_inputs_, input);
    return kept == kept_inputs_.end() ? input
                                      : context[loop().parameters().size() + (kept - kept_inputs_.begin())];
  };
  loop().ReplaceInputs(code, given);
  Values arguments(context.begin(), context.begin() + std::ssize(loop().parameters()));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (loop().IsInduction(i))
      arguments[i] = loop().Advance(code, i, arguments[i], given(loop().StrideOf(i)), iteration);
  }
  code.Jump(loop().header(), arguments);
  Decide(function.blocks[loop().test()].terminator, 1 - loop().ExitEdge());
  const ir::BlockId end = code.AddBlock();
  for (ir::Edge& edge : function.blocks[item_.loops[loop().id()].latches[0]].terminator.edges) {
    if (edge.target == loop().header()) edge.target = end;
  }
  code.MoveTo(end);
  return code.AddParameters(end, code.TypesOf(arguments));
}

ir::Function RowParts::Iteration() const {
  ir::Function iteration = Copy("iteration");
  iteration.is_item = true;
  Writer code(iteration);
  WriteOneIteration(code, 0);
  code.End(ir::Exit::kReturn);
  passes::CompactBlocks(iteration);
  return iteration;
}

ir::Function RowParts::Terms(const Values& terms, const std::vector<ir::MemoryId>& memories,
                             ir::MemoryId passed) const {
  ir::Function function = Copy("terms");
  Writer code(function);
  const Values next = loop().StateOf(WriteOneIteration(code, 1));
  function.results = code.TypesOf(next);
  code.End(ir::Exit::kReturn, next);
  const ValueId place = function.blocks[ir::kEntryBlock].parameters.back();
  const auto store = [&](ValueId value) {
    if (const auto term = std::ranges::find(terms, value); term != terms.end())
      code.StoreKept(memories[term - terms.begin()], place, value);
  };
  for (const ir::BlockId block : loop().blocks()) {
    code.MoveTo(block);
    std::vector<ir::Instruction> instructions = std::exchange(function.blocks[block].instructions, {});
    std::ranges::for_each(item_.function.blocks[block].parameters, store);
    for (ir::Instruction& instruction : instructions) {
      if (instruction.op == Op::kCheck) {
        const ValueId so_far = code.LoadKept(passed, code.Int(0), ir::kBool);
        code.StoreKept(passed, code.Int(0), code.Binary(Op::kAnd, so_far, instruction.operands[0]));
        continue;
      }
      if (instruction.op == Op::kLoad)
        instruction.operands[0] = code.Clamp(instruction.operands[0], instruction.As<ir::MemoryId>());
      function.blocks[block].instructions.push_back(instruction);
      std::ranges::for_each(instruction.results, store);
    }
  }
  passes::CompactBlocks(function);
  return function;
}

ir::Function RowParts::Fold(const Values& terms, const std::vector<ir::MemoryId>& memories) const {
  ir::Function fold = Copy("fold");
  Writer code(fold);
  const Values next = loop().StateOf(WriteOneIteration(code, 1));
  fold.results = code.TypesOf(next);
  code.End(ir::Exit::kReturn, next);
  code.MoveTo(ir::kEntryBlock);
  const ValueId place = fold.blocks[ir::kEntryBlock].parameters.back();
  passes::Replacements given;
  for (size_t i = 0; i < terms.size(); ++i)
    given.Set(terms[i], code.LoadKept(memories[i], place, code.TypeOf(terms[i])));
  for (const ir::BlockId block : loop().blocks())
    std::erase_if(fold.blocks[block].instructions,
                  [](const ir::Instruction& each) { return each.op == Op::kCheck; });
  given.ApplyTo(fold);
  passes::CompactBlocks(fold);
  return fold;
}

ir::Function RowParts::Finish() const {
  ir::Function finish = Copy("finish");
  finish.is_item = true;
  Writer code(finish);
  const ValueId done = code.AddParameter(ir::kEntryBlock, ir::kI32);
  const Values state = code.AddParameters(ir::kEntryBlock, code.TypesOf(loop().StateOf(loop().parameters())));
  const Values first = loop().Intercept(code);
  code.Jump(loop().header(), loop().ArgumentsAt(code, first, done, state));
  finish.blocks[loop().header()].unroll = 1;
  passes::CompactBlocks(finish);
  return finish;
}

}  // namespace kernlift::schedule
