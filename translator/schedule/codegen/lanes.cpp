#include "translator/schedule/codegen/lanes.h"

#include <algorithm>

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

Spread SpreadOf(Op op, const std::vector<Lanes>& operands) {
  if (std::all_of(operands.begin(), operands.end(),
                  [](const Lanes& operand) { return operand.spread == Spread::kUniform; })) {
    return Spread::kUniform;
  }
  if (op != Op::kAdd && op != Op::kSub) return Spread::kVarying;
  const auto is = [&](Spread left, Spread right) {
    return operands[0].spread == left && operands[1].spread == right;
  };
  const bool is_consecutive = is(Spread::kConsecutive, Spread::kUniform) ||
                              (op == Op::kAdd && is(Spread::kUniform, Spread::kConsecutive));
  return is_consecutive ? Spread::kConsecutive : Spread::kVarying;
}

bool MayStayScalar(Op op, size_t operand) {
  return op == Op::kSelect ? operand == 0
                           : (op == Op::kShl || op == Op::kShr || op == Op::kUshr) && operand == 1;
}

// PoCL 5 gets `fmod` of vectors of doubles wrong, even for 14 % 3. A CPU counts the bits of a long in one
// step.
bool GoesLaneByLane(const ir::Instruction& instruction, ir::Type type) {
  if (instruction.op == Op::kRem) return type.IsFloat();
  return instruction.op == Op::kMath && instruction.As<ir::MathFunction>() == ir::MathFunction::kBitCount &&
         type == ir::kI64;
}

}  // namespace

ValueId LaneWriter::Vector(const Lanes& lanes) {
  if (lanes.spread == Spread::kVarying) return lanes.value;
  if (lanes.spread == Spread::kConsecutive) return Ramp(lanes.value, 1);
  return Make(Op::kSplat, VectorOf(TypeOf(lanes.value)), {lanes.value});
}

ValueId LaneWriter::Ramp(ValueId first, uint32_t stride) {
  Values numbers;
  for (size_t lane = 0; lane < lanes_; ++lane) numbers.push_back(Number(lane * stride));
  const ValueId splat = Vector({first});
  return Add(splat, Make(Op::kPack, TypeOf(splat), numbers));
}

ValueId LaneWriter::Lane(ValueId vector, size_t lane) {
  return Make(Op::kExtract, {TypeOf(vector).kind}, {vector}, lane);
}

Lanes LaneWriter::Compute(const ir::Instruction& instruction, ir::Type type,
                          const std::vector<Lanes>& operands) {
  const Spread spread = SpreadOf(instruction.op, operands);
  Values values;
  for (size_t i = 0; i < operands.size(); ++i) {
    const bool is_scalar = spread != Spread::kVarying ||
                           (operands[i].spread == Spread::kUniform && MayStayScalar(instruction.op, i));
    values.push_back(is_scalar ? operands[i].value : Vector(operands[i]));
  }
  if (spread == Spread::kVarying && GoesLaneByLane(instruction, type)) {
    Values results;
    for (size_t lane = 0; lane < lanes_; ++lane) {
      Values scalars;
      for (const ValueId vector : values) scalars.push_back(Lane(vector, lane));
      results.push_back(Copy(instruction, {type}, scalars)[0]);
    }
    return {Make(Op::kPack, VectorOf(type), results), spread};
  }
  return {Copy(instruction, {spread == Spread::kVarying ? VectorOf(type) : type}, values)[0], spread};
}

Lanes LaneWriter::Load(ir::MemoryId memory, ir::Type type, const Lanes& index, ValueId mask) {
  if (index.spread == Spread::kUniform) return {Make(Op::kLoad, type, {index.value}, memory)};
  const auto whole = [&] { return Values{Make(Op::kLoad, VectorOf(type), {index.value}, memory)}; };
  const auto gathered = [&] {
    ValueId indices = Vector(index);
    if (mask != kAlways) indices = Select(mask, indices, Constant(TypeOf(indices), 0));
    Values elements;
    for (size_t lane = 0; lane < lanes_; ++lane) {
      elements.push_back(Make(Op::kLoad, type, {Lane(indices, lane)}, memory));
    }
    return Values{Make(Op::kPack, VectorOf(type), elements)};
  };
  if (index.spread == Spread::kVarying) return {gathered()[0], Spread::kVarying};
  if (mask == kAlways) return {whole()[0], Spread::kVarying};
  // What idle lanes read is never used, so it only has to exist.
  return {If(Holds(module_, memory, index.value, Number(lanes_)), whole, gathered)[0], Spread::kVarying};
}

void LaneWriter::Store(ir::MemoryId memory, const Lanes& index, const Lanes& value, ValueId mask) {
  const ValueId values = Vector(value);
  const auto whole = [&] {
    Do(Op::kStore, {index.value, values}, memory);
    return Values{};
  };
  const auto scattered = [&] {
    const ValueId indices = Vector(index);
    for (size_t lane = 0; lane < lanes_; ++lane) {
      const auto store = [&] { Do(Op::kStore, {Lane(indices, lane), Lane(values, lane)}, memory); };
      mask == kAlways ? store() : When(Lane(mask, lane), store);
    }
    return Values{};
  };
  if (index.spread != Spread::kConsecutive) {
    scattered();
  } else if (mask == kAlways) {
    whole();
  } else if (std::ranges::count(blended_, memory) > 0) {
    const ValueId found = Make(Op::kLoad, TypeOf(values), {index.value}, memory);
    Do(Op::kStore, {index.value, Select(mask, values, found)}, memory);
  } else {
    If(Make(Op::kAny, ir::kBool, {Not(mask)}), scattered, whole);
  }
}

}  // namespace kernlift::schedule
