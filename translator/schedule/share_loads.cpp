#include "translator/schedule/share_loads.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "translator/analysis/survey.h"
#include "translator/passes/edit.h"
#include "translator/schedule/writer.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// One lane of a value that is no sum or product of others.
using Atom = std::pair<ValueId, int64_t>;
// From products of atoms, in order, to their coefficients. Ints wrap, and so do these.
using Polynomial = std::map<std::vector<Atom>, uint32_t>;

constexpr size_t kMaxProducts = 24;
constexpr size_t kMaxFactors = 4;
constexpr int kMaxNesting = 32;

void Accumulate(Polynomial& sum, std::vector<Atom> product, uint32_t coefficient) {
  std::ranges::sort(product);
  sum[product] += coefficient;
  if (sum[product] == 0) sum.erase(product);
}

Polynomial Sum(Polynomial left, const Polynomial& right, uint32_t factor) {
  for (const auto& [product, coefficient] : right) Accumulate(left, product, coefficient * factor);
  return left;
}

Polynomial Product(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [first, first_coefficient] : left) {
    for (const auto& [second, second_coefficient] : right) {
      std::vector<Atom> product = first;
      product.insert(product.end(), second.begin(), second.end());
      Accumulate(result, std::move(product), first_coefficient * second_coefficient);
    }
  }
  return result;
}

class Expander {
 public:
  explicit Expander(const ir::Function& function) : structure_(function) {}

  Polynomial Expand(ValueId value, int64_t lane, int depth = kMaxNesting) {
    if (const auto known = known_.find({value, lane}); known != known_.end()) return known->second;
    const ir::Instruction* instruction = structure_.definitions[value].instruction;
    const auto expanded =
        instruction != nullptr && depth > 0 ? Expand(*instruction, lane, depth - 1) : std::nullopt;
    const bool is_small =
        expanded && expanded->size() <= kMaxProducts &&
        std::ranges::all_of(*expanded, [](const auto& term) { return term.first.size() <= kMaxFactors; });
    return known_[{value, lane}] = is_small ? *expanded : Polynomial{{{{value, lane}}, 1}};
  }

 private:
  std::optional<Polynomial> Expand(const ir::Instruction& instruction, int64_t lane, int depth) {
    const auto operand = [&](size_t i) { return Expand(instruction.operands[i], lane, depth); };
    switch (instruction.op) {
      case Op::kConstant: return Sum({}, {{{}, 1}}, instruction.As<uint32_t>());
      case Op::kAdd: return Sum(operand(0), operand(1), 1);
      case Op::kSub: return Sum(operand(0), operand(1), UINT32_MAX);
      case Op::kMul: return Product(operand(0), operand(1));
      case Op::kSplat: return Expand(instruction.operands[0], 0, depth);
      case Op::kPack: return Expand(instruction.operands.at(lane), 0, depth);
      case Op::kExtract: return Expand(instruction.operands[0], instruction.immediate, depth);
      default: return std::nullopt;
    }
  }

  analysis::Structure structure_;
  std::map<Atom, Polynomial> known_;
};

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
        Polynomial varying = expander.Expand(index, 0);
        const uint32_t offset = varying[{}];
        varying.erase(std::vector<Atom>{});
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
