#include "translator/lower/sharing/hand_overs.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "translator/analysis/store_order.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/lower/sharing/loop_view.h"

namespace kernlift::lower {
namespace {

using ir::HandOver;
using ir::MemoryId;
using ir::Op;
using ir::ValueId;

/// One access to a global memory that the kernel writes.
struct SharedAccess {
  bool writes() const { return instruction->op != Op::kLoad; }

  const ir::Instruction* instruction = nullptr;
  MemoryId memory{};
  std::optional<int64_t> index;  ///< If it is a constant.
  bool synchronises = false;
  bool is_observed = false;  ///< It synchronises, and its value is used.
  bool acquires = false;     ///< Its value may also decide which accesses follow.
};

using SharedAccesses = std::vector<SharedAccess>;

class HandOverMarker {
 public:
  explicit HandOverMarker(ir::Module& module) : module_(module) {
    for (const ir::Function& function : module.functions) {
      ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
        if (!ir::IsAccess(each.op)) return;
        const ir::Memory& memory = module.memories[each.As<MemoryId>()];
        if (memory.space == ir::Space::kGlobal && !memory.is_log)
          accesses_[each.As<MemoryId>()].push_back({&each, each.As<MemoryId>()});
      });
    }
    std::erase_if(accesses_,
                  [](const auto& each) { return std::ranges::none_of(each.second, &SharedAccess::writes); });
    for (auto& [memory, accesses] : accesses_) {
      if (std::ranges::all_of(accesses,
                              [](const SharedAccess& each) { return each.instruction->op == Op::kStore; }))
        write_only_.insert(memory);
      for (SharedAccess& access : accesses) {
        access.synchronises = access.instruction->op == Op::kAtomic || module.memories[memory].is_volatile;
        by_instruction_[access.instruction] = &access;
      }
    }
  }

  void Run() {
    if (std::ranges::none_of(by_instruction_, [](const auto& each) { return each.second->synchronises; }))
      return;
    for (const ir::Function& function : module_.functions) Describe(function);
    MarkCycles();
    MarkData();
  }

 private:
  SharedAccess* Find(const ir::Instruction* instruction) const {
    const auto found = by_instruction_.find(instruction);
    return found == by_instruction_.end() ? nullptr : found->second;
  }

