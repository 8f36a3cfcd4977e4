#pragma once

#include <cstdint>
#include <vector>

#include "translator/emit/structurizer.h"
#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

enum class Storage : uint8_t {
  kInline,       ///< None: its expression stands where it is used.
  kInitialised,  ///< A variable that is declared where it is computed.
  kVariable,     ///< A function's parameter, or a variable that is declared at the start of a scope.
};

/// Decides which values get C variables, and in which scopes. Statements keep the order of their
/// instructions. A value whose definition does not dominate its uses lasts for the whole function.
class Variables {
 public:
  Variables(const ir::Function& function, const ir::Cfg& cfg, const Structure& structure);

  Storage StorageOf(ir::ValueId value) const { return facts_[value].storage; }
  /// The instruction behind an inline value.
  const ir::Instruction& DefinitionOf(ir::ValueId value) const { return *facts_[value].definition; }
  /// Whether it is a sum, a difference or a product that may overflow.
  bool MayHaveWrapped(ir::ValueId value) const { return facts_[value].may_have_wrapped; }
  bool IsSplat(ir::ValueId value) const {
    return facts_[value].definition != nullptr && facts_[value].definition->op == ir::Op::kSplat;
  }
  const std::vector<ir::ValueId>& DeclaredAtStartOf(ScopeId scope) const { return declared_[scope]; }
  bool IsStatement(const ir::Instruction& instruction) const {
    return instruction.results.size() != 1 || StorageOf(instruction.result()) != Storage::kInline;
  }

 private:
  struct Facts {
    Storage storage = Storage::kVariable;
    const ir::Instruction* definition = nullptr;
    ir::BlockId block{};
    ScopeId scope = kNo<ScopeId>;  ///< The innermost that holds all its assignments and uses.
    uint32_t uses = 0;
    bool is_dominating = true;
    bool may_have_wrapped = false;
    uint32_t statement = 0;  ///< The last one met that uses it.
    int depth = 0;           ///< In that statement's expression.
  };

  void Widen(ir::ValueId value, ScopeId scope, const Structure& structure);
  void ChooseStorage(const ir::Function& function, const ir::Block& block, ScopeId home);

  IdVector<ir::ValueId, Facts> facts_;
  IdVector<ScopeId, std::vector<ir::ValueId>> declared_;
  uint32_t statement_ = 0;
};

}  // namespace kernlift::emit
