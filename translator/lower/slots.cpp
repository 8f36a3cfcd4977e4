#include "translator/lower/slots.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "translator/api/codes.h"
#include "translator/ir/walk.h"
#include "translator/lower/coder.h"
#include "translator/lower/slot_roots.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using ir::BlockId;
using ir::FunctionId;
using ir::MemoryId;
using ir::Op;
using ir::ValueId;

namespace {

/// In one pool. Finding a free slot takes time in proportion.
constexpr uint64_t kMaxSlots = 1 << 14;
/// Of an array of the kernel's own objects whose length only the launch can tell. Slots are counted before
/// that.
constexpr uint32_t kMaxOpenLength = 64;

struct Allocation {
  FunctionId function{};
  BlockId block{};
  size_t index = 0;
  PoolId pool{};
  ir::LocationId location{};
  std::vector<ValueId> rivals;  ///< Live refs that may be earlier objects from here.
  bool may_be_held = false;     ///< Earlier ones may also be live in fields or elements.
  uint64_t first = 0;
  uint64_t count = 0;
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
        totals_(pools.size()) {
    for (const MemoryId memory : purposes.ids()) {
      if (purposes[memory].holds != kNo<PoolId>) holders_[purposes[memory].holds].push_back(memory);
    }
  }

  Result<> Run() {
    for (const FunctionId function : order_) FindAllocations(function);
    for (const PoolId pool : pools_.ids()) {
      if (!Size(pool)) return Unbounded();
    }
    for (const MemoryId memory : purposes_.ids()) {
      const PoolId pool = purposes_[memory].pool;
      if (pool != kNo<PoolId>) module_.memories[memory].slots = static_cast<uint32_t>(*totals_[pool]);
    }
    // Last first, since rewriting one moves the instructions after it.
    for (auto allocation = allocations_.rbegin(); allocation != allocations_.rend(); ++allocation)
      Rewrite(*allocation);
    ClearHolders();
    EraseRefs();
    return {};
  }

