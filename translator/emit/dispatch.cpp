#include "translator/emit/dispatch.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "translator/ir/cfg.h"

namespace kernlift::emit {
namespace {

using ir::BlockId;
using BlockSet = std::unordered_set<BlockId>;

struct Cycle {
  BlockSet blocks;
  std::vector<BlockId> entries;
};

std::vector<BlockId> Postorder(const ir::Function& function, const std::vector<BlockId>& region) {
  BlockSet unseen(region.begin(), region.end());
  std::vector<BlockId> order;
  std::vector<std::pair<BlockId, size_t>> stack;
  for (const BlockId root : region) {
    if (unseen.erase(root) != 0) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto& [block, next] = stack.back();
      const std::vector<ir::Edge>& edges = function.blocks[block].terminator.edges;
      if (next == edges.size()) {
        order.push_back(block);
        stack.pop_back();
      } else if (const BlockId target = edges[next++].target; unseen.erase(target) != 0) {
        stack.emplace_back(target, 0);
      }
    }
  }
  return order;
}

/// The strongly connected components of `region`, by Kosaraju's algorithm.
std::vector<std::vector<BlockId>> Components(const ir::Function& function, const ir::Cfg& cfg,
                                             const std::vector<BlockId>& region) {
  const std::vector<BlockId> order = Postorder(function, region);
  BlockSet unseen(region.begin(), region.end());
  std::vector<std::vector<BlockId>> components;
  for (auto root = order.rbegin(); root != order.rend(); ++root) {
    if (unseen.erase(*root) == 0) continue;
    std::vector<BlockId> component{*root};
    for (size_t i = 0; i < component.size(); ++i) {
      for (const BlockId from : cfg.Predecessors(component[i])) {
        if (unseen.erase(from) != 0) component.push_back(from);
      }
    }
    if (component.size() > 1) components.push_back(std::move(component));
  }
  return components;
}

/// The cycles within a cycle are those that remain without its entries.
std::vector<Cycle> FindIrreducibleCycles(const ir::Function& function, const ir::Cfg& cfg) {
  std::vector<Cycle> cycles;
  std::vector<std::vector<BlockId>> regions{cfg.order()};
  while (!regions.empty()) {
    const std::vector<std::vector<BlockId>> components = Components(function, cfg, regions.back());
    regions.pop_back();
    for (const std::vector<BlockId>& component : components) {
      Cycle cycle{{component.begin(), component.end()}};
      std::vector<BlockId>& inner = regions.emplace_back();
      const auto is_inside = [&](BlockId block) { return cycle.blocks.contains(block); };
      for (const BlockId block : component) {
        (std::ranges::all_of(cfg.Predecessors(block), is_inside) ? inner : cycle.entries).push_back(block);
      }
      if (cycle.entries.size() > 1) cycles.push_back(std::move(cycle));
    }
  }
  return cycles;
}

void AddHeader(ir::Function& function, const ir::Cfg& cfg, const Cycle& cycle) {
  ir::Builder builder(function);
  const BlockId header = builder.AddBlock();
  const ir::ValueId selector = builder.AddParameter(header, ir::kI32);
  function.values[selector].name = "entry";
  builder.MoveTo(header);
  Dispatch(builder, selector, cycle.entries);
  for (size_t i = 0; i < cycle.entries.size(); ++i) {
    const BlockId entry = cycle.entries[i];
    const std::vector<ir::ValueId> parameters = std::exchange(function.blocks[entry].parameters, {});
    const auto add_door = [&] {
      builder.MoveTo(builder.AddBlock());
      function.blocks[builder.block()].parameters = parameters;
      builder.Jump(header, {builder.Int(static_cast<int32_t>(i))});
      return builder.block();
    };
    const BlockId from_outside = add_door();
    const BlockId from_inside = add_door();
    for (const BlockId from : cfg.Predecessors(entry)) {
      for (ir::Edge& edge : function.blocks[from].terminator.edges) {
        if (edge.target == entry) edge.target = cycle.blocks.contains(from) ? from_inside : from_outside;
      }
    }
  }
}

}  // namespace

void Dispatch(ir::Builder& builder, ir::ValueId selector, std::span<const BlockId> targets) {
  struct Choice {
    BlockId block;
    size_t begin;
    size_t end;
  };
  std::vector<Choice> pending{{builder.block(), 0, targets.size()}};
  const auto choose = [&](size_t begin, size_t end) {
    if (end - begin == 1) return ir::Edge{targets[begin]};
    pending.push_back({builder.AddBlock(), begin, end});
    return ir::Edge{pending.back().block};
  };
  while (!pending.empty()) {
    const auto [block, begin, end] = pending.back();
    pending.pop_back();
    const size_t middle = (begin + end) / 2;
    const ir::Edge low = choose(begin, middle);
    const ir::Edge high = choose(middle, end);
    builder.MoveTo(block);
    builder.Branch(builder.Compare(ir::Op::kLt, selector, builder.Int(static_cast<int32_t>(middle))), low,
                   high);
  }
}

void MakeReducible(ir::Function& function) {
  const ir::Cfg cfg(function);
  if (cfg.IsReducible()) return;
  for (const Cycle& cycle : FindIrreducibleCycles(function, cfg)) AddHeader(function, cfg, cycle);
}

}  // namespace kernlift::emit
