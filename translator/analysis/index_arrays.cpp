#include "translator/analysis/index_arrays.h"

#include <algorithm>
#include <set>
#include <utility>

namespace kernlift::analysis {
namespace {

using ir::Op;

bool MayBeIndexArray(const Survey& survey, ir::MemoryId id) {
  const ir::Memory& memory = survey.module.memories[id];
  return memory.space == ir::Space::kGlobal && memory.element == Primitive::kInt && !survey.is_written[id];
}

// The conditions that end the loops around a block, where they compare magnitudes.
std::vector<ir::ValueId> BoundsAround(const Structure& structure, ir::BlockId inner) {
  std::vector<ir::ValueId> conditions;
  const ir::Loops& loops = structure.loops;
  for (auto loop = loops.Innermost(inner); loop != kNo<ir::LoopId>; loop = loops[loop].parent) {
    for (const ir::BlockId block : loops[loop].blocks) {
      const ir::Terminator& end = structure.function.blocks[block].terminator;
      if (end.exit != ir::Exit::kBranch ||
          loops.Contains(loop, end.edges[0].target) == loops.Contains(loop, end.edges[1].target))
        continue;
      const ir::Instruction* test = structure.definitions[end.operands[0]].instruction;
      if (test == nullptr || (test->op != Op::kEq && test->op != Op::kNe))
        conditions.push_back(end.operands[0]);
    }
  }
  return conditions;
}

// The arrays whose elements the ranges of some values rest on, and the factors on the way.
struct Sources {
  void NoteFactor(const ir::Instruction* factor) {
    if (factor != nullptr && factor->op == Op::kScalar) scalar_factors.insert(factor->As<uint32_t>());
    if (factor != nullptr && factor->op == Op::kConstant) constant_factors.insert(factor->immediate);
  }

  std::set<uint32_t> buffers;
  std::set<uint32_t> scalar_factors;
  std::set<int64_t> constant_factors;
};

Sources SourcesOf(std::vector<ir::ValueId> pending, const Structure& structure, const Survey& survey) {
  Sources sources;
  IdVector<ir::ValueId, bool> is_seen(structure.function.values.size());
  while (!pending.empty()) {
    const ir::ValueId value = pending.back();
    pending.pop_back();
    const ir::Type type = structure.function.values[value].type;
    if (is_seen[value] || type.IsFloat()) continue;
    is_seen[value] = true;
    const auto& [block, instruction, position] = structure.definitions[value];
    if (instruction == nullptr) {
      for (const ir::BlockId from : structure.cfg.Predecessors(block)) {
        for (const ir::Edge& edge : structure.function.blocks[from].terminator.edges) {
          if (edge.target == block) pending.push_back(edge.arguments[position]);
        }
      }
    } else if (instruction->op == Op::kLoad) {
      if (MayBeIndexArray(survey, instruction->As<ir::MemoryId>()))
        sources.buffers.insert(instruction->As<uint32_t>());
    } else if (!ir::HasEffect(instruction->op) && !(instruction->op == Op::kAnd && type.IsInteger())) {
      for (size_t i = 0; instruction->op == Op::kMul && i < 2; ++i)
        sources.NoteFactor(structure.definitions[instruction->operands[i]].instruction);
      const bool has_selector = instruction->op == Op::kSelect && type.IsInteger();
      pending.insert(pending.end(), instruction->operands.begin() + (has_selector ? 1 : 0),
                     instruction->operands.end());
    }
  }
  return sources;
}

void AddLimit(ir::ValueId condition, const Structure& structure, IndexArray& array) {
  const ir::Instruction* test = structure.definitions[condition].instruction;
  if (test == nullptr || test->op != Op::kBelow) return;
  const ir::Instruction* limit = structure.definitions[test->operands[1]].instruction;
  if (limit == nullptr || (limit->op != Op::kBufferLength && limit->op != Op::kScalar)) return;
  (limit->op == Op::kScalar ? array.limiting_scalars : array.limiting_buffers).insert(limit->As<uint32_t>());
}

}  // namespace

std::vector<IndexArray> FindIndexArrays(const Survey& survey) {
  std::vector<IndexArray> arrays;
  bool has_candidates = false;
  for (const ir::MemoryId id : survey.module.memories.ids()) has_candidates |= MayBeIndexArray(survey, id);
  if (!has_candidates) return arrays;
  for (const ir::FunctionId id : survey.call_order) {
    const Structure& structure = survey.functions[id];
    for (const ir::BlockId block : structure.cfg.order()) {
      for (const ir::Instruction& check : structure.function.blocks[block].instructions) {
        if (check.op != Op::kCheck) continue;
        std::vector<ir::ValueId> deciding = BoundsAround(structure, block);
        deciding.push_back(check.operands[0]);
        const Sources sources = SourcesOf(std::move(deciding), structure, survey);
        for (const uint32_t buffer : sources.buffers) {
          const auto known = std::ranges::find(arrays, buffer, &IndexArray::buffer);
          IndexArray& array =
              known != arrays.end() ? *known : arrays.emplace_back(IndexArray{.buffer = buffer});
          AddLimit(check.operands[0], structure, array);
          array.scalar_factors.insert(sources.scalar_factors.begin(), sources.scalar_factors.end());
          array.constant_factors.insert(sources.constant_factors.begin(), sources.constant_factors.end());
        }
      }
    }
  }
  return arrays;
}

IntRange Coarsen(IntRange range, const IndexArray& array, const LaunchFacts& facts) {
  // A sum of two such elements does not wrap.
  constexpr int32_t kModerate = INT32_MAX / 2;
  int64_t greatest = range.greatest <= kModerate ? kModerate : INT32_MAX;
  // An index stays below a limit, and the end of a row may equal it. The number of a row is scaled first.
  const auto offer_scaled = [&](int64_t limit, int64_t factor) {
    for (int64_t less = 0; factor > 0 && less < 2; ++less) {
      if (limit / factor - less >= range.greatest) greatest = std::min(greatest, limit / factor - less);
    }
  };
  const auto offer = [&](int64_t limit) {
    offer_scaled(limit, 1);
    for (const int64_t factor : array.constant_factors) offer_scaled(limit, factor);
    for (const uint32_t scalar : array.scalar_factors)
      offer_scaled(limit, static_cast<int32_t>(facts.scalars.at(scalar)));
  };
  for (const uint32_t buffer : array.limiting_buffers) offer(facts.buffer_lengths.at(buffer));
  for (const uint32_t scalar : array.limiting_scalars) offer(static_cast<int32_t>(facts.scalars.at(scalar)));
  return {range.least >= -1 ? range.least : INT32_MIN, static_cast<int32_t>(greatest)};
}

}  // namespace kernlift::analysis