 private:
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
        Allocation& allocation = allocations_.emplace_back(
            Allocation{id, block, index, instruction.As<PoolId>(), instruction.location});
        const std::vector<ValueId> live = roots->LiveAcross(block, index);
        if (!live.empty() && roots->Repeats(block))
          FindRivals(allocation, instruction.result(), live, *roots);
      }
    }
  }

  void FindRivals(Allocation& allocation, ValueId made, const std::vector<ValueId>& live,
                  const SlotRoots& roots) const {
    const ir::Function& function = module_.functions[allocation.function];
    const std::vector<MemoryId>& holders = holders_[allocation.pool];
    IdVector<ValueId, bool> copies = roots.Copies({made});
    std::vector<ValueId> sources{made};
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      const bool is_call = instruction.op == Op::kCall && !holders.empty();
      const bool stores = is_call || instruction.op == Op::kStore;
      allocation.may_be_held |=
          stores && std::ranges::any_of(instruction.operands, [&](ValueId value) { return copies[value]; });
      if (is_call ||
          (instruction.op == Op::kLoad && std::ranges::count(holders, instruction.As<MemoryId>()) > 0)) {
        sources.insert(sources.end(), instruction.results.begin(), instruction.results.end());
      }
    });
    if (allocation.may_be_held) copies = roots.Copies(std::move(sources));
    std::ranges::copy_if(live, std::back_inserter(allocation.rivals),
                         [&](ValueId value) { return copies[value]; });
  }

  /// Finds the pool's number of slots, which needs that of the pools that hold it. False if there is no
  /// bound.
  bool Size(PoolId pool) {
    if (totals_[pool]) return *totals_[pool] > 0;
    totals_[pool] = 0;
    std::map<FunctionId, uint64_t> used;
    for (Allocation& allocation : allocations_) {
      if (allocation.pool != pool) continue;
      allocation.count = 1 + allocation.rivals.size();
      for (const MemoryId holder : allocation.may_be_held ? holders_[pool] : std::vector<MemoryId>()) {
        const PoolId owner = purposes_[holder].pool;
        if (!pools_[owner].length) module_.memories[holder].capacity = kMaxOpenLength;
        allocation.count += Size(owner) ? ElementsOf(holder) : kMaxSlots;
      }
      allocation.first = used[allocation.function];
      used[allocation.function] += allocation.count;
      if (used[allocation.function] > kMaxSlots) {
        culprit_ = &allocation;
        return false;
      }
    }
    std::map<FunctionId, uint64_t> base{{ir::kKernelFunction, pools_[pool].fixed_slots}};
    uint64_t total = 1;
    for (auto function = order_.rbegin(); function != order_.rend(); ++function) {
      const uint64_t end = base[*function] + used[*function];
      total = std::max(total, end);
      for (const FunctionId callee : callees_[*function]) base[callee] = std::max(base[callee], end);
    }
    for (Allocation& allocation : allocations_) {
      if (allocation.pool == pool) allocation.first += base[allocation.function];
    }
    totals_[pool] = total;
    return true;
  }

  uint64_t ElementsOf(MemoryId memory) const {
    return *totals_[purposes_[memory].pool] * module_.memories[memory].capacity;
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
    if (allocation.count == 1) {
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
              {allocation.may_be_held ? ScanForFreeSlot(code, allocation) : PickFreeSlot(code, allocation)});
  }

  static ValueId PickFreeSlot(Coder& code, const Allocation& allocation) {
    ValueId chosen = code.Int(static_cast<int32_t>(allocation.first + allocation.count - 1));
    for (uint64_t i = allocation.count - 1; i-- > 0;) {
      const ValueId slot = code.Int(static_cast<int32_t>(allocation.first + i));
      ValueId is_free = code.Bool(true);
      for (const ValueId rival : allocation.rivals)
        is_free = code.Binary(Op::kAnd, is_free, code.Compare(Op::kNe, rival, slot));
      chosen = code.Select(is_free, slot, chosen);
    }
    return chosen;
  }

  // Marks every slot that a rival or any holder names, live or not, and takes the first unmarked one.
  ValueId ScanForFreeSlot(Coder& code, const Allocation& allocation) {
    // The last mark takes the refs that name other slots.
    const MemoryId marks = module_.memories.Add({.name = pools_[allocation.pool].name + " in use",
                                                 .space = ir::Space::kPrivate,
                                                 .element = Primitive::kByte,
                                                 .capacity = static_cast<uint32_t>(allocation.count + 1)});
    const ValueId first = code.Int(static_cast<int32_t>(allocation.first));
    const ValueId count = code.Int(static_cast<int32_t>(allocation.count));
    const auto mark = [&](ValueId slot) {
      const ValueId offset = code.Make(Op::kSub, ir::kI32, {slot, first});
      code.Do(Op::kStore, {code.Select(code.Compare(Op::kBelow, offset, count), offset, count), code.Int(1)},
              marks);
    };
    code.Repeat(count, [&](ValueId index) { code.Do(Op::kStore, {index, code.Int(0)}, marks); });
    for (const ValueId rival : allocation.rivals) mark(rival);
    for (const MemoryId holder : holders_[allocation.pool]) {
      scanned_.insert(holder);
      code.Repeat(code.Int(static_cast<int32_t>(ElementsOf(holder))),
                  [&](ValueId index) { mark(code.Make(Op::kLoad, ir::kI32, {index}, holder)); });
    }
    const BlockId search = code.AddBlock();
    const BlockId found = code.AddBlock();
    const ValueId offset = code.AddParameter(search, ir::kI32);
    code.Jump(search, {code.Int(0)});
    code.MoveTo(search);
    const ValueId is_free =
        code.Compare(Op::kEq, code.Make(Op::kLoad, ir::kI32, {offset}, marks), code.Int(0));
    code.Branch(is_free, {found}, {search, {code.Binary(Op::kAdd, offset, code.Int(1))}});
    code.MoveTo(found);
    return code.Binary(Op::kAdd, first, offset);
  }

  /// A scan also reads the slots that no object has had yet, so those must be defined.
  void ClearHolders() {
    if (scanned_.empty()) return;
    ir::Function& kernel = module_.functions[ir::kKernelFunction];
    ir::Block entry = std::exchange(kernel.blocks[ir::kEntryBlock], {});
    const BlockId body = kernel.blocks.Add(std::move(entry));
    Coder code(kernel);
    for (const MemoryId holder : scanned_) {
      code.Repeat(code.Int(static_cast<int32_t>(ElementsOf(holder))), [&](ValueId index) {
        code.Do(Op::kStore, {index, code.Int(-1)}, holder);
      });
    }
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
  IdVector<PoolId, std::optional<uint64_t>> totals_;  ///< 0 while it is being found, or if there is none.
  std::vector<Allocation> allocations_;
  const Allocation* culprit_ = nullptr;
  std::set<MemoryId> scanned_;
};

}  // namespace

Result<> AssignSlots(ir::Module& module, const IdVector<PoolId, Pool>& pools,
                     const IdVector<MemoryId, Purpose>& purposes) {
  return SlotAssigner(module, pools, purposes).Run();
}

}  // namespace kernlift::lower
