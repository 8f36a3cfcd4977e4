#include "translator/emit/shuffles.h"

#include "translator/ir/walk.h"

namespace kernlift::emit {

IdVector<ir::ValueId, std::optional<Primitive>> FindNarrowShuffles(const ir::Module& module,
                                                                   const ir::Function& function) {
  IdVector<ir::ValueId, const ir::Instruction*> definitions(function.values.size());
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    for (const ir::ValueId result : each.results) definitions[result] = &each;
  });
  IdVector<ir::ValueId, std::optional<Primitive>> narrow(function.values.size());
  ir::ForEachInstruction(function, [&](const ir::Instruction& pack) {
    if (pack.op != ir::Op::kPack) return;
    for (const ir::ValueId lane : pack.operands) {
      const ir::Instruction* extract = definitions[lane];
      if (extract == nullptr || extract->op != ir::Op::kExtract) continue;
      const ir::Instruction* load = definitions[extract->operands[0]];
      if (load == nullptr || load->op != ir::Op::kLoad) continue;
      const ir::Memory& memory = module.memories[load->As<ir::MemoryId>()];
      if (memory.element < Primitive::kInt && !memory.moves_in_pieces)
        narrow[lane] = narrow[load->result()] = memory.element;
    }
  });
  return narrow;
}

}  // namespace kernlift::emit