  void Describe(const ir::Function& function) {
    const Origins origins(function);
    const IdVector<ValueId, bool> is_deciding = FindDeciding(function, origins);
    const IdVector<ValueId, bool> is_used = ir::FindUsedValues(function);
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      SharedAccess* access = Find(&each);
      if (access == nullptr) return;
      access->index = origins.ConstantOf(each.operands[0]);
      access->is_observed = access->synchronises && !each.results.empty() && is_used[each.result()];
      access->acquires = access->is_observed && is_deciding[each.result()];
      if (IsOnlyAccess(each) && each.op == Op::kStore && IsTicket(origins, each.operands[0]))
        unshared_.insert(access->memory);
    });
  }

  bool IsOnlyAccess(const ir::Instruction& instruction) const {
    const SharedAccess* access = Find(&instruction);
    return access != nullptr && accesses_.at(access->memory).size() == 1;
  }

  /// Whether it is a store to a memory from which no item can learn what was stored.
  bool IsOnlyStoredTo(const ir::Instruction& instruction) const {
    const SharedAccess* access = Find(&instruction);
    return access != nullptr && write_only_.contains(access->memory);
  }

  /// Whether the value comes from a counter that only goes up, so that no two accesses get the same one.
  bool IsTicket(const Origins& origins, ValueId value) const {
    const ir::Instruction* draw = origins.DefinitionOf(value);
    return draw != nullptr && draw->op == Op::kAtomic && draw->atomic == ir::AtomicOp::kAdd &&
           IsOnlyAccess(*draw) && origins.ConstantOf(draw->operands[0]) &&
           origins.ConstantOf(draw->operands[1]) > 0;
  }

  /// The values on which it may depend whether and where a work item accesses memory. A place in an output
  /// that is only appended to is none. What leaves the function or may be loaded again is not followed,
  /// and counts.
  IdVector<ValueId, bool> FindDeciding(const ir::Function& function, const Origins& origins) const {
    std::vector<ValueId> pending;
    const auto add = [&](const auto& values) { pending.insert(pending.end(), values.begin(), values.end()); };
    for (const ir::Block& block : function.blocks) {
      add(block.terminator.operands);
      for (const ir::Instruction& each : block.instructions) {
        if (IsOnlyStoredTo(each)) {
          if (!IsOnlyAccess(each)) pending.push_back(each.operands[0]);
        } else if (ir::IsAccess(each.op) || each.op == Op::kCall) {
          add(each.operands);
        }
        if (each.op == Op::kSelect) pending.push_back(each.operands[0]);
      }
    }
    return ir::Reach(function.values.size(), std::move(pending), [&](ValueId value) {
      std::vector<ValueId> sources;
      if (const ir::Instruction* definition = origins.DefinitionOf(value)) sources = definition->operands;
      for (const Origins::Input& input : origins.InputsOf(value)) sources.push_back(input.value);
      return sources;
    });
  }

  /// The accesses that may follow one to the memory that passes the test.
  template <typename Test>
  std::vector<const SharedAccess*> After(MemoryId memory, const Test& test) const {
    const auto is_earlier = [&](const ir::Instruction& each) {
      const SharedAccess* access = Find(&each);
      return access != nullptr && access->memory == memory && std::invoke(test, *access);
    };
    std::vector<const SharedAccess*> later;
    for (const ir::Instruction* each : analysis::FindFollowers(module_, is_earlier)) {
      if (const SharedAccess* access = Find(each)) later.push_back(access);
    }
    return later;
  }

  void Raise(MemoryId memory, HandOver part) {
    module_.memories[memory].hand_over = std::max(module_.memories[memory].hand_over, part);
  }

  /// Updates of one kind whose values nobody uses give the same result in any order.
  static bool ShowsOrder(const SharedAccesses& accesses) {
    std::set<ir::AtomicOp> kinds;
    for (const SharedAccess& access : accesses) {
      if (access.is_observed) return true;
      if (!access.synchronises || !access.writes()) continue;
      kinds.insert(access.instruction->op == Op::kStore ? ir::AtomicOp::kExchange
                                                        : access.instruction->atomic);
    }
    return kinds.size() > 1 || kinds.contains(ir::AtomicOp::kExchange) ||
           kinds.contains(ir::AtomicOp::kCompareExchange);
  }

  /// Every device keeps the order of the accesses to one element.
  static bool HasOneElement(const SharedAccesses& accesses) {
    return accesses[0].index && std::ranges::all_of(accesses, [&](const SharedAccess& each) {
             return each.index == accesses[0].index;
           });
  }

  /// Items can disagree on the order of synchronising accesses only if their own orders can form a cycle, as
  /// when one sets `a` and reads `b`, and another sets `b` and reads `a`.
  void MarkCycles() {
    std::map<MemoryId, std::set<MemoryId>> followers;
    for (const auto& [memory, accesses] : accesses_) {
      if (!ShowsOrder(accesses)) continue;
      if (module_.memories[memory].is_volatile && !std::ranges::all_of(accesses, &SharedAccess::writes))
        Raise(memory, HandOver::kData);
      std::set<MemoryId>& later = followers[memory];
      for (const SharedAccess* access : After(memory, &SharedAccess::synchronises)) {
        if (access->synchronises) later.insert(access->memory);
      }
      if (HasOneElement(accesses)) later.erase(memory);
    }
    for (const auto& [middle, beyond] : followers) {
      for (auto& [first, later] : followers) {
        if (first != middle && later.contains(middle)) later.insert(beyond.begin(), beyond.end());
      }
    }
    for (const auto& [memory, later] : followers) {
      if (later.contains(memory)) Raise(memory, HandOver::kOrdered);
    }
  }

  /// Data is handed over if one item may access it and then write a signal, another may act on a signal and
  /// then access it, and one of the two writes it.
  void MarkData() {
    std::set<MemoryId> signals;
    std::map<std::pair<MemoryId, bool>, std::set<MemoryId>> acquired_before;
    for (const auto& [signal, accesses] : accesses_) {
      if (std::ranges::none_of(accesses, &SharedAccess::acquires)) continue;
      signals.insert(signal);
      for (const SharedAccess* access : After(signal, &SharedAccess::acquires))
        acquired_before[{access->memory, access->writes()}].insert(signal);
    }
    for (const auto& [later, acquired] : acquired_before) {
      const MemoryId data = later.first;
      if (unshared_.contains(data) || std::ranges::all_of(accesses_.at(data), &SharedAccess::synchronises))
        continue;
      const auto conflicts = [writes = later.second](const SharedAccess& each) {
        return writes || each.writes();
      };
      bool is_released = false;
      for (const SharedAccess* access : After(data, conflicts)) {
        if (!access->synchronises || !access->writes() || !signals.contains(access->memory)) continue;
        Raise(access->memory, HandOver::kSignal);
        is_released = true;
      }
      if (!is_released) continue;
      Raise(data, HandOver::kData);
      for (const MemoryId signal : acquired) Raise(signal, HandOver::kOrdered);
    }
  }

  ir::Module& module_;
  std::map<MemoryId, SharedAccesses> accesses_;
  std::map<const ir::Instruction*, SharedAccess*> by_instruction_;
  std::set<MemoryId> write_only_;
  std::set<MemoryId> unshared_;  ///< Those of which no two accesses reach one element.
};

}  // namespace

void MarkHandOvers(ir::Module& module) { HandOverMarker(module).Run(); }

}  // namespace kernlift::lower
