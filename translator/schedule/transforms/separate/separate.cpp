// Separating arrays. The arrays of one type that a work item makes share a private memory, in which each has
// a slot. Where every access names its slot by a constant, each slot becomes a memory of its own. The other
// rewrites can then see that a loop reads one array and stores to another.

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

// For the ints that are a multiple of a memory's capacity plus something else, that multiple.
using Multiples = std::map<ir::ValueId, int64_t>;

// Nothing if the instruction's result is not of that kind. Needs: one of its operands is.
std::optional<int64_t> MultipleOf(const ir::Instruction& instruction, const analysis::Structure& kernel,
                                  const Multiples& known) {
  const auto multiple = [&](size_t side) {
    const auto found = known.find(instruction.operands[side]);
    return found == known.end() ? 0 : found->second;
  };
  if (instruction.op == Op::kAdd) return multiple(0) + multiple(1);
  for (size_t side = 0; instruction.op == Op::kMul && side < 2; ++side) {
    const ir::Instruction* factor = kernel.definitions[instruction.operands[side]].instruction;
    if (factor != nullptr && factor->op == Op::kConstant)
      return multiple(1 - side) * static_cast<int32_t>(factor->immediate);
  }
  return std::nullopt;
}

// Nothing unless the capacity serves only to find the slots that accesses of the memory name.
std::optional<Multiples> FindSlots(const analysis::Survey& survey, ir::MemoryId id) {
  const analysis::Structure& kernel = survey.kernel();
  const ir::Memory& memory = survey.module.memories[id];
  if (memory.space != ir::Space::kPrivate || memory.slots < 2 || !memory.holders.empty()) return std::nullopt;
  Multiples multiples;
  bool escapes = false;
  const auto is_multiple = [&](ir::ValueId value) { return multiples.contains(value); };
  for (const ir::BlockId block : kernel.cfg.order()) {
    for (const ir::Instruction& each : kernel.function.blocks[block].instructions) {
      if (each.op == Op::kCapacity && each.As<ir::MemoryId>() == id) multiples[each.result()] = 1;
      const bool is_access = ir::IsAccess(each.op) && each.As<ir::MemoryId>() == id;
      if (std::none_of(each.operands.begin() + (is_access ? 1 : 0), each.operands.end(), is_multiple))
        continue;
      const std::optional<int64_t> slot = MultipleOf(each, kernel, multiples);
      if (!slot || *slot < 0 || *slot >= memory.slots) return std::nullopt;
      multiples[each.result()] = *slot;
    }
    ir::ForEachExitUse(kernel.function.blocks[block].terminator,
                       [&](ir::ValueId value) { escapes |= is_multiple(value); });
  }
  return escapes || multiples.empty() ? std::nullopt : std::optional(std::move(multiples));
}

void SeparateSlots(ir::Module& module, ir::MemoryId id, const Multiples& slots) {
  const uint32_t count = std::exchange(module.memories[id].slots, 1);
  std::vector<ir::MemoryId> memories{id};
  while (memories.size() < count) memories.push_back(module.memories.Add(ir::Memory(module.memories[id])));
  for (ir::Block& block : module.functions[ir::kKernelFunction].blocks) {
    for (ir::Instruction& each : std::exchange(block.instructions, {})) {
      const bool is_own =
          ir::ImmediateOf(each.op, module.form) == ir::Immediate::kMemory && each.As<ir::MemoryId>() == id;
      if (is_own && each.op == Op::kCapacity) {
        each = {Op::kConstant, {}, each.results};
      } else if (is_own && each.op == Op::kReserve) {
        for (const ir::MemoryId other : memories | std::views::drop(1))
          block.instructions.emplace_back(each).immediate = Index(other);
      } else if (is_own && slots.contains(each.operands[0])) {
        each.immediate = Index(memories.at(static_cast<size_t>(slots.at(each.operands[0]))));
      }
      block.instructions.push_back(std::move(each));
    }
  }
}

struct SeparateStep {
  static constexpr std::string_view kName = "separate";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("memories", memories); }
  void Apply(Rewrite& rewrite) const { rewrite.module = Separate(analysis::Survey(rewrite.module)); }

  ir::Module Separate(const analysis::Survey& survey) const {
    ir::Module module = survey.module;
    for (const ir::MemoryId id : memories) {
      const std::optional<Multiples> slots = FindSlots(survey, id);
      if (!slots) KL_UNREACHABLE();
      SeparateSlots(module, id, *slots);
    }
    passes::Simplify(module);
    return module;
  }

  std::vector<ir::MemoryId> memories;
};

std::string OfferSeparation(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const auto& memories = launch->survey.module.memories;
  SeparateStep step;
  for (const ir::MemoryId id : memories.ids()) {
    const auto is_held_by_it = [&](const ir::Memory& other) {
      return std::ranges::count(other.holders, id) > 0;
    };
    if (FindSlots(launch->survey, id) && std::ranges::none_of(memories, is_held_by_it))
      step.memories.push_back(id);
  }
  if (step.memories.empty() || !launch->obstacle.empty()) return "";
  return OfferOnlyRewrite(search, step, step.Separate(launch->survey), RequestWith(*launch, {}),
                          "with separate arrays", "each of the item's own arrays has a memory of its own");
}

}  // namespace

extern const Transformation kSeparate{.title = "separate arrays",
                                      .step = kSyntaxOf<SeparateStep>,
                                      .offer = OfferSeparation,
                                      .rewrites_nest = true};

}  // namespace kernlift::schedule
