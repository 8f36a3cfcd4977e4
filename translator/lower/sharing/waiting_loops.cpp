#include "translator/lower/sharing/waiting_loops.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "translator/ir/walk.h"
#include "translator/lower/sharing/loop_progress.h"
#include "translator/lower/sharing/step_budget.h"
#include "translator/passes/edit.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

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
  return !site.AwaitsClass() && !site.BailsOut() && std::ranges::count(kAccidents, site.class_name) == 0;
}

/// The blocks of a loop that do not belong to a retry.
std::vector<BlockId> BlocksOutsideRetries(const LoopView& view, const std::set<ir::LoopId>& retries) {
  std::vector<BlockId> blocks = view.loop().blocks;
  std::erase_if(blocks, [&](BlockId block) { return retries.contains(view.loops.Innermost(block)); });
  return blocks;
}

class WaitFinder {
 public:
  explicit WaitFinder(ir::Module& module) : module_(module) {}

  Result<std::map<int32_t, Diagnostic>> Run(Storage& storage) {
    const std::vector<FunctionId> callees_first = ir::CalleesFirst(module_);
    for (const FunctionId id : callees_first) {
      polls_[id] = PollsOf(module_.functions[id]);
      if (HasLoops(module_.functions[id])) looping_.insert(id);
    }
    for (const FunctionId id : std::views::reverse(callees_first)) {
      if (!polls_[id].empty()) Examine(id);
    }
    if (!refusals_.empty()) return std::move(refusals_);
    if (!waits_.empty()) {
      const ir::Memory cell{
          .name = "steps", .space = ir::Space::kPrivate, .element = Primitive::kLong, .capacity = 1};
      EnforceStepBudget(module_, std::move(watches_), storage.MemoryFor("step budget", cell));
    }
    return std::move(waits_);
  }

 private:
  std::vector<Poll> PollsOf(const ir::Function& function) {
    const IdVector<ValueId, bool> is_used = ir::FindUsedValues(function);
    std::vector<Poll> polls;
    for (const BlockId block : function.blocks.ids()) {
      for (const ir::Instruction& each : function.blocks[block].instructions) {
        if (each.op == Op::kVolatileRead) {
          polls.push_back({&each, block, module_.symbols[each.As<ir::SymbolId>()].name});
        } else if (each.op == Op::kCall && !polls_[each.As<FunctionId>()].empty()) {
          polls.push_back({&each, block, polls_[each.As<FunctionId>()][0].name});
        } else if (each.op == Op::kAtomic && is_used[each.result()]) {
          const ir::Memory& memory = module_.memories[each.As<ir::MemoryId>()];
          if (memory.space == ir::Space::kGlobal && !memory.is_log)
            polls.push_back({&each, block, memory.name});
        }
      }
    }
    return polls;
  }

  bool CallsLoop(const ir::Block& block) const {
    return std::ranges::any_of(block.instructions, [&](const ir::Instruction& each) {
      return each.op == Op::kCall && looping_.contains(each.As<FunctionId>());
    });
  }

  bool HasLoops(const ir::Function& function) const {
    // The blocks are in reverse postorder, so only a cycle has an edge that leads back.
    for (const BlockId id : function.blocks.ids()) {
      const auto leads_back = [&](const ir::Edge& edge) { return edge.target <= id; };
      const ir::Block& block = function.blocks[id];
      if (CallsLoop(block) || std::ranges::any_of(block.terminator.edges, leads_back)) return true;
    }
    return false;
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
    if (!cfg.IsReducible()) return Refuse(id, polls[0]);
    const ir::Loops loops(function, cfg);
    const Origins origins(function);
    std::set<ir::LoopId> retries;
    for (const ir::LoopId loop : loops.all().ids()) {
      const LoopView view{function, cfg, loops, origins, loop};
      if (IsRetry(view)) {
        retries.insert(loop);
        continue;
      }
      for (const Poll& poll : polls) {
        if (view.Contains(poll.block)) Follow(id, view, poll, BlocksOutsideRetries(view, retries));
      }
    }
  }

