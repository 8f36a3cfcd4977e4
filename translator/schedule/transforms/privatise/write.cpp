#include "translator/schedule/transforms/privatise/write.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "translator/analysis/ranges.h"
#include "translator/ir/typing.h"
#include "translator/ir/walk.h"
#include "translator/schedule/codegen/items.h"

namespace kernlift::schedule {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::ValueId;

constexpr int32_t kFreeSlot = -1;

// The bits of the value that leaves an element as it is.
int64_t IdentityOf(AtomicOp op, ir::Type type) {
  if (type == ir::kF32 || type == ir::kF64) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double value = op == AtomicOp::kAdd ? -0.0 : op == AtomicOp::kMin ? kInfinity : -kInfinity;
    return type == ir::kF64 ? std::bit_cast<int64_t>(value)
                            : std::bit_cast<uint32_t>(static_cast<float>(value));
  }
  const analysis::Interval range = analysis::RangeOf(type);
  if (op == AtomicOp::kMin) return static_cast<int64_t>(range.high);
  if (op == AtomicOp::kMax) return static_cast<int64_t>(range.low);
  return op == AtomicOp::kAnd ? -1 : 0;
}

Op ArithmeticOf(AtomicOp op) {
  switch (op) {
    case AtomicOp::kAdd: return Op::kAdd;
    case AtomicOp::kMin: return Op::kMin;
    case AtomicOp::kMax: return Op::kMax;
    case AtomicOp::kAnd: return Op::kAnd;
    case AtomicOp::kOr: return Op::kOr;
    case AtomicOp::kXor: return Op::kXor;
    default: KL_UNREACHABLE();
  }
}

// A group's memory for one `PrivateCopy`. The spares of an element follow it.
struct Copy : PrivateCopy {
  ir::Type type;
  ir::MemoryId values{};
  ir::MemoryId owners{};  // Of a cache: the index that each slot stands for.
};

// The function that takes an index and an operand, and updates the group's copy if that has the element.
ir::Function UpdateFunction(const Copy& copy) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B1;
  ir::Function function{.name = "update"};
  function.inlining = ir::Inlining::kRequired;
  Writer code(function);
  const ValueId index = code.AddParameter(ir::kEntryBlock, ir::kI32);
  const ValueId operand = code.AddParameter(ir::kEntryBlock, copy.type);
  const auto update_slot = [&](ValueId slot) {
    const ValueId spare =
        code.Binary(Op::kAnd, code.Make(Op::kDeviceLocalId, ir::kI32), code.Number(copy.spares));
    code.Atomic(copy.op, copy.values, {code.Add(code.Times(slot, copy.spares + 1), spare), operand});
  };
  if (copy.is_cache) {
    const ValueId slot = code.Binary(Op::kUshr, code.Times(index, kGoldenRatio),
                                     code.Int(std::countl_zero(copy.capacity - 1)));
    const ValueId none = code.Int(kFreeSlot);
    const ValueId seen = code.Make(Op::kLoad, ir::kI32, {slot}, copy.owners);
    const auto claim = [&] {
      const ValueId found = code.Atomic(AtomicOp::kCompareExchange, copy.owners, {slot, none, index});
      return Values{code.Select(code.Compare(Op::kEq, found, none), index, found)};
    };
    const ValueId owner = code.If(code.Compare(Op::kEq, seen, none), claim, [&] { return Values{seen}; })[0];
    code.When(code.Compare(Op::kEq, owner, index), [&] { update_slot(slot); });
    code.When(code.Compare(Op::kNe, owner, index), [&] {
      code.Atomic(copy.op, copy.memory, {index, operand});
    });
  } else {
    update_slot(index);
  }
  code.End(ir::Exit::kReturn);
  return function;
}

// The item with each failing check turned into a return. It gives whether that happened.
ir::Function WithoutFaults(ir::Function item) {
  item.name = "item";
  item.inlining = ir::Inlining::kRequired;
  Writer code(item);
  code.ReturnAlways(false);
  code.ReturnAtFaults([&] { return Values{code.Bool(true)}; });
  return item;
}

ir::Function WithoutWrites(ir::Function item) {
  item.name = "fault";
  for (ir::Block& block : item.blocks) {
    std::erase_if(block.instructions, [](const ir::Instruction& instruction) {
      return instruction.op == Op::kStore || instruction.op == Op::kAtomic;
    });
  }
  return item;
}

class PrivateCopyWriter {
 public:
  PrivateCopyWriter(ir::Module& module, const Mapping& mapping, const Privatisation& privatisation)
      : module_(module),
        mapping_(mapping),
        privatisation_(privatisation),
        kernel_{.name = module.functions[ir::kKernelFunction].name},
        code_(kernel_),
        local_id_(code_.Make(Op::kDeviceLocalId, ir::kI32)) {}

  void Write() {
    ir::Function item = WithoutFaults(module_.functions[ir::kKernelFunction]);
    for (const PrivateCopy& array : privatisation_.copies) copies_.push_back(Redirect(array, item));
    const ir::FunctionId run = module_.functions.Add(std::move(item));
    const ir::FunctionId fault = module_.functions.Add(WithoutWrites(module_.functions[ir::kKernelFunction]));

    for (const Copy& copy : copies_) Clear(copy);
    Synchronise();
    const ValueId cover = code_.Word(word::Cover(0));
    const ValueId begin = code_.Multiply(code_.Make(Op::kDeviceGroupId, ir::kI32), cover);
    const ValueId count = code_.Binary(Op::kMin, cover, code_.Binary(Op::kSub, Items(), begin));
    Writer::Range turns = Share(count);
    if (privatisation_.group == 1) turns.unroll = 4;
    const ValueId failed = code_.For(turns, {code_.Int(-1)}, [&](ValueId turn, const Values& earlier) {
      const ValueId number = code_.Add(code_.Add(begin, local_id_), turn);
      return Values{code_.Select(code_.Call(module_, run, AxesOf(number))[0], number, earlier[0])};
    })[0];
    Synchronise();
    for (const Copy& copy : copies_) Merge(copy);
    code_.When(code_.Compare(Op::kLe, code_.Int(0), failed),
               [&] { code_.Call(module_, fault, AxesOf(failed)); });
    code_.End(ir::Exit::kReturn);
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
    module_.group_size = {privatisation_.group, 1, 1};
  }

