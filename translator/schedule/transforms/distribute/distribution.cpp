#include "translator/schedule/transforms/distribute/distribution.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/nest/recomputation.h"
#include "translator/schedule/nest/rewritten.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// What the producer and the consumer have alike: the outputs, the sizes, and where a run's results lie.
class DistributedKernel {
 protected:
  DistributedKernel(const analysis::Survey& survey, const Distribution& distribution)
      : survey_(survey),
        kernel_(survey.kernel()),
        distribution_(distribution),
        loop_(CountedLoop::At(kernel_, distribution.header)),
        digits_(distribution.DigitsIn(kernel_)),
        module_(survey.module),
        code_(module_.functions[ir::kKernelFunction]) {
    for (const size_t result : distribution.ResultsIn(kernel_)) {
      const auto& [type, name] = kernel_.function.values[loop_.parameters()[result]];
      outputs_[result] =
          AddBuffer(module_, name.empty() ? "results" : name + " results", ir::PrimitiveFor(type));
    }
  }

  void AddSizes() {
    for (size_t i = 0; i < std::max<size_t>(digits_.size(), 1); ++i)
      extents_.push_back(AddSize(module_, code_, "extent"));
    if (distribution_.key) {
      lowest_key_ = AddSize(module_, code_, "lowest key");
      return;
    }
    for (ValueId& size : group_) size = AddSize(module_, code_, "group size");
  }

  ValueId PlaceOf(const Values& digits) {
    ValueId place = digits.back();
    for (size_t i = digits.size() - 1; i-- > 0;)
      place = code_.Add(digits[i], code_.Multiply(place, extents_[i]));
    return place;
  }

  ir::Module Finish() {
    passes::Simplify(module_);
    return std::move(module_);
  }

  const analysis::Survey& survey_;
  const analysis::Structure& kernel_;
  const Distribution& distribution_;
  const CountedLoop loop_;
  const std::vector<Distribution::Digit> digits_;
  ir::Module module_;
  Writer code_;
  std::map<size_t, ir::MemoryId> outputs_;
  Values extents_;
  std::array<ValueId, 3> group_{};
  ValueId lowest_key_{};
};

class ProducerWriter : DistributedKernel {
 public:
  ProducerWriter(const analysis::Survey& survey, const Distribution& distribution)
      : DistributedKernel(survey, distribution),
        inputs_(survey, code_, [this](ValueId value) { return SourceOf(value); }) {}

  std::optional<ir::Module> Write() {
    code_.function().blocks[ir::kEntryBlock] = {};
    AddSizes();
    ReadDigits();
    for (const auto& [condition, truth] : GuardsOf(kernel_, loop_.header())) {
      const ValueId holds = inputs_.Of(condition);
      if (holds != kNo<ValueId>) code_.ReturnIf(truth ? code_.Not(holds) : holds, {});
    }
    Values arguments;
    for (size_t i = 0; i < loop_.parameters().size(); ++i) {
      if (loop_.InitialOf(i) == kNo<ValueId>) return std::nullopt;
      arguments.push_back(inputs_.Require(loop_.InitialOf(i)));
    }
    // The ways out are replaced, and with them what they pass.
    const std::set<ValueId> needed = InputsOfIterations();
    loop_.ReplaceInputs(
        code_, [&](ValueId input) { return needed.contains(input) ? inputs_.Require(input) : input; });
    if (inputs_.has_failed()) return std::nullopt;
    code_.Jump(loop_.header(), arguments);
    StoreResults();
    return Finish();
  }

 private:
  // The last dimension holds all digits from the third on.
  void ReadDigits() {
    ValueId rest = code_.Make(Op::kGlobalId, ir::kI32, {}, 2);
    for (size_t i = 0; i < extents_.size(); ++i) {
      if (i < 2) {
        values_.push_back(code_.Make(Op::kGlobalId, ir::kI32, {}, i));
      } else {
        values_.push_back(i + 1 == extents_.size() ? rest : code_.Binary(Op::kRem, rest, extents_[i]));
        rest = code_.Binary(Op::kDiv, rest, extents_[i]);
      }
    }
  }

