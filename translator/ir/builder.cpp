#include "translator/ir/builder.h"

#include <utility>

namespace kernlift::ir {

Builder::Builder(Function& function) : function_(function) {
  if (function.blocks.empty()) AddBlock();
}

ValueId Builder::AddParameter(BlockId block, Type type) {
  const ValueId value = function_.values.Add({type});
  function_.blocks[block].parameters.push_back(value);
  return value;
}

std::vector<ValueId> Builder::Append(Op op, const std::vector<Type>& types, Operands operands,
                                     int64_t immediate) {
  std::vector<ValueId> results;
  results.reserve(types.size());
  for (const Type type : types) results.push_back(function_.values.Add({type}));
  Push({op, std::move(operands), results, immediate});
  return results;
}

ValueId Builder::Atomic(AtomicOp atomic, MemoryId memory, std::vector<ValueId> operands) {
  const Type type = TypeOf(operands.back());
  const ValueId result = Make(Op::kAtomic, type, std::move(operands), memory);
  function_.blocks[block_].instructions.back().atomic = atomic;
  return result;
}

void Builder::Jump(BlockId target, std::vector<ValueId> arguments) {
  Terminate({.exit = Exit::kJump, .edges = {{target, std::move(arguments)}}});
}

void Builder::Branch(ValueId condition, Edge if_true, Edge if_false) {
  Terminate(
      {.exit = Exit::kBranch, .operands = {condition}, .edges = {std::move(if_true), std::move(if_false)}});
}

void Builder::End(Exit exit, std::vector<ValueId> operands) {
  Terminate({.exit = exit, .operands = std::move(operands)});
}

void Builder::Push(Instruction instruction) {
  instruction.location = location_;
  function_.blocks[block_].instructions.push_back(std::move(instruction));
}

void Builder::Terminate(Terminator terminator) {
  terminator.location = location_;
  function_.blocks[block_].terminator = std::move(terminator);
}

}  // namespace kernlift::ir
