#include "translator/ir/validator.h"

#include <bit>
#include <cstdlib>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/ir/op_table.h"
#include "translator/ir/printer.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"

namespace kernlift::ir {
namespace {

std::string Spell(const std::vector<Type>& types) {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const Type type : types) names.push_back(ToString(type));
  return "(" + Join(names, ", ") + ")";
}

bool HasCount(const std::vector<ValueId>& values, int count) {
  return count == OpInfo::kVariable || std::ssize(values) == count;
}

bool IsShapedFor(const Terminator& terminator) {
  const size_t operands = terminator.operands.size();
  const size_t edges = terminator.edges.size();
  switch (terminator.exit) {
    case Exit::kJump: return operands == 0 && edges == 1;
    case Exit::kBranch: return operands == 1 && edges == 2;
    case Exit::kThrow: return operands == 1 && edges == 0;
    case Exit::kReturn: return edges == 0;
    default: return operands == 0 && edges == 0;
  }
}

/// Checks structure first, since types and dominance can only be read from a sound one.
class Validator {
 public:
  explicit Validator(const Module& module) : module_(module) {}

  std::vector<std::string> Run() {
    CheckTables();
    ForEachFunction(&Validator::CheckStructure);
    if (!errors_.empty()) return std::move(errors_);
    ForEachFunction(&Validator::CheckTypes);
    ForEachFunction(&Validator::CheckDominance);
    if (module_.form != Form::kObjects) {
      const Function& kernel = module_.functions[kKernelFunction];
      Require(kernel.results.empty() && kernel.blocks[kEntryBlock].parameters.empty(),
              "the kernel has parameters or results");
      Require(TryCalleesFirst(module_).has_value(), "calls form a cycle");
    }
    return std::move(errors_);
  }

 private:
  void Report(std::string_view problem) {
    std::string place = function_ == nullptr ? "module" : Format("@{} b{}", function_->name, Index(block_));
    if (instruction_ != nullptr) place += Format(" {}", InfoOf(instruction_->op).name);
    errors_.push_back(Format("{}: {}", place, problem));
  }
  void Require(bool holds, std::string_view problem) {
    if (!holds) Report(problem);
  }
  void CheckLocation(LocationId location) {
    Require(location == kNo<LocationId> || module_.locations.Has(location), "unknown location");
  }

  void ForEachFunction(void (Validator::*check)()) {
    for (const Function& function : module_.functions) {
      function_ = &function;
      block_ = kEntryBlock;
      (this->*check)();
    }
    function_ = nullptr;
  }

  template <typename Check>
  void ForEachInstructionOf(BlockId block, const Check& check) {
    block_ = block;
    for (const Instruction& instruction : function_->blocks[block].instructions) {
      instruction_ = &instruction;
      check(instruction);
    }
    instruction_ = nullptr;
  }

  void CheckTables() {
    Require(!module_.functions.empty(), "there is no kernel");
    bool past_globals = false;
    for (const Memory& memory : module_.memories) {
      const bool is_global = memory.space == Space::kGlobal;
      Require(!is_global || !past_globals, "a global memory follows one that is not");
      past_globals |= !is_global;
      Require(!memory.holds_refs || module_.form == Form::kSlots, "a memory holds refs in this form");
      for (const MemoryId holder : memory.holders) {
        Require(module_.memories.Has(holder) && module_.form != Form::kScheduled,
                "a memory has a bad holder");
      }
      CheckLocation(memory.location);
    }
    for (const Location& location : module_.locations) CheckLocation(location.caller);
  }

  void CheckStructure() {
    Require(!function_->blocks.empty(), "there is no entry block");
    IdVector<ValueId, bool> defined(function_->values.size(), false);
    for (const BlockId id : function_->blocks.ids()) {
      const Block& block = function_->blocks[id];
      ForEachInstructionOf(id, [&](const Instruction& instruction) { CheckShape(instruction); });
      CheckShape(block.terminator);
      ForEachUse(block, [&](ValueId value) { Require(defined.Has(value), "unknown value"); });
      ForEachDefinition(block, [&](ValueId value) {
        if (!defined.Has(value)) return Report("unknown value");
        Require(!defined[value], "a value is defined twice");
        defined[value] = true;
        CheckType(function_->values[value].type);
      });
    }
  }

  void CheckType(Type type) {
    Require(std::has_single_bit(type.lanes) && type.lanes <= 16, "a vector has an odd number of lanes");
    Require(type.lanes == 1 || module_.form == Form::kScheduled, "a vector is not allowed in this form");
    Require(type.kind != Kind::kRef || module_.form <= Form::kSlots, "a ref is not allowed in this form");
  }

