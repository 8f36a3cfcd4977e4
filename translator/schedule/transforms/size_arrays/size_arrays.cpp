// Gives the kernel's local and private arrays the lengths that the launch has room for.

#include <algorithm>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

struct SizeArraysStep {
  static constexpr std::string_view kName = "size-arrays";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("capacities", capacities); }

  void Apply(Rewrite& rewrite) const {
    ir::Module& module = rewrite.module;
    for (ir::Function& function : module.functions) {
      for (ir::Block& block : function.blocks)
        std::erase_if(block.instructions,
                      [](const ir::Instruction& each) { return each.op == ir::Op::kReserve; });
    }
    IdVector<ir::MemoryId, uint32_t> lengths;
    for (const uint32_t capacity : capacities) lengths.Add(capacity);
    const auto slots = ir::CountSlots(module, lengths);
    for (const ir::MemoryId id : module.memories.ids()) {
      module.memories[id].capacity = lengths[id];
      module.memories[id].slots = slots[id];
      module.memories[id].holders.clear();
    }
  }

  std::vector<uint32_t> capacities;  // For each memory; 0 for a global one.
};

std::string OfferSizes(Search& search) {
  const auto& capacities = search.launch().capacities;
  if (std::ranges::all_of(capacities, [](uint32_t capacity) { return capacity == 0; })) return "";
  for (Candidate& candidate : search.candidates)
    candidate.Add(SizeArraysStep{{capacities.begin(), capacities.end()}});
  return "";
}

}  // namespace

extern const Transformation kSizeArrays{
    .step = kSyntaxOf<SizeArraysStep>, .offer = OfferSizes, .is_always_offered = true};

}  // namespace kernlift::schedule