 private:
  Copy Redirect(const PrivateCopy& array, ir::Function& item) {
    const std::string name = module_.memories[array.memory].name;
    const ir::Space space = privatisation_.group > 1 ? ir::Space::kLocal : ir::Space::kPrivate;
    Copy copy{array, TypeOfUpdates(module_.functions[ir::kKernelFunction], array.memory)};
    copy.values = module_.memories.Add({.name = name + "_tally",
                                        .space = space,
                                        .element = ir::PrimitiveFor(copy.type),
                                        .capacity = array.capacity * (array.spares + 1)});
    if (array.is_cache)
      copy.owners =
          module_.memories.Add({.name = name + "_owners", .space = space, .capacity = array.capacity});
    const bool is_direct = !array.is_cache && array.spares == 0;
    const auto target = is_direct ? static_cast<int64_t>(copy.values)
                                  : static_cast<int64_t>(module_.functions.Add(UpdateFunction(copy)));
    ir::ForEachInstruction(item, [&](ir::Instruction& instruction) {
      if (instruction.op != Op::kAtomic || instruction.As<ir::MemoryId>() != array.memory ||
          instruction.atomic != array.op)
        return;
      instruction.immediate = target;
      if (is_direct) return;
      instruction = {.op = Op::kCall,
                     .operands = instruction.operands,
                     .immediate = target,
                     .location = instruction.location};
    });
    return copy;
  }

  ValueId Slots(const Copy& copy) {
    return copy.is_cache ? code_.Number(copy.capacity) : code_.Word(word::Length(Index(copy.memory)));
  }

  void Clear(const Copy& copy) {
    ForEachBelow(code_.Times(Slots(copy), copy.spares + 1), [&](ValueId index) {
      code_.Do(Op::kStore, {index, code_.Constant(copy.type, IdentityOf(copy.op, copy.type))}, copy.values);
    });
    if (!copy.is_cache) return;
    ForEachBelow(Slots(copy), [&](ValueId slot) {
      code_.Do(Op::kStore, {slot, code_.Int(kFreeSlot)}, copy.owners);
    });
  }

  void Merge(const Copy& copy) {
    ForEachBelow(Slots(copy), [&](ValueId slot) {
      const ValueId first = code_.Times(slot, copy.spares + 1);
      ValueId value = code_.Make(Op::kLoad, copy.type, {first}, copy.values);
      for (uint32_t spare = 1; spare <= copy.spares; ++spare) {
        const ValueId other = code_.Make(Op::kLoad, copy.type, {code_.Plus(first, spare)}, copy.values);
        value = code_.Binary(ArithmeticOf(copy.op), value, other);
      }
      code_.When(IsChanged(copy, value), [&] {
        const ValueId index = copy.is_cache ? code_.Make(Op::kLoad, ir::kI32, {slot}, copy.owners) : slot;
        code_.Atomic(copy.op, copy.memory, {index, value});
      });
    });
  }

  // By its bits, since adding 0.0 changes -0.0.
  ValueId IsChanged(const Copy& copy, ValueId value) {
    const ir::Type type = copy.type == ir::kF64 || copy.type == ir::kI64 ? ir::kI64 : ir::kI32;
    const auto bits = [&](ValueId each) {
      return type == copy.type ? each : code_.Make(Op::kBitcast, type, {each});
    };
    const ValueId identity = code_.Constant(copy.type, IdentityOf(copy.op, copy.type));
    return code_.Compare(Op::kNe, bits(value), bits(identity));
  }

  void Synchronise() {
    if (privatisation_.group > 1) code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  }

  // This work item's turns at `count` things, as offsets from its own number.
  Writer::Range Share(ValueId count) {
    return {code_.Binary(Op::kSub, count, local_id_), privatisation_.group};
  }

  void ForEachBelow(ValueId count, const std::function<void(ValueId)>& visit) {
    code_.Repeat(Share(count), [&](ValueId turn) { visit(code_.Add(local_id_, turn)); });
  }

  ValueId Items() {
    ValueId items = code_.Int(1);
    for (size_t axis = 0; axis < mapping_.axes.size(); ++axis)
      items = code_.Multiply(items, code_.Word(word::Extent(axis)));
    return items;
  }

  Values AxesOf(ValueId number) { return Digits(code_, number, 0, mapping_); }

  ir::Module& module_;
  const Mapping& mapping_;
  const Privatisation& privatisation_;
  ir::Function kernel_;
  Writer code_;
  ValueId local_id_;
  std::vector<Copy> copies_;
};

}  // namespace

ir::Type TypeOfUpdates(const ir::Function& kernel, ir::MemoryId memory) {
  ir::Type type = ir::kI32;
  ir::ForEachInstruction(kernel, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::kAtomic && instruction.As<ir::MemoryId>() == memory)
      type = kernel.values[instruction.result()].type;
  });
  return type;
}

void RunWithPrivateCopies(ir::Module& module, const Mapping& mapping, const Privatisation& privatisation) {
  PrivateCopyWriter(module, mapping, privatisation).Write();
}

}  // namespace kernlift::schedule
