#include "translator/schedule/vectors.h"

#include <algorithm>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/schedule/items.h"
#include "translator/schedule/widen.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;
using ir::Op;

// Every way through a larger kernel would run, and its build would take long.
constexpr size_t kMaxValues = 3000;

// Rough cycles for each work item, alone and as a lane.
struct Cycles {
  double scalar = 0;
  double lane = 0;
};

Cycles CyclesOf(const ir::Function& function, const ir::Instruction& instruction, bool is_gathered) {
  if (instruction.operands.empty() || instruction.op == Op::kCheck) return {};
  if (analysis::IsAccess(instruction.op)) return {1, is_gathered ? 2.5 : 0.125};
  if (instruction.op == Op::kMath) return {16, 3};
  if (instruction.op != Op::kDiv && instruction.op != Op::kRem) return {0.5, 0.06};
  return function.values[instruction.result()].type.IsFloat() ? Cycles{4, 0.6} : Cycles{6, 7};
}

// `step` is how the first axis moves the grid's axes. An index that rests on loaded values may go anywhere.
bool IsGathered(const ir::Instruction& access, VariableId step, const analysis::Ranges& ranges) {
  const std::optional<analysis::Linear>& index = ranges.forms[access.operands[0]];
  if (!index) return false;
  const analysis::Wide stride = index->CoefficientOf(step);
  const auto is_regular = [&](const analysis::Term& term) {
    return ranges.grid.IsAxis(term.variable) ||
           std::any_of(ranges.counters.begin(), ranges.counters.end(),
                       [&](const analysis::Counter& counter) { return counter.variable == term.variable; });
  };
  return stride != 1 && (stride != 0 || !std::all_of(index->terms.begin(), index->terms.end(), is_regular));
}

bool Pays(VariableId step, const analysis::Survey& survey, const analysis::Ranges& ranges) {
  constexpr double kWorthwhile = 0.75;
  const analysis::Structure& kernel = survey.kernel();
  Cycles total;
  for (const ir::BlockId block : kernel.cfg.order()) {
    const double frequency = Frequency(block, survey, ranges);
    for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
      const bool is_gathered = analysis::IsAccess(instruction.op) && IsGathered(instruction, step, ranges);
      const Cycles cycles = CyclesOf(kernel.function, instruction, is_gathered);
      total.scalar += frequency * cycles.scalar;
      total.lane += frequency * cycles.lane;
    }
  }
  return total.lane < kWorthwhile * total.scalar;
}

}  // namespace

std::variant<Layout, std::string> FindVectorLayout(const analysis::Survey& survey,
                                                   const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                   uint32_t lanes, bool may_permute) {
  for (const ir::MemoryId id : survey.module.memories.ids()) {
    if (survey.is_used[id] && survey.module.memories[id].space != ir::Space::kGlobal) {
      return Format("each work item has its own array {}", survey.module.memories[id].name);
    }
  }
  if (survey.kernel().function.values.size() > kMaxValues) return "the kernel is too large";
  const std::vector<VariableId> order = may_permute ? ByLocality(survey, ranges) : InUserOrder(ranges.grid);
  bool is_long_enough = false;
  for (const VariableId axis : order) {
    if (!may_permute && axis != order.front()) break;
    const analysis::Axis& along = ranges.grid.axes()[Index(axis)];
    // A short lowest digit, as in `id % 3`, can run on into the next one.
    const bool is_whole = along.extent < lanes && along.dimension == 0 && along.stride == 1;
    if ((is_whole ? facts.global[0] : along.extent) < lanes) continue;
    is_long_enough = true;
    if (!Pays(axis, survey, ranges)) continue;
    return is_whole ? Layout::OfDimensions(facts) : Layout::OfAxes({axis}, ranges.grid);
  }
  return is_long_enough ? "neighbouring work items' accesses are too scattered" : "the range is too narrow";
}

bool IsStreaming(const analysis::Survey& survey) {
  constexpr size_t kMaxAccesses = 6;
  constexpr size_t kMaxOperations = 48;
  size_t accesses = 0;
  size_t operations = 0;
  bool is_plain = survey.kernel().loops.all().empty();
  ir::ForEachInstruction(survey.kernel().function, [&](const ir::Instruction& instruction) {
    operations += instruction.operands.empty() || instruction.op == Op::kCheck ? 0 : 1;
    if (!analysis::IsAccess(instruction.op)) return;
    ++accesses;
    is_plain = is_plain && survey.module.memories[instruction.As<ir::MemoryId>()].space == ir::Space::kGlobal;
  });
  return is_plain && accesses <= kMaxAccesses && operations <= kMaxOperations;
}

void RunInLanes(ir::Module& module, const Mapping& mapping, uint32_t lanes, uint32_t stride) {
  ir::Function item = std::move(module.functions[ir::kKernelFunction]);
  ir::Function kernel{.name = std::exchange(item.name, "items")};
  std::vector<Spread> spreads(mapping.axes.size(), Spread::kUniform);
  spreads.at(0) = stride == 1 ? Spread::kConsecutive : Spread::kVarying;
  const ir::FunctionId wide = module.functions.Add(Widen(item, spreads, lanes));
  item.name = "item";
  const ir::FunctionId single = module.functions.Add(std::move(item));

  Writer code(kernel);
  Values axes = DeviceAxes(code, mapping);
  const ir::ValueId member = code.Binary(Op::kAnd, axes[0], code.Number(stride - 1));
  const ir::ValueId first = code.Add(code.Times(code.Binary(Op::kSub, axes[0], member), lanes), member);
  const auto at = [&](ir::ValueId lane) {
    axes[0] = code.Add(first, code.Times(lane, stride));
    return axes;
  };
  const auto all = [&] {
    if (stride == 1) return at(code.Int(0));
    Values positions;
    for (uint32_t lane = 0; lane < lanes; ++lane) positions.push_back(at(code.Number(lane))[0]);
    axes[0] = code.Make(Op::kPack, {ir::Kind::kI32, static_cast<uint8_t>(lanes)}, positions);
    return axes;
  };
  code.If(
      IsInside(code, mapping, at(code.Number(lanes - 1))), [&] { return code.Call(module, wide, all()); },
      [&] {
        code.Repeat({code.Number(lanes), 1, 1}, [&](ir::ValueId lane) {
          code.When(IsInside(code, mapping, at(lane)), [&] { code.Call(module, single, axes); });
        });
        return Values{};
      });
  code.End(ir::Exit::kReturn);
  module.functions[ir::kKernelFunction] = std::move(kernel);
}

}  // namespace kernlift::schedule
