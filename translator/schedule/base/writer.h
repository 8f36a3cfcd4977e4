#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/schedule/base/words.h"

namespace kernlift::schedule {

using Values = std::vector<ir::ValueId>;

inline Values operator+(Values left, const Values& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// A builder with the index arithmetic and structured control flow that schedules are written in.
class Writer : public ir::Builder {
 public:
  using ir::Builder::Builder;

  ir::ValueId Word(size_t index) { return Make(ir::Op::kWord, ir::kI32, {}, index); }
  ir::ValueId Number(size_t value) { return Int(static_cast<int32_t>(value)); }
  ir::ValueId Add(ir::ValueId left, ir::ValueId right) { return Binary(ir::Op::kAdd, left, right); }
  ir::ValueId Multiply(ir::ValueId left, ir::ValueId right) { return Binary(ir::Op::kMul, left, right); }
  ir::ValueId Plus(ir::ValueId value, size_t offset) {
    return offset == 0 ? value : Add(value, Number(offset));
  }
  ir::ValueId Times(ir::ValueId value, size_t factor) {
    return factor == 1 ? value : Multiply(value, Number(factor));
  }
  /// Of an unsigned division by a power of two.
  ir::ValueId Quotient(ir::ValueId value, uint32_t power) {
    return Binary(ir::Op::kUshr, value, Int(std::countr_zero(power)));
  }
  ir::ValueId Remainder(ir::ValueId value, uint32_t power) {
    return Binary(ir::Op::kAnd, value, Number(power - 1));
  }
  ir::ValueId Below(ir::ValueId value, ir::ValueId limit) { return Compare(ir::Op::kBelow, value, limit); }
  ir::ValueId Named(ir::ValueId value, const std::string& name);
  std::vector<ir::Type> TypesOf(const Values& values) const;
  Values Zeros(const std::vector<ir::Type>& types);
  Values AddParameters(ir::BlockId block, const std::vector<ir::Type>& types);

  /// `value` times one of an `Affine`'s factors.
  ir::ValueId Scale(ir::ValueId value, uint32_t factor);
  /// The form at a position and counter, in the current pass.
  ir::ValueId Evaluate(const Affine& form, const Values& axes, ir::ValueId counter);
  /// The index if it is inside the global memory, else some index that may be read.
  ir::ValueId Clamp(ir::ValueId index, ir::MemoryId memory);
  /// Whether `count` elements from `first` on are inside the memory.
  ir::ValueId Holds(const ir::Module& module, ir::MemoryId memory, ir::ValueId first, ir::ValueId count);
  /// What a load gives after `value` was stored.
  ir::ValueId AsStored(ir::ValueId value, Primitive element);
  /// A store and a load that also take bools, for a memory of `ir::PrimitiveFor` the value's type.
  void StoreKept(ir::MemoryId memory, ir::ValueId index, ir::ValueId value);
  ir::ValueId LoadKept(ir::MemoryId memory, ir::ValueId index, ir::Type type);

  Values Call(const ir::Module& module, ir::FunctionId callee, Values arguments);
  /// An instruction of another function, on other operands.
  Values Copy(const ir::Instruction& instruction, const std::vector<ir::Type>& types, Values operands);

  /// Gives what the branch that ran gives. Without `otherwise`, that branch gives zeros.
  Values If(ir::ValueId condition, const std::function<Values()>& then,
            const std::function<Values()>& otherwise = {});
  void When(ir::ValueId condition, const std::function<void()>& then);

  /// Has `code` run on entering the block, which has no parameters, and before what it holds.
  void Prepend(ir::BlockId block, const std::function<void()>& code);

  void ReturnIf(ir::ValueId condition, Values results);
  /// Ends the function with these results wherever a check fails, instead of faulting. The results are
  /// written by `results`, in a block of their own.
  void ReturnAtFaults(const std::function<Values()>& results);
  /// Gives each return of the function, which has no results yet, this result.
  void ReturnAlways(bool result);

  struct Range {
    ir::ValueId end{};
    uint32_t step = 1;
    uint16_t unroll = ir::Unroll::kUnspecified;
  };
  /// Runs `body` for each counter from 0 up to `range.end`, passing `state` from one iteration to the next.
  Values For(const Range& range, const Values& state,
             const std::function<Values(ir::ValueId counter, const Values& state)>& body);
  /// The same for a chain of cheap steps, each of which waits for the one before. A GPU's branch takes as
  /// long as many of them, so they run in unrolled batches: of `batch`, a power of two, and then of fewer.
  Values ForInBatches(ir::ValueId end, uint32_t batch, Values state,
                      const std::function<Values(ir::ValueId counter, const Values& state)>& body);
  void Repeat(const Range& range, const std::function<void(ir::ValueId counter)>& body);
};

}  // namespace kernlift::schedule
