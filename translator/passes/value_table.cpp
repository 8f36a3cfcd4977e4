#include "translator/passes/value_table.h"

#include <bit>
#include <iterator>
#include <utility>

namespace kernlift::passes {

using ir::Op;
using ir::ValueId;

namespace {

/// The comparison that holds exactly when `term` does not, where there is one.
std::optional<Term> Opposite(const Term& term, const ValueTable& table) {
  if (term.op == Op::kEq || term.op == Op::kNe) {
    return Term{term.op == Op::kEq ? Op::kNe : Op::kEq, term.type, term.a, term.b};
  }
  if ((term.op != Op::kLt && term.op != Op::kLe) || !table.TypeOf(term.a).IsInteger()) return std::nullopt;
  return Term{term.op == Op::kLt ? Op::kLe : Op::kLt, term.type, term.b, term.a};
}

uint64_t HashOf(const Term& term) {
  constexpr uint64_t kOddMixer = 0x9e3779b97f4a7c15;
  uint64_t hash = Index(term.op) << 16U | Index(term.type.kind) << 8U | term.type.lanes;
  for (const uint64_t part : {uint64_t{Index(term.a)}, uint64_t{Index(term.b)}, uint64_t{Index(term.c)},
                              static_cast<uint64_t>(term.immediate)}) {
    hash = (hash ^ part) * kOddMixer;
    hash ^= hash >> 32U;
  }
  return hash;
}

}  // namespace

ValueTable::Entries::Entries(size_t expected) : buckets_(std::bit_ceil(2 * expected + 2), 0) {
  entries_.reserve(expected);
}

size_t ValueTable::Entries::BucketOf(const Term& term) const {
  const size_t mask = buckets_.size() - 1;
  size_t bucket = HashOf(term) & mask;
  while (buckets_[bucket] != 0 && entries_[buckets_[bucket] - 1].term != term) bucket = (bucket + 1) & mask;
  return bucket;
}

const ValueTable::Entry* ValueTable::Entries::Find(const Term& term) const {
  const uint32_t number = buckets_[BucketOf(term)];
  return number == 0 ? nullptr : &entries_[number - 1];
}

void ValueTable::Entries::Set(const Entry& entry) {
  uint32_t& number = buckets_[BucketOf(entry.term)];
  if (number != 0) {
    entries_[number - 1] = entry;
    return;
  }
  entries_.push_back(entry);
  number = static_cast<uint32_t>(entries_.size());
  if (2 * entries_.size() < buckets_.size()) return;
  buckets_.assign(2 * buckets_.size(), 0);
  for (uint32_t i = 0; i < entries_.size(); ++i) buckets_[BucketOf(entries_[i].term)] = i + 1;
}

ValueTable::ValueTable(ir::Function& function, const ir::Cfg& cfg)
    : function_(function),
      cfg_(cfg),
      terms_(function.values.size()),
      values_(function.values.size()),
      facts_(function.blocks.size()) {}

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
  const Entry* found = entries.Find(term);
  if (found == nullptr || !cfg_.Dominates(found->block, block_)) return std::nullopt;
  return found->value;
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
  values_.Set({term, value, is_leaf ? ir::kEntryBlock : block_});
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
    facts_.Set({key, Constant(ir::kBool, truth ? 1 : 0), block_});
  };
  note(FactKey(condition), holds);
  if (const std::optional<Term> opposite = Opposite(term, *this)) note(*opposite, !holds);
  if (term.op == Op::kNot) note(FactKey(term.a), !holds);
}

ValueId ValueTable::Refine(ValueId value) {
  return TypeOf(value) == ir::kBool ? Find(facts_, FactKey(value)).value_or(value) : value;
}

}  // namespace kernlift::passes
