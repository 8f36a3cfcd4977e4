#include "translator/schedule/transforms/privatise/write.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/ranges.h"
#include "translator/ir/walk.h"
#include "translator/schedule/codegen/items.h"

namespace kernlift::schedule {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::ValueId;

// The value that leaves an element as it is.
int64_t IdentityOf(AtomicOp op, ir::Type type) {
  const analysis::Interval range = analysis::RangeOf(type);
  if (op == AtomicOp::kMin) return static_cast<int64_t>(range.high);
  if (op == AtomicOp::kMax) return static_cast<int64_t>(range.low);
  return op == AtomicOp::kAnd ? -1 : 0;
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

    ForEachElement([&](const PrivateCopy&, ir::MemoryId copy, ValueId index, ValueId identity) {
      code_.Do(Op::kStore, {index, identity}, copy);
    });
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
    ForEachElement([&](const PrivateCopy& array, ir::MemoryId copy, ValueId index, ValueId identity) {
      const ValueId value = code_.Make(Op::kLoad, code_.TypeOf(identity), {index}, copy);
      code_.When(code_.Compare(Op::kNe, value, identity), [&] {
        code_.Atomic(array.op, array.memory, {index, value});
      });
    });
    code_.When(code_.Compare(Op::kLe, code_.Int(0), failed),
               [&] { code_.Call(module_, fault, AxesOf(failed)); });
    code_.End(ir::Exit::kReturn);
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
    module_.group_size = {privatisation_.group, 1, 1};
  }

 private:
  ir::MemoryId Redirect(const PrivateCopy& array, ir::Function& item) {
    const ir::Memory real = module_.memories[array.memory];
    const ir::MemoryId copy =
        module_.memories.Add({.name = real.name + "_tally",
                              .space = privatisation_.group > 1 ? ir::Space::kLocal : ir::Space::kPrivate,
                              .element = real.element,
                              .capacity = array.capacity});
    ir::ForEachInstruction(item, [&](ir::Instruction& instruction) {
      if (instruction.op == Op::kAtomic && instruction.As<ir::MemoryId>() == array.memory &&
          instruction.atomic == array.op) {
        instruction.immediate = static_cast<int64_t>(copy);
      }
    });
    return copy;
  }

  void Synchronise() {
    if (privatisation_.group > 1) code_.Do(Op::kBarrier, {}, ir::kLocalFence);
  }

  // This work item's turns at `count` things, as offsets from its own number.
  Writer::Range Share(ValueId count) {
    return {code_.Binary(Op::kSub, count, local_id_), privatisation_.group};
  }

  template <typename Visit>
  void ForEachElement(const Visit& visit) {
    for (size_t i = 0; i < copies_.size(); ++i) {
      const PrivateCopy& array = privatisation_.copies[i];
      const ir::Type type = ir::TypeOf(module_.memories[array.memory].element);
      code_.Repeat(Share(code_.Word(word::Length(Index(array.memory)))), [&](ValueId turn) {
        visit(array, copies_[i], code_.Add(local_id_, turn),
              code_.Constant(type, IdentityOf(array.op, type)));
      });
    }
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
  std::vector<ir::MemoryId> copies_;
};

}  // namespace

void RunWithPrivateCopies(ir::Module& module, const Mapping& mapping, const Privatisation& privatisation) {
  PrivateCopyWriter(module, mapping, privatisation).Write();
}

}  // namespace kernlift::schedule
