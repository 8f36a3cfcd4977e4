#include "translator/lower/recursion/ref_pools.h"

#include <vector>

#include "translator/ir/walk.h"

namespace kernlift::lower {
namespace {

using Ref = RefPools::key_type;

class RefFlow {
 public:
  explicit RefFlow(const ir::Module& module) : module_(module) {}

  void Add(ir::FunctionId id, const Storage& storage) {
    const ir::Function& function = module_.functions[id];
    for (const ir::Block& block : function.blocks) {
      for (const ir::Edge& edge : block.terminator.edges)
        Link(id, edge.arguments, id, function.blocks[edge.target].parameters);
    }
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      if (each.op == ir::Op::kAllocate) sources_.push_back({{id, each.result()}, each.As<PoolId>()});
      if (each.op == ir::Op::kLoad && function.values[each.result()].type == ir::kRef)
        sources_.push_back({{id, each.result()}, storage.purposes()[each.As<ir::MemoryId>()].holds});
      if (each.op == ir::Op::kCall) AddCall(id, each);
    });
  }

  RefPools Solve() {
    RefPools pools;
    while (!sources_.empty()) {
      const auto [ref, pool] = sources_.back();
      sources_.pop_back();
      if (!pools.emplace(ref, pool).second) continue;
      for (const Ref& copy : copies_[ref]) sources_.emplace_back(copy, pool);
    }
    return pools;
  }

 private:
  void AddCall(ir::FunctionId caller, const ir::Instruction& call) {
    const auto id = call.As<ir::FunctionId>();
    const ir::Function& callee = module_.functions[id];
    Link(caller, call.operands, id, callee.blocks[ir::kEntryBlock].parameters);
    for (const ir::Block& block : callee.blocks) {
      if (block.terminator.exit == ir::Exit::kReturn)
        Link(id, block.terminator.operands, caller, call.results);
    }
  }

  void Link(ir::FunctionId giver, const std::vector<ir::ValueId>& given, ir::FunctionId taker,
            const std::vector<ir::ValueId>& taken) {
    for (size_t i = 0; i < given.size(); ++i) {
      if (module_.functions[giver].values[given[i]].type == ir::kRef)
        copies_[{giver, given[i]}].emplace_back(taker, taken.at(i));
    }
  }

  const ir::Module& module_;
  std::vector<std::pair<Ref, PoolId>> sources_;
  std::map<Ref, std::vector<Ref>> copies_;
};

}  // namespace

RefPools FindRefPools(const ir::Module& module, const std::set<ir::FunctionId>& functions,
                      const Storage& storage) {
  RefFlow flow(module);
  for (const ir::FunctionId id : functions) flow.Add(id, storage);
  return flow.Solve();
}

}  // namespace kernlift::lower
