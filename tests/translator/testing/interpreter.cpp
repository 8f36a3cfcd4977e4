#include "tests/translator/testing/interpreter.h"

#include <map>
#include <optional>
#include <utility>

#include "translator/passes/evaluate.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using Numbers = std::vector<int64_t>;

class Interpreter {
 public:
  Interpreter(const ir::Module& module, int32_t item, int32_t scalar)
      : module_(module), item_(item), scalar_(scalar) {}

  Outcome Run() {
    Call(module_.functions[ir::kKernelFunction], {});
    outcome_.result = cells_[{0, item_}];
    return outcome_;
  }

 private:
  /// Nothing after a fault.
  std::optional<Numbers> Call(const ir::Function& function, Numbers arguments) {
    IdVector<ir::ValueId, int64_t> values(function.values.size());
    const auto read = [&](const std::vector<ir::ValueId>& ids) {
      Numbers numbers;
      for (const ir::ValueId id : ids) numbers.push_back(values[id]);
      return numbers;
    };
    for (ir::BlockId id = ir::kEntryBlock;;) {
      const ir::Block& block = function.blocks[id];
      for (size_t i = 0; i < arguments.size(); ++i) values[block.parameters[i]] = arguments[i];
      for (const ir::Instruction& instruction : block.instructions) {
        const std::optional<Numbers> results = Execute(function, instruction, read(instruction.operands));
        if (!results) {
          AppendLines(module_, instruction.location, outcome_.lines);
          return std::nullopt;
        }
        for (size_t i = 0; i < results->size(); ++i) values[instruction.results[i]] = (*results)[i];
      }
      const ir::Terminator& exit = block.terminator;
      if (exit.exit == ir::Exit::kReturn) return read(exit.operands);
      const ir::Edge& edge =
          exit.edges.at(exit.exit == ir::Exit::kBranch && values[exit.operands[0]] == 0 ? 1 : 0);
      arguments = read(edge.arguments);
      id = edge.target;
    }
  }

  std::optional<Numbers> Execute(const ir::Function& function, const ir::Instruction& instruction,
                                 Numbers operands) {
    switch (instruction.op) {
      case Op::kConstant: return Numbers{instruction.immediate};
      case Op::kScalar: return Numbers{scalar_};
      case Op::kDeviceId: return Numbers{item_};
      case Op::kLoad: return Numbers{cells_[{instruction.immediate, operands[0]}]};
      case Op::kStore: cells_[{instruction.immediate, operands[0]}] = operands[1]; return Numbers{};
      case Op::kBarrier: return Numbers{};
      case Op::kCall: return Call(module_.functions[instruction.As<ir::FunctionId>()], std::move(operands));
      case Op::kCheck:
        if (operands[0] != 0) return Numbers{};
        outcome_.site = instruction.immediate;
        outcome_.values.assign(operands.begin() + 1, operands.end() - 3);
        return std::nullopt;
      default:
        return Numbers{passes::Evaluate(instruction.op, instruction.immediate,
                                        function.values[instruction.operands[0]].type.kind,
                                        function.values[instruction.result()].type.kind, operands)
                           .value()};
    }
  }

  const ir::Module& module_;
  int32_t item_;
  int32_t scalar_;
  std::map<std::pair<int64_t, int64_t>, int64_t> cells_;
  Outcome outcome_;
};

}  // namespace

Outcome Interpret(const ir::Module& module, int32_t item, int32_t scalar) {
  return Interpreter(module, item, scalar).Run();
}

void AppendLines(const ir::Module& module, ir::LocationId location, std::vector<int>& lines) {
  for (const Frame& frame : ir::PathOf(module, location)) lines.push_back(frame.line);
}

}  // namespace kernlift::testing
