#pragma once

#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// Appends to one block of a function at a time. It checks nothing: the validator does.
class Builder {
 public:
  /// Starts in the entry block, making one if there is none.
  explicit Builder(Function& function);

  Function& function() const { return function_; }
  BlockId block() const { return block_; }
  void MoveTo(BlockId block) { block_ = block; }
  LocationId location() const { return location_; }
  void SetLocation(LocationId location) { location_ = location; }
  Type TypeOf(ValueId value) const { return function_.values[value].type; }

  BlockId AddBlock() { return function_.blocks.Add({}); }
  ValueId AddParameter(BlockId block, Type type);

  /// Any instruction, with a new result for each of `types`.
  std::vector<ValueId> Append(Op op, const std::vector<Type>& types, Operands operands,
                              int64_t immediate = 0);
  /// An instruction with one result.
  template <typename Immediate = int64_t>
  ValueId Make(Op op, Type type, Operands operands = {}, Immediate immediate = {}) {
    const ValueId result = function_.values.Add({type});
    Push({op, std::move(operands), {result}, static_cast<int64_t>(immediate)});
    return result;
  }
  /// An instruction with no result.
  template <typename Immediate = int64_t>
  void Do(Op op, Operands operands, Immediate immediate = {}) {
    Push({op, std::move(operands), {}, static_cast<int64_t>(immediate)});
  }

  ValueId Constant(Type type, int64_t bits) { return Make(Op::kConstant, type, {}, bits); }
  ValueId Int(int32_t value) { return Constant(kI32, value); }
  ValueId Bool(bool value) { return Constant(kBool, value ? 1 : 0); }
  ValueId Binary(Op op, ValueId left, ValueId right) { return Make(op, TypeOf(left), {left, right}); }
  ValueId Compare(Op op, ValueId left, ValueId right) {
    return Make(op, {Kind::kBool, TypeOf(left).lanes}, {left, right});
  }
  ValueId Not(ValueId condition) { return Make(Op::kNot, TypeOf(condition), {condition}); }
  ValueId Select(ValueId condition, ValueId if_true, ValueId if_false) {
    return Make(Op::kSelect, TypeOf(if_true), {condition, if_true, if_false});
  }
  ValueId Atomic(AtomicOp atomic, MemoryId memory, std::vector<ValueId> operands);

  void Jump(BlockId target, std::vector<ValueId> arguments = {});
  void Branch(ValueId condition, Edge if_true, Edge if_false);
  /// Ends the block with an exit that has no edges.
  void End(Exit exit, std::vector<ValueId> operands = {});

 private:
  void Push(Instruction instruction);
  void Terminate(Terminator terminator);

  Function& function_;
  BlockId block_ = kEntryBlock;
  LocationId location_ = kNo<LocationId>;
};

}  // namespace kernlift::ir
