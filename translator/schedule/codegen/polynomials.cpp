#include "translator/schedule/codegen/polynomials.h"

#include <algorithm>

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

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

}  // namespace

std::pair<Polynomial, uint32_t> Expander::Split(ValueId index) {
  Polynomial varying = Expand(index, 0, kMaxNesting);
  const uint32_t constant = varying[{}];
  varying.erase(std::vector<Atom>{});
  return {std::move(varying), constant};
}

Polynomial Expander::Expand(ValueId value, int64_t lane, int depth) {
  if (const auto known = known_.find({value, lane}); known != known_.end()) return known->second;
  const ir::Instruction* instruction = structure_.definitions[value].instruction;
  const auto expanded =
      instruction != nullptr && depth > 0 ? Expand(*instruction, lane, depth - 1) : std::nullopt;
  const bool is_small =
      expanded && expanded->size() <= kMaxProducts &&
      std::ranges::all_of(*expanded, [](const auto& term) { return term.first.size() <= kMaxFactors; });
  return known_[{value, lane}] = is_small ? *expanded : Polynomial{{{{value, lane}}, 1}};
}

std::optional<Polynomial> Expander::Expand(const ir::Instruction& instruction, int64_t lane, int depth) {
  const auto operand = [&](size_t i) { return Expand(instruction.operands[i], lane, depth); };
  switch (instruction.op) {
    case Op::kConstant: return Sum({}, {{{}, 1}}, instruction.As<uint32_t>());
    case Op::kAdd: return Sum(operand(0), operand(1), 1);
    case Op::kSub: return Sum(operand(0), operand(1), UINT32_MAX);
    case Op::kMul: return Product(operand(0), operand(1));
    case Op::kShl: {
      const ir::Instruction* count = structure_.definitions[instruction.operands[1]].instruction;
      if (count == nullptr || count->op != Op::kConstant) return std::nullopt;
      return Sum({}, operand(0), 1U << (count->As<uint32_t>() % 32));
    }
    case Op::kSplat: return Expand(instruction.operands[0], 0, depth);
    case Op::kPack: return Expand(instruction.operands.at(lane), 0, depth);
    case Op::kExtract: return Expand(instruction.operands[0], instruction.immediate, depth);
    default: return std::nullopt;
  }
}

}  // namespace kernlift::schedule
