#include "translator/lower/slots/slots.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "translator/ir/walk.h"
#include "translator/lower/slots/collector.h"
#include "translator/lower/slots/slot_roots.h"
#include "translator/lower/values/coder.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::BlockId;
using ir::FunctionId;
using ir::MemoryId;
using ir::Op;
using ir::ValueId;

namespace {

struct Allocation {
  FunctionId function{};
  BlockId block{};
  size_t index = 0;
  PoolId pool{};
  ir::LocationId location{};
  ValueId made{};
  std::vector<ValueId> rivals;  ///< Live refs that may be earlier objects in the slots that it draws from.
  bool is_collected = false;    ///< Earlier ones may also be live in fields or elements.
  uint32_t first = 0;
};

class SlotAssigner {
 public:
  SlotAssigner(ir::Module& module, const IdVector<PoolId, Pool>& pools,
               const IdVector<MemoryId, Purpose>& purposes)
      : module_(module),
        pools_(pools),
        purposes_(purposes),
        order_(ir::CalleesFirst(module)),
        holders_(pools.size()),
        states_(pools.size(), State::kUnsized) {
    for (const MemoryId memory : purposes.ids()) {
      if (purposes[memory].holds == kNo<PoolId>) continue;
      holders_[purposes[memory].holds].push_back(memory);
      has_frames_ |= purposes[memory].pool == kNo<PoolId>;
    }
  }

  Result<> Run() {
    for (const FunctionId function : order_) FindAllocations(function);
    for (const PoolId pool : pools_.ids()) {
      if (!Size(pool)) return Unbounded();
    }
    // Last first, since rewriting one moves the instructions after it.
    for (auto allocation = allocations_.rbegin(); allocation != allocations_.rend(); ++allocation)
      Rewrite(*allocation);
    StartCollectors();
    EraseRefs();
    return {};
  }

 private:
  enum class State : uint8_t { kUnsized, kSizing, kSized };

  void FindAllocations(FunctionId id) {
    const ir::Function& function = module_.functions[id];
    std::unique_ptr<SlotRoots> roots;
    for (const BlockId block : function.blocks.ids()) {
      const std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
      for (size_t index = 0; index < instructions.size(); ++index) {
        const ir::Instruction& instruction = instructions[index];
        if (instruction.op == Op::kCall) callees_[id].insert(instruction.As<FunctionId>());
        if (instruction.op != Op::kAllocate) continue;
        if (!roots) roots = std::make_unique<SlotRoots>(function);
        Allocation& allocation = allocations_.emplace_back(Allocation{
            id, block, index, instruction.As<PoolId>(), instruction.location, instruction.result()});
        std::vector<ValueId> live = roots->LiveAcross(block, index);
        if ((live.empty() && !has_frames_) || !roots->Repeats(block)) continue;
        allocation.rivals = std::move(live);
        const IdVector<ValueId, bool> copies = roots->Copies({allocation.made});
        allocation.is_collected = MayBeStored(allocation, copies);
        if (!allocation.is_collected)
          std::erase_if(allocation.rivals, [&](ValueId each) { return !copies[each]; });
      }
    }
    if (id == ir::kKernelFunction && roots) FindCollectedRivals(*roots);
  }

  /// Only the kernel function both allocates and stores slots, since any other that does is inlined.
  bool MayBeStored(const Allocation& allocation, const IdVector<ValueId, bool>& copies) const {
    if (allocation.function != ir::kKernelFunction || holders_[allocation.pool].empty()) return false;
    bool may_be_stored = false;
    ir::ForEachInstruction(module_.functions[ir::kKernelFunction], [&](const ir::Instruction& instruction) {
      may_be_stored |=
          (instruction.op == Op::kCall || instruction.op == Op::kStore) &&
          std::ranges::any_of(instruction.operands, [&](ValueId value) { return copies[value]; });
    });
    return may_be_stored;
  }

  /// Keeps, of what is live at each collected allocation, the refs that may name its collector's slots.
  void FindCollectedRivals(const SlotRoots& roots) {
    std::map<PoolId, std::vector<Allocation*>> collected;
    for (Allocation& allocation : allocations_) {
      if (allocation.is_collected) collected[allocation.pool].push_back(&allocation);
    }
    for (const auto& [pool, allocations] : collected) {
      const std::vector<MemoryId>& holders = holders_[pool];
      std::vector<ValueId> sources;
      for (const Allocation* allocation : allocations) sources.push_back(allocation->made);
      ir::ForEachInstruction(module_.functions[ir::kKernelFunction], [&](const ir::Instruction& instruction) {
        if (instruction.op == Op::kCall ||
            (instruction.op == Op::kLoad && std::ranges::count(holders, instruction.As<MemoryId>()) > 0)) {
          sources.insert(sources.end(), instruction.results.begin(), instruction.results.end());
        }
      });
      const IdVector<ValueId, bool> copies = roots.Copies(std::move(sources));
      for (Allocation* allocation : allocations)
        std::erase_if(allocation->rivals, [&](ValueId value) { return !copies[value]; });
    }
  }

