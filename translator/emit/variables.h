#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Decides which values get C variables. The others are *inline*: their expressions stand where they are
/// used. Statements keep the order of their instructions.
class Variables {
 public:
  Variables(const ir::Function& function, const ir::Cfg& cfg);

  bool IsInline(ir::ValueId value) const { return facts_[value].definition != nullptr; }
  /// The instruction behind an inline value.
  const ir::Instruction& DefinitionOf(ir::ValueId value) const { return *facts_[value].definition; }
  /// Whether it is a sum, a difference or a product that may overflow.
  bool MayHaveWrapped(ir::ValueId value) const { return facts_[value].may_have_wrapped; }
  bool IsSplat(ir::ValueId value) const {
    return IsInline(value) && DefinitionOf(value).op == ir::Op::kSplat;
  }
  /// The variables but for the function's parameters, in the order of their definitions.
  const std::vector<ir::ValueId>& locals() const { return locals_; }
  bool IsStatement(const ir::Instruction& instruction) const {
    return instruction.results.size() != 1 || !IsInline(instruction.result());
  }

 private:
  struct Facts {
    const ir::Instruction* definition = nullptr;
    uint32_t uses = 0;
    bool may_have_wrapped = false;
    uint32_t statement = 0;  ///< The last one met that uses it.
    int depth = 0;           ///< In that statement's expression.
  };

  void ChooseInline(const ir::Function& function, const ir::Block& block);

  IdVector<ir::ValueId, Facts> facts_;
  std::vector<ir::ValueId> locals_;
  uint32_t statement_ = 0;
};

}  // namespace kernlift::emit
