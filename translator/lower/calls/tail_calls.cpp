#include "translator/lower/calls/tail_calls.h"

#include <algorithm>
#include <map>
#include <span>

#include "translator/lower/heap/throwing.h"

namespace kernlift::lower {
namespace {

using ir::Op;
using ir::ValueId;

/// Stands for a result that the code can only pass on, and equals no constant of a `boolean`.
constexpr int64_t kAnyResult = INT64_MIN;

/// Follows the code after a call, as far as it only moves and tests what is known.
class Epilogue {
 public:
  explicit Epilogue(const ir::Function& function) : function_(function) {}

  /// Whether it returns `result` if the call gave that.
  bool Returns(const ir::Block& start, const ir::Instruction& call, int64_t result) {
    for (const ValueId value : call.results) known_[value] = result;
    const ir::Block* block = &start;
    auto rest =
        std::span(start.instructions).subspan(static_cast<size_t>(&call - start.instructions.data()) + 1);
    for (size_t hops = 0; hops <= function_.blocks.size(); ++hops) {
      if (!std::ranges::all_of(rest, [&](const ir::Instruction& each) { return Compute(each); }))
        return false;
      const ir::Terminator& exit = block->terminator;
      if (exit.exit == ir::Exit::kReturn) return exit.operands.empty() || known_[exit.operands[0]] == result;
      const bool branches = exit.exit == ir::Exit::kBranch && known_[exit.operands[0]].has_value();
      if (!branches && exit.exit != ir::Exit::kJump) return false;
      const ir::Edge& edge = exit.edges[branches && known_[exit.operands[0]] == 0 ? 1 : 0];
      block = &function_.blocks[edge.target];
      rest = block->instructions;
      const auto before = known_;
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const auto passed = before.find(edge.arguments[i]);
        known_[block->parameters[i]] = passed == before.end() ? std::nullopt : passed->second;
      }
    }
    return false;
  }

 private:
  /// Constants are left over from coverage probes. In `return a && f()`, compilers test what `f` gives.
  bool Compute(const ir::Instruction& instruction) {
    if (instruction.op == Op::kConstant) {
      known_[instruction.result()] = instruction.immediate;
      return instruction.immediate != kAnyResult;
    }
    if (instruction.op != Op::kEq && instruction.op != Op::kNe) return false;
    const std::optional<int64_t> left = known_[instruction.operands[0]];
    const std::optional<int64_t> right = known_[instruction.operands[1]];
    known_[instruction.result()] = (left == right) == (instruction.op == Op::kEq) ? 1 : 0;
    return left && right && left != kAnyResult && right != kAnyResult &&
           function_.values[instruction.operands[0]].type.IsInteger();
  }

  const ir::Function& function_;
  std::map<ValueId, std::optional<int64_t>> known_;
};

}  // namespace

bool IsTailCall(Scope& scope, classfile::ResolvedMethod method, const ir::Function& lifted,
                const ir::Block& block, const ir::Instruction& call, const Data& arguments) {
  if (call.op != Op::kInvoke && call.op != Op::kInvokeVirtual) return false;
  const classfile::Method& self = *method.method;
  const ir::Symbol& symbol = scope.tables.module().symbols[call.As<ir::SymbolId>()];
  if (symbol.name != self.name || symbol.descriptor != self.descriptor || self.name == "<init>") return false;
  const auto returns = [&](int64_t result) { return Epilogue(lifted).Returns(block, call, result); };
  if (self.descriptor.ends_with(")Z") ? !returns(0) || !returns(1) : !returns(kAnyResult)) return false;
  const classfile::ResolvedMethod declared =
      scope.classes.ResolveMethod({symbol.owner, symbol.name, symbol.descriptor});
  if (call.op == Op::kInvoke) return declared.method == &self;
  return std::ranges::all_of(arguments[0].objects, [&](const Object& receiver) {
    const Sort& sort = scope.SortOf(receiver);
    return sort.kind != Sort::Kind::kUnknown && sort.kind != Sort::Kind::kClosure &&
           scope.classes.SelectMethod(sort.class_name, declared).method == &self;
  });
}

ValueId Deepen(Scope& scope, ValueId depth) {
  constexpr int32_t kMaxTailCalls = 1 << 20;
  Coder& code = scope.code;
  Require(scope, code.Compare(Op::kLt, depth, code.Int(kMaxTailCalls)),
          scope.tables.Intern(ExceptionRecipe{ExceptionRecipe::kOverflow, "()V"}));
  return code.Binary(Op::kAdd, depth, code.Int(1));
}

}  // namespace kernlift::lower
