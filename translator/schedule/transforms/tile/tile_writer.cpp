#include "translator/schedule/transforms/tile/tile_writer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/analysis/survey.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/schedule/codegen/items.h"

namespace kernlift::schedule {

using ir::ValueId;

namespace {

// Whether a function without effects ends, and reads nothing, whatever its arguments.
bool IsSafeAnywhere(const ir::Function& function) {
  const analysis::Structure structure(function);
  bool loads = false;
  ir::ForEachInstruction(
      function, [&](const ir::Instruction& instruction) { loads |= instruction.op == ir::Op::kLoad; });
  return !loads && structure.loops.all().empty();
}

}  // namespace

TileWriter::TileWriter(ir::Module& module, const Mapping& mapping, const TiledLoop& tiled, Outline outline)
    : module_(module),
      mapping_(mapping),
      tile_(tiled.tile),
      item_types_(outline.start.results.begin(), outline.start.results.end() - 1),
      state_size_(outline.step.results.size()),
      kernel_{.name = module.functions[ir::kKernelFunction].name},
      code_(kernel_),
      tiled_(tiled),
      starts_anywhere_(IsSafeAnywhere(outline.start)),
      start_(module.functions.Add(std::move(outline.start))),
      step_(module.functions.Add(std::move(outline.step))),
      finish_(module.functions.Add(std::move(outline.finish))),
      outer_(OuterAxes(code_, mapping_)) {
  if (!tiled.conditions.empty()) {
    failed_ = AddMemory("failed", ir::Space::kPrivate, ir::kI32, 2);
    for (const int32_t axis : {0, 1}) code_.Do(ir::Op::kStore, {code_.Int(axis), code_.Int(-1)}, *failed_);
  }
  if (tiled.is_guarded) {
    reached_ = AddMemory("reached", ir::Space::kPrivate, ir::kI32, 1);
    code_.Do(ir::Op::kStore, {code_.Int(0), code_.Int(0)}, *reached_);
  }
  const analysis::Structure item(module.functions[ir::kKernelFunction]);
  for (const Operand& operand : tiled.operands) {
    const ir::Instruction& load = *item.definitions[operand.load].instruction;
    sources_.push_back({.operand = operand,
                        .memory = load.As<ir::MemoryId>(),
                        .type = item.function.values[operand.load].type,
                        .location = load.location,
                        .axis = operand.VariesAlong(0) ? 0U : 1U,
                        .is_uniform = !operand.VariesAlong(0) && !operand.VariesAlong(1)});
  }
}

ValueId TileWriter::AnyInGroup(ValueId flag) {
  using ir::Op;
  const ir::MemoryId any = AddMemory("any", ir::Space::kLocal, ir::kI32, 1);
  const ValueId zero = code_.Int(0);
  const ValueId place = code_.Binary(Op::kOr, code_.Make(Op::kDeviceLocalId, ir::kI32, {}, 0),
                                     code_.Make(Op::kDeviceLocalId, ir::kI32, {}, 1));
  code_.When(code_.Compare(Op::kEq, place, zero), [&] { code_.Do(Op::kStore, {zero, zero}, any); });
  code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  code_.When(code_.Compare(Op::kNe, flag, zero), [&] { code_.Atomic(ir::AtomicOp::kOr, any, {zero, flag}); });
  code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  return code_.Make(Op::kLoad, ir::kI32, {zero}, any);
}

std::array<ValueId, 2> TileWriter::IterationsOfBlock(const std::array<ValueId, 2>& origin,
                                                     const std::array<ValueId, 2>& cover) {
  const auto [first, count] = IterationsAtCorners(origin, cover);
  if (!reached_) return {first, count};
  const ValueId reached = code_.Make(ir::Op::kLoad, ir::kI32, {code_.Int(0)}, *reached_);
  return {first, code_.Multiply(count, tile_.is_shared ? AnyInGroup(reached) : reached)};
}

std::array<ValueId, 2> TileWriter::IterationsAtCorners(const std::array<ValueId, 2>& origin,
                                                       const std::array<ValueId, 2>& cover) {
  using ir::Op;
  if (!tiled_.iterations) return IterationsOf(code_, tiled_, {});
  std::array<ValueId, 2> last{};
  for (size_t axis = 0; axis < 2; ++axis) {
    const ValueId rest = code_.Binary(Op::kSub, code_.Word(word::Extent(axis)), origin.at(axis));
    last.at(axis) =
        code_.Add(code_.Add(origin.at(axis), code_.Binary(Op::kMin, cover.at(axis), rest)), code_.Int(-1));
  }
  // Both ends are linear in the position, so they are extreme at corners.
  auto [first, end] = IterationsOf(code_, tiled_, AxesAt(origin[0], origin[1]));
  for (const Values& corner :
       {AxesAt(last[0], origin[1]), AxesAt(origin[0], last[1]), AxesAt(last[0], last[1])}) {
    const auto [from, to] = IterationsOf(code_, tiled_, corner);
    first = code_.Binary(Op::kMin, first, from);
    end = code_.Binary(Op::kMax, end, to);
  }
  return {first, code_.Binary(Op::kMax, code_.Binary(Op::kSub, end, first), code_.Int(0))};
}

Values TileWriter::Start(ValueId x, ValueId y) {
  const Values axes = AxesAt(x, y);
  const auto call = [&] { return code_.Call(module_, start_, axes); };
  Values item = starts_anywhere_ ? call() : code_.If(IsInside(code_, mapping_, axes), call);
  if (reached_)
    code_.When(item.back(), [&] { code_.Do(ir::Op::kStore, {code_.Int(0), code_.Int(1)}, *reached_); });
  item.pop_back();
  return item;
}

void TileWriter::FinishStarting() {
  std::set<ir::MemoryId> read;
  ir::ForEachInstruction(module_.functions[start_], [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::kLoad) read.insert(instruction.As<ir::MemoryId>());
  });
  bool overwrites = false;
  ir::ForEachInstruction(module_.functions[finish_], [&](const ir::Instruction& instruction) {
    overwrites |= instruction.op == ir::Op::kStore && read.contains(instruction.As<ir::MemoryId>());
  });
  if (tile_.teams > 1 && overwrites) code_.Do(ir::Op::kBarrier, {}, ir::kGlobalFence);
}

