#include "translator/schedule/base/writer.h"

#include <algorithm>
#include <utility>

#include "translator/ir/typing.h"

namespace kernlift::schedule {

using ir::Op;
using ir::ValueId;

ValueId Writer::Named(ValueId value, const std::string& name) {
  function().values[value].name = name;
  return value;
}

std::vector<ir::Type> Writer::TypesOf(const Values& values) const { return ir::TypesOf(function(), values); }

Values Writer::Zeros(const std::vector<ir::Type>& types) {
  Values zeros;
  for (const ir::Type type : types) zeros.push_back(Constant(type, 0));
  return zeros;
}

Values Writer::AddParameters(ir::BlockId block, const std::vector<ir::Type>& types) {
  Values parameters;
  for (const ir::Type type : types) parameters.push_back(AddParameter(block, type));
  return parameters;
}

ValueId Writer::Scale(ValueId value, uint32_t factor) {
  if (factor == Affine::Factor::kZero) return Int(0);
  return factor == Affine::Factor::kOne ? value : Multiply(value, Word(factor));
}

ValueId Writer::Evaluate(const Affine& form, const Values& axes, ValueId counter) {
  ValueId sum = Add(Scale(Int(1), form.base), Scale(Make(Op::kPassId, ir::kI32), form.pass));
  for (size_t axis = axes.size(); axis-- > 0;) sum = Add(sum, Scale(axes[axis], form.axes.at(axis)));
  return Add(sum, Scale(counter, form.counter));
}

ValueId Writer::Clamp(ValueId index, ir::MemoryId memory) {
  // Even an empty buffer has room for one element.
  const ValueId last = Binary(Op::kMax, Add(Word(word::Length(Index(memory))), Int(-1)), Int(0));
  return Select(Below(index, last), index, last);
}

ValueId Writer::Holds(const ir::Module& module, ir::MemoryId memory, ValueId first, ValueId count) {
  const ir::Memory& array = module.memories[memory];
  const ValueId length = array.space == ir::Space::kGlobal ? Word(word::Length(Index(memory)))
                                                           : Number(size_t{array.slots} * array.capacity);
  const ValueId last_start = Binary(Op::kSub, length, count);
  return Binary(Op::kAnd, Compare(Op::kLe, Int(0), first), Compare(Op::kLe, first, last_start));
}

ValueId Writer::AsStored(ValueId value, Primitive element) {
  return element < Primitive::kInt ? Make(Op::kNarrow, ir::kI32, {value}, element) : value;
}

void Writer::StoreKept(ir::MemoryId memory, ValueId index, ValueId value) {
  Do(Op::kStore, {index, TypeOf(value) == ir::kBool ? Make(Op::kConvert, ir::kI32, {value}) : value}, memory);
}

ValueId Writer::LoadKept(ir::MemoryId memory, ValueId index, ir::Type type) {
  const ValueId kept = Make(Op::kLoad, type == ir::kBool ? ir::kI32 : type, {index}, memory);
  return type == ir::kBool ? Compare(Op::kNe, kept, Int(0)) : kept;
}

Values Writer::Call(const ir::Module& module, ir::FunctionId callee, Values arguments) {
  return Append(Op::kCall, module.functions[callee].results, std::move(arguments),
                static_cast<int64_t>(callee));
}

Values Writer::Copy(const ir::Instruction& instruction, const std::vector<ir::Type>& types, Values operands) {
  SetLocation(instruction.location);
  return Append(instruction.op, types, std::move(operands), instruction.immediate);
}

Values Writer::If(ValueId condition, const std::function<Values()>& then,
                  const std::function<Values()>& otherwise) {
  const ir::BlockId taken = AddBlock();
  const ir::BlockId skipped = AddBlock();
  const ir::BlockId join = AddBlock();
  Branch(condition, {taken}, {skipped});
  MoveTo(taken);
  const Values results = then();
  Jump(join, results);
  MoveTo(skipped);
  Jump(join, otherwise ? otherwise() : Zeros(TypesOf(results)));
  MoveTo(join);
  return AddParameters(join, TypesOf(results));
}

void Writer::When(ValueId condition, const std::function<void()>& then) {
  If(condition, [&] {
    then();
    return Values{};
  });
}

void Writer::Prepend(ir::BlockId block, const std::function<void()>& code) {
  const ir::BlockId rest = function().blocks.Add(std::exchange(function().blocks[block], {}));
  MoveTo(block);
  code();
  Jump(rest);
}

void Writer::ReturnIf(ValueId condition, Values results) {
  const ir::BlockId leave = AddBlock();
  const ir::BlockId rest = AddBlock();
  Branch(condition, {leave}, {rest});
  MoveTo(leave);
  End(ir::Exit::kReturn, std::move(results));
  MoveTo(rest);
}

void Writer::ReturnAtFaults(const std::function<Values()>& results) {
  const auto original = function().blocks.ids();
  const ir::BlockId failed = AddBlock();
  MoveTo(failed);
  End(ir::Exit::kReturn, results());
  for (const ir::BlockId id : original) {
    const ir::Terminator end = function().blocks[id].terminator;
    MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(function().blocks[id].instructions, {})) {
      if (instruction.op != Op::kCheck) {
        function().blocks[block()].instructions.push_back(std::move(instruction));
        continue;
      }
      const ir::BlockId rest = AddBlock();
      Branch(instruction.operands[0], {rest}, {failed});
      MoveTo(rest);
    }
    function().blocks[block()].terminator = end;
  }
}