  std::set<ValueId> InputsOfIterations() const {
    std::set<ValueId> needed;
    for (const ir::BlockId id : loop_.blocks()) {
      const ir::Block& block = kernel_.function.blocks[id];
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.op != Op::kCheck)
          needed.insert(instruction.operands.begin(), instruction.operands.end());
      }
      needed.insert(block.terminator.operands.begin(), block.terminator.operands.end());
      for (const ir::Edge& edge : block.terminator.edges) {
        if (kernel_.loops.Contains(loop_.id(), edge.target))
          needed.insert(edge.arguments.begin(), edge.arguments.end());
      }
    }
    return needed;
  }

  void StoreResults() {
    const ir::BlockId end = code_.AddBlock();
    code_.MoveTo(end);
    for (const auto& [result, output] : outputs_)
      code_.StoreKept(output, PlaceOf(values_), loop_.parameters()[result]);
    code_.End(ir::Exit::kReturn);
    for (const ir::BlockId id : loop_.blocks()) {
      ir::Block& block = code_.function().blocks[id];
      std::erase_if(block.instructions, [](const ir::Instruction& each) { return each.op == Op::kCheck; });
      std::vector<ir::Edge>& edges = block.terminator.edges;
      const auto exit = std::ranges::find_if(
          edges, [&](const ir::Edge& edge) { return !kernel_.loops.Contains(loop_.id(), edge.target); });
      if (id == loop_.test()) {
        *exit = {end};
      } else if (exit != edges.end()) {
        Decide(block.terminator, exit == edges.begin() ? 1 : 0);
      }
    }
  }

  std::optional<ValueId> SourceOf(ValueId value) {
    if (value == distribution_.key) return code_.Add(values_[0], lowest_key_);
    const analysis::Definition& definition = kernel_.definitions[value];
    if (definition.instruction == nullptr) return InductionOf(definition);
    const Op op = definition.instruction->op;
    if (op < Op::kGlobalId || op > Op::kGroupCount) return std::nullopt;
    return distribution_.key ? kNo<ValueId> : RangeValueOf(*definition.instruction);
  }

  ValueId InductionOf(const analysis::Definition& parameter) {
    for (size_t i = 0; i < digits_.size(); ++i) {
      if (digits_[i].loop == kNo<ir::LoopId> || kernel_.loops[digits_[i].loop].header != parameter.block)
        continue;
      const std::optional<CountedLoop> outer = CountedLoop::Of(kernel_, digits_[i].loop);
      if (!outer || !outer->IsInduction(parameter.position) ||
          outer->InitialOf(parameter.position) == kNo<ValueId>)
        break;
      const ValueId first = inputs_.Of(outer->InitialOf(parameter.position));
      const ValueId stride = inputs_.Of(outer->StrideOf(parameter.position));
      if (first == kNo<ValueId> || stride == kNo<ValueId>) break;
      return outer->Advance(code_, parameter.position, first, stride, values_[i]);
    }
    return kNo<ValueId>;
  }

  // An id or a size of the range that the kernel was launched with.
  ValueId RangeValueOf(const ir::Instruction& leaf) {
    const auto digit = std::ranges::find_if(digits_, [&](const Distribution::Digit& each) {
      return each.loop == kNo<ir::LoopId> && each.dimension == leaf.As<int>();
    });
    const ValueId id = digit == digits_.end() ? code_.Int(0) : values_[digit - digits_.begin()];
    const ValueId size = digit == digits_.end() ? code_.Int(1) : extents_[digit - digits_.begin()];
    const ValueId group = group_.at(leaf.As<size_t>());
    switch (leaf.op) {
      case Op::kGlobalId: return id;
      case Op::kGlobalSize: return size;
      case Op::kLocalId: return code_.Binary(Op::kRem, id, group);
      case Op::kLocalSize: return group;
      case Op::kGroupId: return code_.Binary(Op::kDiv, id, group);
      default: return code_.Binary(Op::kDiv, size, group);
    }
  }

  Recomputation inputs_;
  Values values_;  // Of the digits.
};