  /// Watches those of the loop's `blocks` whose work the poll may cut short: all if it may end the loop, and
  /// else the inner loops that it may end or skip.
  void Follow(FunctionId id, const LoopView& view, const Poll& poll, std::vector<BlockId> blocks) {
    const Influence influence =
        poll.IsOpaque() ? Influence() : FollowInfluence(view, {poll.instruction->result()});
    if (poll.IsOpaque() || DecidesEnd(view, influence)) {
      if (IsSpin(view, [this](const ir::Instruction& each) { return ThrowsDeliberately(each); }))
        return Refuse(id, poll);
    } else {
      std::erase_if(blocks, [&](BlockId block) {
        const bool repeats = view.loops.Innermost(block) != view.id;
        const ir::Block& code = view.function.blocks[block];
        const auto is_passed = [&](const ir::Instruction& each) {
          return each.op == Op::kCall && std::ranges::any_of(each.operands, [&](ValueId operand) {
                   return influence.values.contains(operand);
                 });
        };
        if (influence.blocks.contains(block)) return !repeats && !CallsLoop(code);
        return !CallsLoop(code) || std::ranges::none_of(code.instructions, is_passed);
      });
    }
    if (blocks.empty()) return;
    Watch& watch = watches_[id];
    watch.blocks.insert(blocks.begin(), blocks.end());
    if (!watch.polls.contains(poll.instruction)) watch.polls[poll.instruction] = AddSite(id, poll);
  }

  bool ThrowsDeliberately(const ir::Instruction& instruction) const {
    return instruction.op == Op::kCheck && MayBeDeliberate(module_.sites[instruction.As<ir::SiteId>()]);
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
        const bool may_throw = each.op == Op::kCall || ThrowsDeliberately(each);
        if (may_throw && !each.operands.empty() && is_decided(each.operands[0])) return true;
      }
      if (!view.Leaves(id)) continue;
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

  void Refuse(FunctionId id, const Poll& poll) {
    const std::string_view name = NameOfAtomic(poll.name);
    std::vector<Frame> path = PathTo(id, poll);
    if (std::ranges::count(refusals_, path, &Diagnostic::path) > 0) return;
    refusals_.push_back(
        {.code = codes::kWaitingLoop,
         .cause = Format("a loop may wait for {} to change, and {}", name, kBlindness),
         .remedy =
             Format("Count the loop's trips up to a bound, and launch again from Java until {} changes. "
                    "If the loop is not meant to wait, read the value once before it.",
                    name),
         .path = std::move(path)});
  }

  ir::SiteId AddSite(FunctionId id, const Poll& poll) {
    const std::string name(NameOfAtomic(poll.name));
    const ir::SiteId site = module_.sites.Add({name, ExceptionRecipe::kWait});
    waits_[static_cast<int32_t>(site)] = {
        .code = codes::kWaitingLoop,
        .cause =
            Format("a work item has spent {} billion steps in a loop that may wait for {} to change, and {}",
                   kStepBudget / 1'000'000'000, name, kBlindness),
        .remedy = Format("Give each work item less to do, and launch again from Java until {} changes or the "
                         "work is done. If the loop is not meant to wait, read the value once before it.",
                         name),
        .path = PathTo(id, poll)};
    return site;
  }

  static constexpr std::string_view kBlindness =
      "a device does not see what Java's threads store during a launch";

  ir::Module& module_;
  std::map<FunctionId, std::vector<Poll>> polls_;
  std::map<FunctionId, std::vector<Frame>> callers_;  ///< One path of calls to each function that polls.
  std::set<FunctionId> looping_;                      ///< Those that have a loop, or call one that has.
  std::map<FunctionId, Watch> watches_;
  std::map<int32_t, Diagnostic> waits_;
  Diagnostics refusals_;
};

}  // namespace

Result<std::map<int32_t, Diagnostic>> LimitWaitingLoops(ir::Module& module, Storage& storage) {
  return WaitFinder(module).Run(storage);
}

std::string_view NameOfAtomic(std::string_view name) {
  for (const std::string_view inside : {".value", ".array"}) {
    if (name.ends_with(inside)) name.remove_suffix(inside.size());
  }
  return name;
}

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
