#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::passes {

/// A computation that gives the same value wherever it stands.
struct Term {
  /// The `op` of a value that is no term, such as a parameter.
  static constexpr ir::Op kOpaque = ir::Op::kCall;

  ir::Op op = kOpaque;
  ir::Type type;
  ir::ValueId a = kNo<ir::ValueId>;
  ir::ValueId b = kNo<ir::ValueId>;
  ir::ValueId c = kNo<ir::ValueId>;
  int64_t immediate = 0;

  bool operator==(const Term&) const = default;
};

/// Gives each term one value while a function's blocks are refilled in preorder of its dominator tree, and
/// knows which conditions hold in the block at hand. Terms without operands go to the start of the entry
/// block.
class ValueTable {
 public:
  ValueTable(ir::Function& function, const ir::Cfg& cfg);

  /// Empties `block`, to which instructions go from now on, and gives what it held.
  std::vector<ir::Instruction> Enter(ir::BlockId block);
  /// Names the instruction that is being replaced. New ones take its location, and it is reused if its term
  /// is.
  void Rewrite(ir::Instruction& instruction, const Term& term);
  /// Puts the terms without operands in the entry block. Call it once, after the last block.
  void Finish();

  /// The value that the term already has here, or else that of a new instruction. It simplifies nothing.
  ir::ValueId Intern(const Term& term);
  ir::ValueId Constant(ir::Type type, int64_t bits) {
    return Intern({.op = ir::Op::kConstant, .type = type, .immediate = bits});
  }

  /// By value: interning may move the table.
  Term TermOf(ir::ValueId value) const { return terms_.Has(value) ? terms_[value] : Term{}; }
  ir::Type TypeOf(ir::ValueId value) const { return function_.values[value].type; }
  std::optional<int64_t> BitsOf(ir::ValueId value) const;

  /// Notes that the scalar `condition` is `holds` from here on.
  void Assume(ir::ValueId condition, bool holds);
  /// A constant if `value` is a condition that is known here, else `value`.
  ir::ValueId Refine(ir::ValueId value);

 private:
  struct Entry {
    Term term;
    ir::ValueId value;
    ir::BlockId block;
  };
  /// A hash table without a node for each entry, whose allocation would take longer than the folding.
  class Entries {
   public:
    explicit Entries(size_t expected);
    const Entry* Find(const Term& term) const;
    void Set(const Entry& entry);

   private:
    size_t BucketOf(const Term& term) const;

    std::vector<Entry> entries_;
    std::vector<uint32_t> buckets_;  ///< An entry's position plus one, or zero. At most half are in use.
  };

  std::optional<ir::ValueId> Find(const Entries& entries, const Term& term) const;
  Term FactKey(ir::ValueId condition) const;

  ir::Function& function_;
  const ir::Cfg& cfg_;
  ir::BlockId block_ = ir::kEntryBlock;
  ir::Instruction* original_ = nullptr;
  Term original_term_;
  IdVector<ir::ValueId, Term> terms_;
  Entries values_;
  Entries facts_;
  std::vector<ir::Instruction> leaves_;
};

}  // namespace kernlift::passes
