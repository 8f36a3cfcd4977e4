#include "translator/emit/fault_exits.h"

#include <algorithm>

#include "translator/emit/usage.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"

namespace kernlift::emit {

FaultExits::FaultExits(const ir::Function& function, const Variables& variables)
    : function_(function), variables_(variables) {
  ir::ForEachInstruction(function, [&](const ir::Instruction& check) {
    if (check.op != ir::Op::kCheck) return;
    declarations_.insert(Format("int {};", kLocationSlot));
    for (size_t i = 1; i < check.operands.size(); ++i) {
      if (const std::string slot = SlotOf(check, i); !slot.empty())
        declarations_.insert(Format("{} {};", TypeName(function.values[check.operands[i]].type), slot));
    }
  });
}

void FaultExits::DeclareSlots(Listing& listing) const {
  for (const std::string& declaration : declarations_) listing.Add(declaration);
}

std::string FaultExits::Pass(const ir::Instruction& check, std::vector<Expression>& operands) const {
  std::string statements = Format("{} = {};", kLocationSlot, static_cast<int32_t>(check.location));
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::string slot = SlotOf(check, i + 1);
    if (slot.empty()) continue;
    statements += Format(" {} = {};", slot, operands[i].text);
    operands[i] = {slot, operands[i].type};
  }
  return statements;
}

std::string FaultExits::LabelOf(const std::string& statements) {
  auto exit = std::ranges::find(exits_, statements);
  if (exit == exits_.end()) exit = exits_.insert(exit, statements);
  return Format("kl_exit{}", exit - exits_.begin());
}

void FaultExits::Write(Listing& listing) const {
  for (size_t i = 0; i < exits_.size(); ++i) listing.Add(Format("kl_exit{}: {}", i, exits_[i]));
}

std::string FaultExits::SlotOf(const ir::Instruction& check, size_t position) const {
  const ir::ValueId value = check.operands[position];
  if (variables_.IsInline(value)) {
    const ir::Op op = variables_.DefinitionOf(value).op;
    if (op == ir::Op::kConstant || ReadsInput(op)) return "";
  }
  return Format("kl_{}{}", TypeName(function_.values[value].type), position);
}

}  // namespace kernlift::emit
