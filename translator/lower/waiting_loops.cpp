#include "translator/lower/waiting_loops.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "translator/api/codes.h"
#include "translator/ir/walk.h"
#include "translator/lower/loop_progress.h"
#include "translator/passes/edit.h"
#include "translator/support/format.h"

namespace kernlift::lower {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::ValueId;

/// An instruction that reads what a Java thread may change.
struct Poll {
  const ir::Instruction* instruction = nullptr;
  BlockId block{};
  std::string name;

  /// What depends on a reference, or on a read in another function, cannot be followed.
  bool IsOpaque() const { return instruction->op == Op::kCall || instruction->results.empty(); }
};

/// Whether a failure of the check may be meant to end a loop, unlike one of an index or a divisor.
bool MayBeDeliberate(const ExceptionRecipe& site) {
  constexpr auto kAccidents = std::to_array<std::string_view>(
      {"java/lang/ArrayIndexOutOfBoundsException", "java/lang/ArithmeticException",
       "java/lang/NullPointerException", ExceptionRecipe::kOverflow});
  return !site.AwaitsClass() && std::ranges::count(kAccidents, site.class_name) == 0;
}

/// Whether the poll only moves through the elements of an atomic array: it follows links in it, as in a
/// union-find, or searches it for a place to put a value, as in a hash table.
bool IsTraversal(const LoopView& view, const Poll& poll, const std::vector<Poll>& polls) {
  const ir::Instruction* access = view.origins.AccessOf(poll.instruction->result());
  if (access == nullptr) return false;
  const std::vector<ValueId>& carried = view.function.blocks[view.loop().header].parameters;
  const std::set<ValueId> varying = FollowData(view, {carried.begin(), carried.end()});
  std::set<ValueId> elements;
  bool inserts = false;
  for (const Poll& other : polls) {
    const ir::Instruction* its =
        other.IsOpaque() ? nullptr : view.origins.AccessOf(other.instruction->result());
    if (its == nullptr || its->immediate != access->immediate) continue;
    elements.insert(other.instruction->result());
    if (its->op != Op::kAtomic || its->atomic != ir::AtomicOp::kCompareExchange) continue;
    const ir::Instruction* put = view.origins.DefinitionOf(its->operands[2]);
    inserts |= varying.contains(its->operands[0]) && (put == nullptr || put->op != Op::kConstant);
  }
  const ValueId index = access->operands[0];
  return (inserts && varying.contains(index)) || FollowData(view, std::move(elements)).contains(index);
}

class WaitFinder {
 public:
  explicit WaitFinder(const ir::Module& module) : module_(module) {}

  Diagnostics Run() {
    const std::vector<FunctionId> callees_first = ir::CalleesFirst(module_);
    for (const FunctionId id : callees_first) polls_[id] = PollsOf(module_.functions[id]);
    for (const FunctionId id : std::views::reverse(callees_first)) {
      if (!polls_[id].empty()) Examine(id);
    }
    return std::move(diagnostics_);
  }

 private:
  std::vector<Poll> PollsOf(const ir::Function& function) {
    IdVector<ValueId, bool> is_used(function.values.size(), false);
    for (const ir::Block& block : function.blocks)
      ir::ForEachUse(block, [&](ValueId value) { is_used[value] = true; });
    std::vector<Poll> polls;
    for (const BlockId block : function.blocks.ids()) {
      for (const ir::Instruction& each : function.blocks[block].instructions) {
        if (each.op == Op::kVolatileRead) {
          polls.push_back({&each, block, module_.symbols[each.As<ir::SymbolId>()].name});
        } else if (each.op == Op::kCall && !polls_[each.As<FunctionId>()].empty()) {
          polls.push_back({&each, block, polls_[each.As<FunctionId>()][0].name});
        } else if (each.op == Op::kAtomic && is_used[each.result()]) {
          const ir::Memory& memory = module_.memories[each.As<ir::MemoryId>()];
          if (memory.space == ir::Space::kGlobal) polls.push_back({&each, block, memory.name});
        }
      }
    }
    return polls;
  }

