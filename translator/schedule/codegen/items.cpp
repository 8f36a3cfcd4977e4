#include "translator/schedule/codegen/items.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

ValueId UserId(Writer& code, const Mapping& mapping, const Values& axes, int dimension) {
  ValueId id = code.Int(0);
  for (size_t axis = axes.size(); axis-- > 0;) {
    if (mapping.axes[axis].dimension != dimension) continue;
    const bool is_lowest = mapping.axes[axis].is_lowest;
    id = code.Add(id, is_lowest ? axes[axis] : code.Multiply(axes[axis], code.Word(word::Stride(axis))));
  }
  return id;
}

ValueId DeviceId(Writer& code, const Mapping& mapping, size_t dimension) {
  const ValueId id = code.Make(Op::kDeviceId, ir::kI32, {}, dimension);
  if (!mapping.alternates || dimension + 1 != std::min<size_t>(mapping.axes.size(), 3)) return id;
  const ValueId parity = code.Binary(Op::kAnd, code.Make(Op::kPassId, ir::kI32), code.Int(1));
  return code.Select(code.Compare(Op::kEq, parity, code.Int(0)), id,
                     code.Binary(Op::kSub, code.Word(word::kLastId), id));
}

ValueId SievedPosition(Writer& code, const Sieve& sieve, const Values& axes) {
  const ValueId period = sieve.period == 0 ? code.Word(word::Cover(0)) : code.Int(sieve.period);
  ValueId phase = code.Evaluate(sieve.phase, axes, code.Int(0));
  const auto is_used = [](uint32_t factor) { return factor != Affine::Factor::kZero; };
  if (is_used(sieve.phase.pass) || std::ranges::any_of(sieve.phase.axes, is_used)) {
    const auto literal = static_cast<uint32_t>(sieve.period);
    phase =
        std::has_single_bit(literal) ? code.Remainder(phase, literal) : code.Binary(Op::kRem, phase, period);
  }
  return code.Add(code.Multiply(axes[0], period), phase);
}

// In place, so that the instruction's result keeps its id.
void Become(ir::Instruction& instruction, Op op, size_t immediate, Values operands = {}) {
  instruction.op = op;
  instruction.immediate = static_cast<int64_t>(immediate);
  instruction.operands = std::move(operands);
}

void Bind(ir::Instruction& instruction, const ir::Module& module, const Values& ids, ValueId zero) {
  const auto number = instruction.As<size_t>();
  switch (instruction.op) {
    case Op::kGlobalId: return Become(instruction, Op::kAdd, 0, {ids.at(number), zero});
    // A kernel that observes its groups is launched with the user's own.
    case Op::kLocalId: return Become(instruction, Op::kDeviceLocalId, number);
    case Op::kGroupId: return Become(instruction, Op::kDeviceGroupId, number);
    case Op::kGlobalSize: return Become(instruction, Op::kWord, word::GlobalSize(number));
    case Op::kLocalSize: return Become(instruction, Op::kWord, word::LocalSize(number));
    case Op::kGroupCount: return Become(instruction, Op::kWord, word::GroupCount(number));
    case Op::kBufferLength: return Become(instruction, Op::kWord, word::Length(number));
    case Op::kCapacity:
      return Become(instruction, Op::kConstant, module.memories[instruction.As<ir::MemoryId>()].capacity);
    case Op::kCheck: instruction.operands.insert(instruction.operands.end(), ids.begin(), ids.end()); return;
    default: return;
  }
}

}  // namespace

Values Digits(Writer& code, ValueId number, size_t first, const Mapping& mapping) {
  Values axes;
  for (size_t axis = first; axis + 1 < mapping.axes.size(); ++axis) {
    const ValueId extent = code.Word(word::Extent(axis));
    axes.push_back(code.Binary(Op::kRem, number, extent));
    number = code.Binary(Op::kDiv, number, extent);
  }
  if (mapping.axes.size() > first) axes.push_back(number);
  return axes;
}

Values OuterAxes(Writer& code, const Mapping& mapping) {
  return Digits(code, DeviceId(code, mapping, 2), 2, mapping);
}

Values DeviceAxes(Writer& code, const Mapping& mapping) {
  Values axes;
  for (size_t axis = 0; axis < 2 && axis < mapping.axes.size(); ++axis) {
    axes.push_back(DeviceId(code, mapping, axis));
  }
  for (const ValueId outer : OuterAxes(code, mapping)) axes.push_back(outer);
  if (mapping.sieve) axes[0] = SievedPosition(code, *mapping.sieve, axes);
  return axes;
}

ValueId IsInside(Writer& code, const Mapping& mapping, const Values& axes) {
  ValueId inside = code.Bool(true);
  if (!mapping.is_padded) return inside;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    ValueId is_below = code.Below(axes[axis], code.Word(word::Extent(axis)));
    if (axis == 0 && mapping.tests_groups) {
      const ValueId end =
          code.Multiply(code.Plus(code.Make(Op::kDeviceGroupId, ir::kI32), 1), code.Word(word::Cover(0)));
      is_below = code.Binary(Op::kOr, code.Below(end, code.Word(word::Extent(0))), is_below);
    }
    inside = code.Binary(Op::kAnd, inside, is_below);
    if (mapping.axes[axis].is_lowest) continue;
    const int dimension = mapping.axes[axis].dimension;
    const ValueId size = code.Word(word::GlobalSize(dimension));
    inside = code.Binary(Op::kAnd, inside, code.Below(UserId(code, mapping, axes, dimension), size));
  }
  return inside;
}

void BindItem(ir::FunctionId id, const Mapping& mapping, ir::Module& module) {
  ir::Function& function = module.functions[id];
  // The ids are computed in a spare block, and then put ahead of the entry's instructions.
  Writer code(function);
  const ir::BlockId spare = code.AddBlock();
  code.MoveTo(spare);
  const bool is_kernel = id == ir::kKernelFunction;
  const Values axes = is_kernel
                          ? code.AddParameters(ir::kEntryBlock, std::vector(mapping.axes.size(), ir::kI32))
                          : DeviceAxes(code, mapping);
  Values ids;
  for (int dimension = 0; dimension < 3; ++dimension) ids.push_back(UserId(code, mapping, axes, dimension));
  const ValueId zero = code.Int(0);
  Values offsets;
  for (const AxisValue& known : mapping.axis_values) offsets.push_back(code.Scale(code.Int(1), known.offset));
  std::vector<ir::Instruction> prologue = std::move(function.blocks[spare].instructions);
  function.blocks.resize(Index(spare));

  ir::ForEachInstruction(function, [&](ir::Instruction& instruction) {
    Bind(instruction, module, ids, zero);
    if (!is_kernel || instruction.results.size() != 1) return;
    for (size_t i = 0; i < offsets.size(); ++i) {
      const AxisValue& known = mapping.axis_values[i];
      if (known.value == instruction.result())
        Become(instruction, Op::kAdd, 0, {axes.at(known.axis), offsets[i]});
    }
  });
  std::vector<ir::Instruction>& entry = function.blocks[ir::kEntryBlock].instructions;
  entry.insert(entry.begin(), prologue.begin(), prologue.end());
}

}  // namespace kernlift::schedule