  void CheckShape(const Instruction& instruction) {
    const OpInfo& info = InfoOf(instruction.op);
    Require(info.IsAllowedIn(module_.form), "not allowed in this form");
    Require(HasCount(instruction.operands, info.operands), "wrong number of operands");
    Require(HasCount(instruction.results, info.results), "wrong number of results");
    const std::optional<size_t> immediates = CountImmediates(instruction.op);
    Require(!immediates || instruction.As<uint64_t>() < *immediates, "the immediate is out of range");
    CheckLocation(instruction.location);
  }

  /// How many immediates an operation may have, or nothing if any will do.
  std::optional<size_t> CountImmediates(Op op) const {
    if ((op >= Op::kGlobalId && op <= Op::kGroupCount) || (op >= Op::kDeviceId && op <= Op::kDeviceGroupId))
      return 3;
    if (op == Op::kBarrier) return (kLocalFence | kGlobalFence) + 1;
    if (InfoOf(op).last_form == Form::kObjects) return std::nullopt;
    switch (ImmediateOf(op, module_.form)) {
      case Immediate::kScalar: return module_.scalars.size();
      case Immediate::kMemory: return module_.memories.size();
      case Immediate::kFunction: return module_.functions.size();
      case Immediate::kSite: return module_.sites.size();
      case Immediate::kSymbol: return module_.symbols.size();
      case Immediate::kMath: return AllMathFunctions().size();
      case Immediate::kPrimitive: return kPrimitiveLetters.size();
      default: return std::nullopt;
    }
  }

  void CheckShape(const Terminator& terminator) {
    Require(terminator.exit != Exit::kNone, "the block does not end");
    Require(terminator.exit != Exit::kThrow || module_.form == Form::kObjects,
            "throw is not allowed in this form");
    Require(IsShapedFor(terminator), "the exit has the wrong number of operands or edges");
    for (const Edge& edge : terminator.edges) {
      Require(function_->blocks.Has(edge.target), "an edge leads to an unknown block");
      Require(edge.target != kEntryBlock, "an edge leads to the entry");
    }
    CheckLocation(terminator.location);
  }

  void RequireTypes(std::string_view what, const std::vector<ValueId>& values,
                    const std::vector<Type>& wanted) {
    const std::vector<Type> types = TypesOf(*function_, values);
    if (types != wanted) Report(Format("{} gives {} for {}", what, Spell(types), Spell(wanted)));
  }

  void CheckTypes() {
    for (const BlockId id : function_->blocks.ids()) {
      ForEachInstructionOf(id, [&](const Instruction& instruction) {
        if (IsWellTyped(module_, *function_, instruction)) return;
        Report(Format("cannot take {} to {}", Spell(TypesOf(*function_, instruction.operands)),
                      Spell(TypesOf(*function_, instruction.results))));
      });
      const Terminator& terminator = function_->blocks[id].terminator;
      if (terminator.exit == Exit::kBranch) RequireTypes("the branch", terminator.operands, {kBool});
      if (terminator.exit == Exit::kReturn)
        RequireTypes("the return", terminator.operands, function_->results);
      for (const Edge& edge : terminator.edges) {
        RequireTypes("an edge", edge.arguments,
                     TypesOf(*function_, function_->blocks[edge.target].parameters));
      }
    }
  }

  void CheckDominance() {
    const Cfg cfg(*function_);
    IdVector<ValueId, BlockId> homes(function_->values.size(), kNo<BlockId>);
    const auto check_use = [&](ValueId value) {
      if (homes[value] != kNo<BlockId> && cfg.Dominates(homes[value], block_)) return;
      Report(Format("value {} '{}' is not defined on every path to its use", Index(value),
                    function_->values[value].name));
    };
    for (const BlockId id : cfg.order()) {
      for (const ValueId parameter : function_->blocks[id].parameters) homes[parameter] = id;
      ForEachInstructionOf(id, [&](const Instruction& instruction) {
        for (const ValueId operand : instruction.operands) check_use(operand);
        for (const ValueId result : instruction.results) homes[result] = id;
      });
      ForEachExitUse(function_->blocks[id].terminator, check_use);
    }
  }

  const Module& module_;
  const Function* function_ = nullptr;
  BlockId block_{};
  const Instruction* instruction_ = nullptr;
  std::vector<std::string> errors_;
};

}  // namespace

std::vector<std::string> Validate(const Module& module) { return Validator(module).Run(); }

bool ValidatesEachPass() {
  static const bool kIsWanted = std::getenv("KL_VALIDATE_IR") != nullptr;
  return kIsWanted;
}

void RequireValid(const Module& module, std::string_view after) {
  const std::vector<std::string> errors = Validate(module);
  if (!errors.empty()) throw InternalError(Format("invalid IR after {}: {}", after, Join(errors, "; ")));
}

}  // namespace kernlift::ir
