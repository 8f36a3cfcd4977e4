#include "translator/lower/slots/collector.h"

#include <utility>

namespace kernlift::lower {

using ir::MemoryId;
using ir::Op;
using ir::ValueId;

Collector::Collector(ir::Module& module, const std::string& name, uint32_t first, uint32_t spare,
                     std::vector<MemoryId> holders)
    : module_(module),
      first_(first),
      marks_(module.memories.Add({.name = name + " in use",
                                  .space = ir::Space::kPrivate,
                                  .element = Primitive::kByte,
                                  .slots = spare + 1,
                                  .capacity = 1,
                                  .holders = std::move(holders)})),
      next_(module.memories.Add({.name = name + " next", .space = ir::Space::kPrivate, .capacity = 1})) {}

ValueId Collector::ElementsOf(Coder& code, MemoryId memory, Sizes& known) const {
  if (const auto found = known.find(memory); found != known.end()) return found->second;
  ValueId slots = code.Int(static_cast<int32_t>(module_.memories[memory].slots));
  for (const MemoryId holder : module_.memories[memory].holders)
    slots = code.Binary(Op::kAdd, slots, ElementsOf(code, holder, known));
  return known[memory] = code.Binary(Op::kMul, slots, code.Make(Op::kCapacity, ir::kI32, {}, memory));
}

ValueId Collector::CountSlots(Coder& code, Sizes& known) const {
  return code.Binary(Op::kSub, ElementsOf(code, marks_, known), code.Int(1));
}

// Marking also reads the slots that no object has had yet, so those must be defined.
void Collector::Start(Coder& code) const {
  Sizes sizes;
  code.Do(Op::kStore, {code.Int(0), CountSlots(code, sizes)}, next_);
  for (const MemoryId holder : module_.memories[marks_].holders) {
    code.Repeat(sizes.at(holder), [&](ValueId index) { code.Do(Op::kStore, {index, code.Int(-1)}, holder); });
  }
}

void Collector::Mark(Coder& code, const std::vector<ValueId>& rivals) const {
  Sizes sizes;
  const ValueId count = CountSlots(code, sizes);
  const auto mark = [&](ValueId slot) {
    const ValueId offset = code.Make(Op::kSub, ir::kI32, {slot, code.Int(static_cast<int32_t>(first_))});
    code.Do(Op::kStore, {code.Select(code.Compare(Op::kBelow, offset, count), offset, count), code.Int(1)},
            marks_);
  };
  code.Repeat(count, [&](ValueId index) { code.Do(Op::kStore, {index, code.Int(0)}, marks_); });
  for (const ValueId rival : rivals) mark(rival);
  for (const MemoryId holder : module_.memories[marks_].holders) {
    code.Repeat(sizes.at(holder),
                [&](ValueId index) { mark(code.Make(Op::kLoad, ir::kI32, {index}, holder)); });
  }
}

ValueId Collector::Allocate(Coder& code, const std::vector<ValueId>& rivals) const {
  Sizes sizes;
  const ValueId count = CountSlots(code, sizes);
  const ir::BlockId search = code.AddBlock();
  const ir::BlockId exhausted = code.AddBlock();
  const ir::BlockId test = code.AddBlock();
  const ir::BlockId found = code.AddBlock();
  const ValueId offset = code.AddParameter(search, ir::kI32);
  code.Jump(search, {code.Make(Op::kLoad, ir::kI32, {code.Int(0)}, next_)});

  code.MoveTo(search);
  code.Branch(code.Compare(Op::kLt, offset, count), {test}, {exhausted});
  code.MoveTo(exhausted);
  Mark(code, rivals);
  code.Jump(search, {code.Int(0)});

  code.MoveTo(test);
  const ValueId following = code.Binary(Op::kAdd, offset, code.Int(1));
  const ValueId is_free =
      code.Compare(Op::kEq, code.Make(Op::kLoad, ir::kI32, {offset}, marks_), code.Int(0));
  code.Branch(is_free, {found}, {search, {following}});
  code.MoveTo(found);
  code.Do(Op::kStore, {code.Int(0), following}, next_);
  return code.Binary(Op::kAdd, code.Int(static_cast<int32_t>(first_)), offset);
}

}  // namespace kernlift::lower
