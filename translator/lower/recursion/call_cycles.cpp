#include "translator/lower/recursion/call_cycles.h"

#include <ranges>

#include "translator/ir/walk.h"

namespace kernlift::lower {

using ir::FunctionId;

CallCycles::CallCycles(const ir::Module& module)
    : callees_(module.functions.size()), callers_(module.functions.size()) {
  Visit(module, ir::kKernelFunction);
}

// Calls nest no deeper than lowering has recursed already.
void CallCycles::Visit(const ir::Module& module, FunctionId function) {
  ir::ForEachInstruction(module.functions[function], [&](const ir::Instruction& call) {
    if (call.op != ir::Op::kCall) return;
    const auto callee = call.As<FunctionId>();
    const bool is_new = callers_[callee].empty();
    callees_[function].insert(callee);
    callers_[callee].insert(function);
    if (is_new) Visit(module, callee);
  });
  postorder_.push_back(function);
}

// Kosaraju's algorithm.
std::vector<std::set<FunctionId>> CallCycles::Find() const {
  std::vector<std::set<FunctionId>> cycles;
  std::set<FunctionId> placed;
  for (const FunctionId root : std::views::reverse(postorder_)) {
    if (placed.contains(root)) continue;
    std::set<FunctionId> component = Follow(callers_, root, placed);
    placed.insert(component.begin(), component.end());
    if (component.size() > 1 || callees_[root].contains(root)) cycles.push_back(std::move(component));
  }
  return cycles;
}

std::set<FunctionId> CallCycles::Follow(const Edges& edges, FunctionId start,
                                        const std::set<FunctionId>& excluded) {
  std::set<FunctionId> found{start};
  for (std::vector<FunctionId> pending{start}; !pending.empty();) {
    const FunctionId function = pending.back();
    pending.pop_back();
    for (const FunctionId next : edges[function]) {
      if (!excluded.contains(next) && found.insert(next).second) pending.push_back(next);
    }
  }
  return found;
}

}  // namespace kernlift::lower
