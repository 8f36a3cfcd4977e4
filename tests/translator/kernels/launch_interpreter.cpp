#include "tests/translator/kernels/launch_interpreter.h"

#include <stdexcept>
#include <vector>

#include "translator/ir/bits.h"
#include "translator/passes/evaluate.h"

namespace kernlift::testing {

class LaunchInterpreter::Item {
 public:
  Item(LaunchInterpreter& launch, const ir::Module& module, const LaunchFacts& facts,
       std::array<int32_t, 3> ids, int32_t pass)
      : launch_(launch),
        module_(module),
        function_(module.functions[ir::kKernelFunction]),
        facts_(facts),
        ids_(ids),
        pass_(pass),
        values_(function_.values.size()) {}

  /// False after a fault.
  bool Run() {
    std::vector<int64_t> operands;
    for (const ir::Block* block = &function_.blocks[ir::kEntryBlock];;) {
      for (const ir::Instruction& instruction : block->instructions) {
        operands.clear();
        for (const ir::ValueId operand : instruction.operands) operands.push_back(values_[operand]);
        if (instruction.op == ir::Op::kCheck && operands[0] == 0) return false;
        const int64_t result = Execute(instruction, operands);
        if (!instruction.results.empty()) values_[instruction.result()] = result;
      }
      const ir::Terminator& end = block->terminator;
      if (end.exit == ir::Exit::kReturn) return true;
      const ir::Edge& edge =
          end.edges.at(end.exit == ir::Exit::kBranch && values_[end.operands[0]] == 0 ? 1 : 0);
      block = &function_.blocks[edge.target];
      operands.clear();
      for (const ir::ValueId argument : edge.arguments) operands.push_back(values_[argument]);
      for (size_t i = 0; i < operands.size(); ++i) values_[block->parameters[i]] = operands[i];
    }
  }

 private:
  /// More than any test reserves. A kernel may read it before it comes to its `kReserve`.
  static constexpr int64_t kCapacity = 1 << 12;

  Stores& StoresFor(const ir::Instruction& access, int64_t index) {
    if (module_.memories[access.As<ir::MemoryId>()].space != ir::Space::kGlobal) return own_;
    if (index < 0 || index >= facts_.buffer_lengths.at(access.As<size_t>()))
      throw std::out_of_range("an access is outside its buffer");
    return launch_.stores_;
  }

  int64_t Load(const ir::Instruction& access, int64_t index) {
    const Stores& stores = StoresFor(access, index);
    if (const auto found = stores.find({access.immediate, index}); found != stores.end())
      return found->second;
    if (access.immediate >= launch_.given_)
      throw std::logic_error("an element is read that was never stored");
    const int64_t number = (index * index * 31 + index * 7 + access.immediate * 13) % 201 - 100;
    const bool is_float = module_.memories[access.As<ir::MemoryId>()].element == Primitive::kFloat;
    return is_float ? ir::BitsOf(static_cast<float>(number) / 77) : number;
  }

  int64_t Execute(const ir::Instruction& instruction, const std::vector<int64_t>& operands) {
    using ir::Op;
    const auto number = instruction.As<size_t>();
    switch (instruction.op) {
      case Op::kConstant: return instruction.immediate;
      case Op::kScalar: return static_cast<int64_t>(facts_.scalars.at(number));
      case Op::kPassId: return pass_;
      case Op::kGlobalId: return ids_.at(number);
      case Op::kGlobalSize: return facts_.global.at(number);
      case Op::kBufferLength: return facts_.buffer_lengths.at(number);
      case Op::kCapacity: return kCapacity;
      case Op::kReserve:
      case Op::kCheck: return 0;
      case Op::kLoad: return Load(instruction, operands[0]);
      case Op::kStore:
        return StoresFor(instruction, operands[0])[{instruction.immediate, operands[0]}] = operands[1];
      case Op::kAtomic: {
        const int64_t before = Load(instruction, operands[0]);
        StoresFor(instruction, operands[0])[{instruction.immediate, operands[0]}] = before + operands[1];
        return before;
      }
      default:
        return passes::Evaluate(instruction.op, instruction.immediate,
                                function_.values[instruction.operands[0]].type.kind,
                                function_.values[instruction.result()].type.kind, operands)
            .value();
    }
  }

  LaunchInterpreter& launch_;
  const ir::Module& module_;
  const ir::Function& function_;
  const LaunchFacts& facts_;
  std::array<int32_t, 3> ids_;
  int32_t pass_;
  IdVector<ir::ValueId, int64_t> values_;
  Stores own_;
};

void LaunchInterpreter::RunPass(const ir::Module& module, const LaunchFacts& facts, int32_t pass) {
  std::array<int32_t, 3> ids{};
  // Backwards, so that items which were iterations cannot be right by their order alone.
  for (ids[2] = facts.global[2]; ids[2]-- > 0;) {
    for (ids[1] = facts.global[1]; ids[1]-- > 0;) {
      for (ids[0] = facts.global[0]; ids[0]-- > 0;) {
        if (!Item(*this, module, facts, ids, pass).Run()) faults_.insert(ids);
      }
    }
  }
}

}  // namespace kernlift::testing
