#include "tests/translator/kernels/sketch.h"

#include <algorithm>
#include <stdexcept>

#include "translator/ir/bits.h"
#include "translator/ir/op_table.h"
#include "translator/ir/validator.h"
#include "translator/passes/pipeline.h"

namespace kernlift::testing {

using ir::Op;
using schedule::Values;
using schedule::operator+;  // NOLINT(misc-unused-using-decls): operators' uses are not seen.

Expr Apply(Op op, Expr left, Expr right) {
  const Expr& typed = left.sketch != nullptr ? left : right;
  Sketch& sketch = *typed.sketch;
  const ir::Type type = sketch.TypeOf(typed);
  left = {&sketch, sketch.ValueOf(left, type)};
  right = {&sketch, sketch.ValueOf(right, type)};
  if ((op == Op::kDiv || op == Op::kRem) && type.IsInteger()) sketch.Check(Apply(Op::kNe, right, 0));
  return sketch.Make(op, ir::IsComparison(op) ? ir::kBool : type, {left, right});
}

Sketch::Sketch(const std::vector<int32_t>& range) {
  facts.dimensions = static_cast<int>(range.size());
  std::copy(range.begin(), range.end(), facts.global.begin());
  module_.sites.Add({.class_name = "java/lang/RuntimeException", .constructor = "()V"});
  AtLine(1);
}

void Sketch::AtLine(int line, const std::string& class_name) {
  code_.SetLocation(module_.locations.Add({{class_name, "run", "K.java", line}}));
}

ir::MemoryId Sketch::Array(const std::string& name, Primitive element, int64_t length, ir::Space space) {
  const ir::MemoryId array =
      module_.memories.Add({.name = name, .space = space, .element = element, .location = code_.location()});
  if (space == ir::Space::kGlobal) {
    facts.buffer_lengths.push_back(length);
  } else {
    code_.Do(Op::kReserve, {Scalar(static_cast<int32_t>(length)).id}, array);
  }
  return array;
}

Expr Sketch::Scalar(int32_t value) {
  facts.scalars.push_back(static_cast<uint64_t>(int64_t{value}));
  return Leaf(Op::kScalar, static_cast<int64_t>(module_.scalars.Add({"n"})));
}

Expr Sketch::Leaf(Op op, int64_t immediate) { return Make(op, ir::kI32, {}, immediate); }

Expr Sketch::Make(Op op, ir::Type type, const Exprs& operands, int64_t immediate) {
  return {this, code_.Make(op, type, ValuesOf(operands), immediate)};
}

Expr Sketch::Select(Expr condition, Expr if_true, Expr if_false) {
  return Make(Op::kSelect, TypeOf(if_true), {condition, if_true, if_false});
}

ir::ValueId Sketch::ValueOf(Expr value, ir::Type type) {
  if (value.sketch != nullptr) return value.id;
  if (type == ir::kF32) return code_.Constant(type, ir::BitsOf(static_cast<float>(value.literal)));
  return code_.Constant(type,
                        type == ir::kF64 ? ir::BitsOf(static_cast<double>(value.literal)) : value.literal);
}

Values Sketch::ValuesOf(const Exprs& values) {
  Values ids;
  for (const Expr& value : values) ids.push_back(ValueOf(value));
  return ids;
}

Exprs Sketch::ExprsOf(const Values& values) {
  Exprs exprs;
  for (const ir::ValueId value : values) exprs.emplace_back(this, value);
  return exprs;
}

void Sketch::Check(Expr condition) { code_.Do(Op::kCheck, {condition.id}); }

ir::ValueId Sketch::Checked(ir::MemoryId array, Expr index) {
  const Op length = module_.memories[array].space == ir::Space::kGlobal ? Op::kBufferLength : Op::kCapacity;
  Check(Apply(Op::kBelow, index, Leaf(length, static_cast<int64_t>(array))));
  return ValueOf(index);
}

Expr Sketch::Load(ir::MemoryId array, Expr index) {
  return {this,
          code_.Make(Op::kLoad, ir::TypeOf(module_.memories[array].element), {Checked(array, index)}, array)};
}

void Sketch::Store(ir::MemoryId array, Expr index, Expr value) {
  code_.Do(Op::kStore, {Checked(array, index), ValueOf(value, ir::TypeOf(module_.memories[array].element))},
           array);
}

void Sketch::Update(ir::AtomicOp op, ir::MemoryId array, Expr index, Expr value) {
  code_.Atomic(op, array,
               {Checked(array, index), ValueOf(value, ir::TypeOf(module_.memories[array].element))});
}

Exprs Sketch::If(Expr condition, const std::function<Exprs()>& then,
                 const std::function<Exprs()>& otherwise) {
  return ExprsOf(code_.If(
      condition.id, [&] { return ValuesOf(then()); }, [&] { return ValuesOf(otherwise()); }));
}

void Sketch::When(Expr condition, const std::function<void()>& then) { code_.When(condition.id, then); }

Exprs Sketch::For(const Counting& counting, const Exprs& state, const Body& body) {
  const auto repeats = [&](ir::ValueId counter) {
    const Expr value{this, counter};
    return (counting.is_reversed ? Apply(counting.test, counting.end, value)
                                 : Apply(counting.test, value, counting.end))
        .id;
  };
  const Values first = ValuesOf(state);
  const ir::ValueId start = ValueOf(counting.first);
  const ir::BlockId header = code_.AddBlock();
  const ir::BlockId after = code_.AddBlock();
  const Values current = code_.AddParameters(header, code_.TypesOf(first));
  const ir::ValueId counter = code_.AddParameter(header, code_.TypeOf(start));
  if (counting.tests_last) {
    code_.Branch(repeats(start), {header, first + Values{start}}, {after, first});
    code_.MoveTo(header);
  } else {
    const ir::BlockId inside = code_.AddBlock();
    code_.Jump(header, first + Values{start});
    code_.MoveTo(header);
    code_.Branch(repeats(counter), {inside}, {after, current});
    code_.MoveTo(inside);
  }
  loop_exits_.push_back(after);
  const Values next = ValuesOf(body({this, counter}, ExprsOf(current)));
  loop_exits_.pop_back();
  const ir::ValueId stepped = (Expr{this, counter} + counting.step).id;
  if (counting.tests_last) {
    code_.Branch(repeats(stepped), {header, next + Values{stepped}}, {after, next});
  } else {
    code_.Jump(header, next + Values{stepped});
  }
  code_.MoveTo(after);
  return ExprsOf(code_.AddParameters(after, code_.TypesOf(first)));
}

void Sketch::Repeat(const Counting& counting, const std::function<void(Expr)>& body) {
  For(counting, {}, [&](Expr counter, const Exprs&) {
    body(counter);
    return Exprs{};
  });
}

void Sketch::BreakIf(Expr condition, const Exprs& state) {
  const ir::BlockId rest = code_.AddBlock();
  code_.Branch(condition.id, {loop_exits_.back(), ValuesOf(state)}, {rest});
  code_.MoveTo(rest);
}

void Sketch::ReturnIf(Expr condition) {
  const ir::BlockId end = code_.AddBlock();
  const ir::BlockId rest = code_.AddBlock();
  code_.Branch(condition.id, {end}, {rest});
  code_.MoveTo(end);
  code_.End(ir::Exit::kReturn);
  code_.MoveTo(rest);
}

ir::Module Sketch::Finish(bool as_written) {
  code_.End(ir::Exit::kReturn);
  ir::Module module = module_;
  module.functions.Add(kernel_);
  if (const std::vector<std::string> errors = ir::Validate(module); !errors.empty()) {
    throw std::logic_error(errors.front());
  }
  if (!as_written) KL_INVARIANT(passes::Optimise(module));
  return module;
}

}  // namespace kernlift::testing