  void Examine(FunctionId id) {
    const std::vector<Poll>& polls = polls_[id];
    for (const Poll& poll : polls) {
      if (poll.instruction->op == Op::kCall)
        callers_.try_emplace(poll.instruction->As<FunctionId>(), PathTo(id, poll));
    }
    const ir::Function& function = module_.functions[id];
    const ir::Cfg cfg(function);
    // A cycle with several entries is no loop that could be examined.
    if (!cfg.IsReducible()) return Report(id, polls[0]);
    const ir::Loops loops(function, cfg);
    const Origins origins(function);
    for (const ir::LoopId loop : loops.all().ids()) {
      if (const std::optional<Poll> poll = FindWait({function, cfg, loops, origins, loop}, polls))
        Report(id, *poll);
    }
  }

  std::optional<Poll> FindWait(const LoopView& view, std::vector<Poll> polls) const {
    std::erase_if(polls, [&](const Poll& poll) { return !view.Contains(poll.block); });
    if (polls.empty() || EndsUnaided(view, Tickets::kFew)) return std::nullopt;
    const bool is_queue = EndsUnaided(view, Tickets::kAny);
    for (const Poll& poll : polls) {
      if (poll.IsOpaque()) return poll;
      const bool is_addition =
          poll.instruction->op == Op::kAtomic && poll.instruction->atomic == ir::AtomicOp::kAdd;
      if (is_queue && is_addition) continue;
      if (DecidesEnd(view, FollowInfluence(view, {poll.instruction->result()})) &&
          !IsTraversal(view, poll, polls))
        return poll;
    }
    return std::nullopt;
  }

  /// A loop without an exit can only be meant to end by an exception, whichever that is.
  bool DecidesEnd(const LoopView& view, const Influence& influence) const {
    bool has_exit = false;
    for (const BlockId id : view.loop().blocks) {
      const ir::Block& block = view.function.blocks[id];
      const auto is_decided = [&](ValueId value) {
        return influence.blocks.contains(id) || influence.values.contains(value);
      };
      for (const ir::Instruction& each : block.instructions) {
        const bool may_throw =
            each.op == Op::kCall ||
            (each.op == Op::kCheck && MayBeDeliberate(module_.sites[each.As<ir::SiteId>()]));
        if (may_throw && !each.operands.empty() && is_decided(each.operands[0])) return true;
      }
      if (std::ranges::all_of(block.terminator.edges,
                              [&](const ir::Edge& edge) { return view.Contains(edge.target); }))
        continue;
      if (is_decided(block.terminator.operands[0])) return true;
      has_exit = true;
    }
    return !has_exit;
  }

  std::vector<Frame> PathTo(FunctionId id, const Poll& poll) {
    std::vector<Frame> path = ir::PathOf(module_, poll.instruction->location);
    path.insert(path.end(), callers_[id].begin(), callers_[id].end());
    return path;
  }

  void Report(FunctionId id, const Poll& poll) {
    std::string_view name = poll.name;
    for (const std::string_view inside : {".value", ".array"}) {
      if (name.ends_with(inside)) name.remove_suffix(inside.size());
    }
    std::vector<Frame> path = PathTo(id, poll);
    if (std::ranges::count(diagnostics_, path, &Diagnostic::path) > 0) return;
    diagnostics_.push_back(
        {.code = codes::kWaitingLoop,
         .cause =
             Format("a loop may wait for {} to change, and a device does not see what Java's threads store "
                    "during a launch",
                    name),
         .remedy =
             Format("Count the loop's trips in an int up to a bound, and launch again from Java until {} "
                    "changes. If the loop is not meant to wait, read the value once before it.",
                    name),
         .path = std::move(path)});
  }

  const ir::Module& module_;
  std::map<FunctionId, std::vector<Poll>> polls_;
  std::map<FunctionId, std::vector<Frame>> callers_;  ///< One path of calls to each function that polls.
  Diagnostics diagnostics_;
};

}  // namespace

Diagnostics FindWaitingLoops(const ir::Module& module) { return WaitFinder(module).Run(); }

void EraseVolatileReads(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    passes::Replacements replacements;
    size_t erased = 0;
    for (ir::Block& block : function.blocks) {
      erased += std::erase_if(block.instructions, [&](const ir::Instruction& each) {
        if (each.op != Op::kVolatileRead) return false;
        if (!each.results.empty()) replacements.Set(each.result(), each.operands[0]);
        return true;
      });
    }
    if (erased > 0) replacements.ApplyTo(function);
  }
}

}  // namespace kernlift::lower