void Writer::ReturnAlways(bool result) {
  function().results = {ir::kBool};
  for (const ir::BlockId id : function().blocks.ids()) {
    if (function().blocks[id].terminator.exit != ir::Exit::kReturn) continue;
    MoveTo(id);
    End(ir::Exit::kReturn, {Bool(result)});
  }
}

Values Writer::For(const Range& range, const Values& state,
                   const std::function<Values(ValueId, const Values&)>& body) {
  const ir::BlockId header = AddBlock();
  const ir::BlockId inside = AddBlock();
  const ir::BlockId after = AddBlock();
  function().blocks[header].unroll = range.unroll;
  Values current = AddParameters(header, TypesOf(state));
  const ValueId counter = AddParameter(header, ir::kI32);
  Values arguments = state;
  arguments.push_back(Int(0));
  Jump(header, arguments);
  MoveTo(header);
  Branch(Compare(Op::kLt, counter, range.end), {inside}, {after});
  MoveTo(inside);
  arguments = body(counter, current);
  arguments.push_back(Plus(counter, range.step));
  Jump(header, arguments);
  MoveTo(after);
  return current;
}

Values Writer::ForInBatches(ValueId end, uint32_t batch, Values state,
                            const std::function<Values(ValueId, const Values&)>& body) {
  ValueId done = Int(0);
  // A small batch still fills a vector of floats.
  for (;; batch = batch > 16 ? 16 : batch > 4 ? 4 : 1) {
    const ValueId whole = Binary(Op::kAnd, end, Int(-static_cast<int32_t>(batch)));
    state = For({Binary(Op::kSub, whole, done), batch, 1}, state, [&](ValueId offset, const Values& before) {
      const ValueId first = Add(done, offset);
      if (batch == 1) return body(first, before);
      return For({Number(batch), 1, static_cast<uint16_t>(batch)}, before,
                 [&](ValueId turn, const Values& now) { return body(Add(first, turn), now); });
    });
    if (batch == 1) return state;
    done = whole;
  }
}

void Writer::Repeat(const Range& range, const std::function<void(ValueId)>& body) {
  For(range, {}, [&](ValueId counter, const Values&) {
    body(counter);
    return Values{};
  });
}

}  // namespace kernlift::schedule