void TileWriter::Step(ValueId x, ValueId y, ValueId counter, const Values& operands, Values& item) {
  const Values state = code_.Call(module_, step_, AxesAt(x, y) + Values{counter} + item + operands);
  std::copy(state.begin(), state.end(), item.begin());
}

void TileWriter::Finish(ValueId x, ValueId y, Values item) {
  const Values axes = AxesAt(x, y);
  item.resize(state_size_);
  code_.When(IsInside(code_, mapping_, axes), [&] {
    const ValueId has_failed = code_.Call(module_, finish_, axes + item)[0];
    if (!failed_) return;
    code_.When(has_failed, [&] {
      for (const int32_t axis : {0, 1}) code_.Do(ir::Op::kStore, {code_.Int(axis), axes[axis]}, *failed_);
    });
  });
}

ValueId TileWriter::IndexOf(const Source& source, ValueId position, ValueId counter) {
  // The operand does not vary along the other axis.
  return code_.Evaluate(source.operand.index, AxesAt(position, position), counter);
}

ValueId TileWriter::LoadClamped(const Source& source, ValueId index) {
  const ValueId clamped = code_.Clamp(index, source.memory);
  code_.SetLocation(source.location);
  const ValueId value = code_.Make(ir::Op::kLoad, source.type, {clamped}, source.memory);
  code_.SetLocation(kNo<ir::LocationId>);
  return value;
}

ir::MemoryId TileWriter::AddMemory(const std::string& name, ir::Space space, ir::Type type,
                                   uint32_t capacity) {
  return module_.memories.Add(
      {.name = name, .space = space, .element = ir::PrimitiveFor(type), .capacity = capacity});
}

void TileWriter::Install() {
  if (failed_) {
    ir::Function item = module_.functions[ir::kKernelFunction];
    item.name = "item";
    item.is_item = true;
    const ir::FunctionId as_written = module_.functions.Add(std::move(item));
    const ValueId x = code_.Make(ir::Op::kLoad, ir::kI32, {code_.Int(0)}, *failed_);
    const ValueId y = code_.Make(ir::Op::kLoad, ir::kI32, {code_.Int(1)}, *failed_);
    code_.When(code_.Compare(ir::Op::kLe, code_.Int(0), x),
               [&] { code_.Call(module_, as_written, AxesAt(x, y)); });
  }
  code_.End(ir::Exit::kReturn);
  module_.functions[ir::kKernelFunction] = std::move(kernel_);
  module_.group_size = {tile_.group[0], tile_.group[1] * tile_.teams, 1};
}

}  // namespace kernlift::schedule
