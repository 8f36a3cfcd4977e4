#include "translator/schedule/codegen/share_loads.h"

#include <map>
#include <utility>

#include "translator/passes/edit.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/codegen/polynomials.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The elements of one memory whose indices differ by constants.
struct Row {
  ValueId first_index{};
  uint32_t first_offset = 0;
  std::map<uint32_t, ValueId> loaded;
};

}  // namespace

void ShareLoads(ir::Function& function) {
  // Two valid indices are less than 2^31 apart, so a small difference is the true one.
  constexpr int32_t kNear = 1 << 16;
  const ir::Function original = function;
  Expander expander(original);
  passes::Replacements replacements;
  Writer code(function);
  for (const ir::BlockId id : function.blocks.ids()) {
    std::map<ir::MemoryId, std::map<Polynomial, Row>> rows;
    code.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(function.blocks[id].instructions, {})) {
      if (instruction.op == Op::kStore) rows.erase(instruction.As<ir::MemoryId>());
      if (instruction.op == Op::kLoad && code.TypeOf(instruction.result()).lanes == 1) {
        ValueId& index = instruction.operands[0];
        const auto [varying, offset] = expander.Split(index);
        Row& row =
            rows[instruction.As<ir::MemoryId>()].try_emplace(varying, Row{index, offset}).first->second;
        const auto [earlier, is_new] = row.loaded.try_emplace(offset, instruction.result());
        if (!is_new) {
          replacements.Set(instruction.result(), earlier->second);
          continue;
        }
        const auto distance = static_cast<int32_t>(offset - row.first_offset);
        if (distance != 0 && distance > -kNear && distance < kNear) {
          index = code.Make(Op::kAdd, ir::kI32, {row.first_index, code.Int(distance)}, ir::kNoWrap);
        }
      }
      function.blocks[id].instructions.push_back(std::move(instruction));
    }
  }
  replacements.ApplyTo(function);
}

}  // namespace kernlift::schedule
