#include "translator/passes/value_table.h"

#include <iterator>
#include <utility>

namespace kernlift::passes {

using ir::Op;
using ir::ValueId;

size_t ValueTable::Hash::operator()(const Term& term) const {
  constexpr size_t kOddMixer = 0x9e3779b97f4a7c15;
  size_t hash = Index(term.op) << 16U | Index(term.type.kind) << 8U | term.type.lanes;
  hash = hash * kOddMixer + Index(term.a);
  hash = hash * kOddMixer + Index(term.b);
  hash = hash * kOddMixer + Index(term.c);
  return hash * kOddMixer + static_cast<size_t>(term.immediate);
}

ValueTable::ValueTable(ir::Function& function, const ir::Cfg& cfg)
    : function_(function), cfg_(cfg), terms_(function.values.size()) {
  values_.reserve(function.values.size());
}

std::vector<ir::Instruction> ValueTable::Enter(ir::BlockId block) {
  block_ = block;
  original_ = nullptr;
  std::vector<ir::Instruction> earlier = std::exchange(function_.blocks[block].instructions, {});
  function_.blocks[block].instructions.reserve(earlier.size());
  return earlier;
}

void ValueTable::Rewrite(ir::Instruction& instruction, const Term& term) {
  original_ = &instruction;
  original_term_ = term;
}

void ValueTable::Finish() {
  std::vector<ir::Instruction>& entry = function_.blocks[ir::kEntryBlock].instructions;
  entry.insert(entry.begin(), std::make_move_iterator(leaves_.begin()),
               std::make_move_iterator(leaves_.end()));
}

std::optional<ValueId> ValueTable::Find(const Entries& entries, const Term& term) const {
  const auto found = entries.find(term);
  if (found == entries.end() || !cfg_.Dominates(found->second.block, block_)) return std::nullopt;
  return found->second.value;
}

ValueId ValueTable::Intern(const Term& term) {
  if (const std::optional<ValueId> known = Find(values_, term)) return *known;
  const bool is_leaf = term.a == kNo<ValueId>;
  ir::Instruction instruction{.op = term.op, .immediate = term.immediate};
  if (original_ != nullptr && term == original_term_) {
    instruction = std::move(*std::exchange(original_, nullptr));
  } else {
    for (const ValueId operand : {term.a, term.b, term.c}) {
      if (operand != kNo<ValueId>) instruction.operands.push_back(operand);
    }
    instruction.results = {function_.values.Add({term.type})};
    if (original_ != nullptr && !is_leaf) instruction.location = original_->location;
    terms_.resize(function_.values.size());
  }
  const ValueId value = instruction.result();
  // One constant serves every variable that happens to hold it.
  if (term.op == Op::kConstant) function_.values[value].name.clear();
  terms_[value] = term;
  values_[term] = {value, is_leaf ? ir::kEntryBlock : block_};
  (is_leaf ? leaves_ : function_.blocks[block_].instructions).push_back(std::move(instruction));
  return value;
}

std::optional<int64_t> ValueTable::BitsOf(ValueId value) const {
  if (!terms_.Has(value) || terms_[value].op != Op::kConstant) return std::nullopt;
  return terms_[value].immediate;
}

Term ValueTable::FactKey(ValueId condition) const {
  const Term term = TermOf(condition);
  return term.op == Term::kOpaque ? Term{.a = condition} : term;
}

void ValueTable::Assume(ValueId condition, bool holds) {
  const Term term = TermOf(condition);
  if (term.op == Op::kConstant) return;
  original_ = nullptr;
  const auto note = [&](const Term& key, bool truth) {
    facts_[key] = {Constant(ir::kBool, truth ? 1 : 0), block_};
  };
  note(FactKey(condition), holds);
  if (const std::optional<Term> opposite = Opposite(term, *this)) note(*opposite, !holds);
  if (term.op == Op::kNot) note(FactKey(term.a), !holds);
}

ValueId ValueTable::Refine(ValueId value) {
  return TypeOf(value) == ir::kBool ? Find(facts_, FactKey(value)).value_or(value) : value;
}

std::optional<Term> Opposite(const Term& term, const ValueTable& table) {
  if (term.op == Op::kEq || term.op == Op::kNe) {
    return Term{term.op == Op::kEq ? Op::kNe : Op::kEq, term.type, term.a, term.b};
  }
  if ((term.op != Op::kLt && term.op != Op::kLe) || !table.TypeOf(term.a).IsInteger()) return std::nullopt;
  return Term{term.op == Op::kLt ? Op::kLe : Op::kLt, term.type, term.b, term.a};
}

}  // namespace kernlift::passes