  /// Gives the pool's memories their slots. False if its objects can hold one another without end.
  bool Size(PoolId pool) {
    if (pool == kNo<PoolId>) return true;
    if (states_[pool] != State::kUnsized) return states_[pool] == State::kSized;
    states_[pool] = State::kSizing;
    const uint32_t first = PlaceUncollected(pool);
    uint32_t spare = 0;
    const Allocation* example = nullptr;
    for (const Allocation& allocation : allocations_) {
      if (allocation.pool != pool || !allocation.is_collected) continue;
      spare = std::max(spare, static_cast<uint32_t>(allocation.rivals.size() + 1));
      example = &allocation;
    }
    const std::vector<MemoryId> holders = example != nullptr ? holders_[pool] : std::vector<MemoryId>();
    if (!std::ranges::all_of(holders, [&](MemoryId holder) { return Size(purposes_[holder].pool); })) {
      if (culprit_ == nullptr) culprit_ = example;
      return false;
    }
    if (example != nullptr) collectors_.try_emplace(pool, module_, pools_[pool].name, first, spare, holders);
    for (const MemoryId memory : purposes_.ids()) {
      if (purposes_[memory].pool != pool) continue;
      module_.memories[memory].slots = std::max(first + spare, 1U);
      module_.memories[memory].holders = holders;
    }
    states_[pool] = State::kSized;
    return true;
  }

  /// Gives the number of slots that they take.
  uint32_t PlaceUncollected(PoolId pool) {
    std::map<FunctionId, uint32_t> used;
    for (Allocation& allocation : allocations_) {
      if (allocation.pool != pool || allocation.is_collected) continue;
      allocation.first = used[allocation.function];
      used[allocation.function] += static_cast<uint32_t>(allocation.rivals.size() + 1);
    }
    std::map<FunctionId, uint32_t> base{{ir::kKernelFunction, pools_[pool].fixed_slots}};
    uint32_t total = 0;
    for (auto function = order_.rbegin(); function != order_.rend(); ++function) {
      const uint32_t end = base[*function] + used[*function];
      total = std::max(total, end);
      for (const FunctionId callee : callees_[*function]) base[callee] = std::max(base[callee], end);
    }
    for (Allocation& allocation : allocations_) {
      if (allocation.pool == pool) allocation.first += base[allocation.function];
    }
    return total;
  }

  Diagnostic Unbounded() const {
    return {.code = codes::kUnboundedAllocation,
            .cause = Format("the {} objects made here can all stay alive, and a device has no heap",
                            pools_[culprit_->pool].name),
            .remedy = "Keep their fields in primitive arrays of a fixed size, and link them by index.",
            .path = ir::PathOf(module_, culprit_->location)};
  }

  void Rewrite(const Allocation& allocation) {
    ir::Function& function = module_.functions[allocation.function];
    ir::Block& block = function.blocks[allocation.block];
    const auto at = block.instructions.begin() + static_cast<ptrdiff_t>(allocation.index);
    if (!allocation.is_collected && allocation.rivals.empty()) {
      at->op = Op::kConstant;
      at->immediate = static_cast<int64_t>(allocation.first);
      return;
    }
    ir::Block rest{{at->result()}, {at + 1, block.instructions.end()}, std::move(block.terminator)};
    block.instructions.erase(at, block.instructions.end());
    block.terminator = {};
    const BlockId after = function.blocks.Add(std::move(rest));
    Coder code(function);
    code.MoveTo(allocation.block);
    code.SetLocation(allocation.location);
    code.Jump(after,
              {allocation.is_collected ? collectors_.at(allocation.pool).Allocate(code, allocation.rivals)
                                       : PickFreeSlot(code, allocation)});
  }

  static ValueId PickFreeSlot(Coder& code, const Allocation& allocation) {
    ValueId chosen = code.Int(static_cast<int32_t>(allocation.first + allocation.rivals.size()));
    for (size_t i = allocation.rivals.size(); i-- > 0;) {
      const ValueId slot = code.Int(static_cast<int32_t>(allocation.first + i));
      ValueId is_free = code.Bool(true);
      for (const ValueId rival : allocation.rivals)
        is_free = code.Binary(Op::kAnd, is_free, code.Compare(Op::kNe, rival, slot));
      chosen = code.Select(is_free, slot, chosen);
    }
    return chosen;
  }

  void StartCollectors() {
    if (collectors_.empty()) return;
    ir::Function& kernel = module_.functions[ir::kKernelFunction];
    ir::Block entry = std::exchange(kernel.blocks[ir::kEntryBlock], {});
    const BlockId body = kernel.blocks.Add(std::move(entry));
    Coder code(kernel);
    for (const auto& [pool, collector] : collectors_) collector.Start(code);
    code.Jump(body);
  }

  void EraseRefs() {
    module_.form = ir::Form::kScalar;
    for (ir::Memory& memory : module_.memories) memory.holds_refs = false;
    for (ir::Function& function : module_.functions) {
      std::ranges::replace(function.results, ir::kRef, ir::kI32);
      for (ir::Value& value : function.values) {
        if (value.type == ir::kRef) value.type = ir::kI32;
      }
      ir::ForEachInstruction(function, [](ir::Instruction& instruction) {
        if (instruction.op != Op::kSlotIndex) return;
        // A copy, which simplifying removes.
        instruction.op = Op::kOr;
        instruction.operands.push_back(instruction.operands[0]);
      });
    }
  }

  ir::Module& module_;
  const IdVector<PoolId, Pool>& pools_;
  const IdVector<MemoryId, Purpose>& purposes_;
  std::vector<FunctionId> order_;
  std::map<FunctionId, std::set<FunctionId>> callees_;
  IdVector<PoolId, std::vector<MemoryId>> holders_;
  IdVector<PoolId, State> states_;
  std::vector<Allocation> allocations_;
  bool has_frames_ =
      false;  ///< A recursion's stack, which is in no pool, keeps objects alive that no ref names.
  const Allocation* culprit_ = nullptr;
  std::map<PoolId, Collector> collectors_;
};

}  // namespace

Result<> AssignSlots(ir::Module& module, const IdVector<PoolId, Pool>& pools,
                     const IdVector<MemoryId, Purpose>& purposes) {
  return SlotAssigner(module, pools, purposes).Run();
}

}  // namespace kernlift::lower
