#include "translator/partition/slice_rewrite.h"

#include <algorithm>
#include <array>
#include <utility>

#include "translator/analysis/survey.h"
#include "translator/ir/builder.h"
#include "translator/ir/walk.h"

namespace kernlift::partition {
namespace {

using ir::Op;

/// The scalars before the shifts.
enum CutScalar : uint8_t { kFirstId, kWholeSize, kFirstGroup, kWholeGroups, kFirstShift };

bool IsGlobalAccess(const ir::Instruction& instruction, const ir::Module& module) {
  return ir::IsAccess(instruction.op) &&
         module.memories[instruction.As<ir::MemoryId>()].space == ir::Space::kGlobal;
}

class CutWriter {
 public:
  CutWriter(ir::Module& module, const SliceRewrite& rewrite)
      : module_(module), cut_(rewrite), first_(module.scalars.size()) {}

  void Run() {
    for (const char* name : {"first_id", "range_size", "first_group", "group_count"}) {
      module_.scalars.Add({name});
    }
    for (size_t i = 0; i < cut_.ShiftCount(); ++i) module_.scalars.Add({"shift"});
    for (ir::Function& function : module_.functions) {
      ir::Builder code(function);
      for (const ir::BlockId block : function.blocks.ids()) {
        code.MoveTo(block);
        for (ir::Instruction& instruction : std::exchange(function.blocks[block].instructions, {})) {
          code.SetLocation(instruction.location);
          Rewrite(instruction, code);
          function.blocks[block].instructions.push_back(std::move(instruction));
        }
      }
    }
  }

 private:
  ir::ValueId Scalar(size_t number, ir::Builder& code) const {
    return code.Make(Op::kScalar, ir::kI32, {}, first_ + number);
  }

  void Rewrite(ir::Instruction& instruction, ir::Builder& code) {
    const Op op = instruction.op;
    if (IsGlobalAccess(instruction, module_) && !cut_.shift_of_access.empty()) {
      const int32_t shift = cut_.shift_of_access.at(next_access_++);
      if (shift == SliceRewrite::kUnshifted) return;
      ir::ValueId& index = instruction.operands[0];
      index = code.Binary(Op::kAdd, index, Scalar(kFirstShift + shift, code));
    } else if (instruction.immediate != cut_.dimension) {
      return;
    } else if (op == Op::kGlobalId || op == Op::kGroupId) {
      instruction.operands = {code.Make(op, ir::kI32, {}, cut_.dimension),
                              Scalar(op == Op::kGlobalId ? kFirstId : kFirstGroup, code)};
      instruction.op = Op::kAdd;
      instruction.immediate = 0;
    } else if (op == Op::kGlobalSize || op == Op::kGroupCount) {
      instruction.op = Op::kScalar;
      instruction.immediate =
          static_cast<int64_t>(first_ + (op == Op::kGlobalSize ? kWholeSize : kWholeGroups));
    }
  }

  ir::Module& module_;
  const SliceRewrite& cut_;
  size_t first_;
  size_t next_access_ = 0;
};

}  // namespace

size_t SliceRewrite::ShiftCount() const {
  return shift_of_access.empty() ? 0 : static_cast<size_t>(std::ranges::max(shift_of_access) + 1);
}

std::vector<uint64_t> SliceRewrite::ScalarsFor(int32_t origin, const LaunchFacts& whole) const {
  const int32_t size = whole.global.at(dimension);
  const int32_t group = whole.local.at(dimension);
  std::vector<uint64_t> scalars(kFirstShift + ShiftCount());
  scalars[kFirstId] = origin;
  scalars[kWholeSize] = size;
  scalars[kFirstGroup] = origin / group;
  scalars[kWholeGroups] = size / group;
  return scalars;
}

std::vector<const ir::Instruction*> GlobalAccesses(const ir::Module& module) {
  std::vector<const ir::Instruction*> accesses;
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (IsGlobalAccess(instruction, module)) accesses.push_back(&instruction);
    });
  }
  return accesses;
}

ir::Module RewriteForSlices(ir::Module module, const SliceRewrite& rewrite) {
  CutWriter(module, rewrite).Run();
  return module;
}

}  // namespace kernlift::partition