class ConsumerWriter : DistributedKernel {
 public:
  ConsumerWriter(const analysis::Survey& survey, const Distribution& distribution)
      : DistributedKernel(survey, distribution) {}

  ir::Module Write() {
    Values arguments = loop_.Intercept(code_);
    const ir::BlockId entry = code_.block();
    Values digits;
    for (const auto& [dimension, outer] : digits_)
      digits.push_back(outer != kNo<ir::LoopId> ? CountIterations(outer, entry)
                                                : code_.Make(Op::kGlobalId, ir::kI32, {}, dimension));
    AddSizes();
    const ValueId place =
        distribution_.key ? code_.Binary(Op::kSub, *distribution_.key, lowest_key_) : PlaceOf(digits);
    for (const auto& [result, output] : outputs_)
      arguments[result] = code_.LoadKept(output, place, code_.TypeOf(arguments[result]));
    loop_.Leave(code_, arguments);
    return Finish();
  }

 private:
  // Gives the loop a parameter that counts from 0, and then goes on writing in `resumed`.
  ValueId CountIterations(ir::LoopId loop, ir::BlockId resumed) {
    const ir::BlockId header = kernel_.loops[loop].header;
    const ValueId counter = code_.AddParameter(header, ir::kI32);
    code_.MoveTo(ir::kEntryBlock);
    const ValueId zero = code_.Int(0);
    code_.MoveTo(header);
    const ValueId next = code_.Plus(counter, 1);
    const std::vector<ir::BlockId>& sources = kernel_.cfg.Predecessors(header);
    for (const ir::BlockId from : std::set(sources.begin(), sources.end())) {
      for (ir::Edge& edge : code_.function().blocks[from].terminator.edges) {
        if (edge.target == header) edge.arguments.push_back(kernel_.loops.Contains(loop, from) ? next : zero);
      }
    }
    code_.MoveTo(resumed);
    return counter;
  }
};

}  // namespace

std::vector<Distribution::Digit> Distribution::DigitsIn(const analysis::Structure& kernel) const {
  std::vector<Digit> digits;
  if (key) return digits;
  for (ir::LoopId loop = kernel.loops[kernel.loops.Innermost(header)].parent; loop != kNo<ir::LoopId>;
       loop = kernel.loops[loop].parent) {
    digits.push_back({.loop = loop});
  }
  for (int d = 0; d < dimensions; ++d)
    digits.insert(puts_loops_first ? digits.end() : digits.begin() + d, {d});
  return digits;
}

std::vector<size_t> Distribution::ResultsIn(const analysis::Structure& kernel) const {
  const CountedLoop loop = CountedLoop::At(kernel, header);
  std::set<ValueId> needed;
  const auto need = [&](ValueId value) { needed.insert(value); };
  for (const ir::BlockId id : kernel.cfg.order()) {
    if (!kernel.loops.Contains(loop.id(), id)) ir::ForEachUse(kernel.function.blocks[id], need);
  }
  // The consumer still runs the last iteration as far as the test.
  const ir::Block& last = kernel.function.blocks[loop.test()];
  std::ranges::for_each(last.terminator.edges.at(loop.ExitEdge()).arguments, need);
  for (const ir::Instruction& instruction : std::views::reverse(last.instructions)) {
    if (ir::HasEffect(instruction.op) || needed.contains(instruction.result()))
      std::ranges::for_each(instruction.operands, need);
  }
  std::vector<size_t> results;
  for (size_t i = 0; i < loop.parameters().size(); ++i) {
    if (loop.test() != header || needed.contains(loop.parameters()[i])) results.push_back(i);
  }
  return results;
}

std::optional<ir::Module> Distribution::Producer(const analysis::Survey& survey) const {
  return ProducerWriter(survey, *this).Write();
}

ir::Module Distribution::Consumer(const analysis::Survey& survey) const {
  return ConsumerWriter(survey, *this).Write();
}

}  // namespace kernlift::schedule
