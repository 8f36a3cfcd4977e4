#include "translator/schedule/transforms/balance/write.h"

#include <bit>
#include <utility>

#include "translator/ir/typing.h"
#include "translator/schedule/codegen/items.h"
#include "translator/schedule/transforms/balance/row_parts.h"
#include "translator/support/invariant.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

class BalancedGroup {
 public:
  BalancedGroup(ir::Module& module, const Mapping& mapping, const BalancedRows& rows, const RowParts& parts)
      : module_(module),
        mapping_(mapping),
        rows_(rows),
        parts_(parts),
        kernel_{.name = module.functions[ir::kKernelFunction].name},
        code_(kernel_) {}

  void Write(const std::optional<Values>& terms) {
    member_ = code_.Binary(Op::kAnd, code_.Make(Op::kDeviceLocalId, ir::kI32, {}, 0),
                           code_.Number(rows_.group - 1));
    origin_ = code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 0), rows_.group);
    axis_ = code_.Add(origin_, member_);
    const ValueId is_inside = IsInside(code_, mapping_, {axis_});
    context_ = code_.If(is_inside, [&] { return Call(parts_.Start(), {axis_}); });
    const ValueId is_long =
        code_.Binary(Op::kAnd, code_.Compare(Op::kLt, code_.Int(rows_.short_row), context_[0]),
                     code_.Compare(Op::kLe, context_[0], code_.Int(BalancedRows::kLongestRow)));
    length_ = code_.Select(is_long, context_[0], code_.Int(0));
    context_.erase(context_.begin());
    const ValueId is_done = terms ? ShareTerms(*terms, is_long) : ShareIterations(is_long);

    ir::Function item = std::move(module_.functions[ir::kKernelFunction]);
    item.name = "item";
    item.is_item = true;
    code_.When(code_.Binary(Op::kAnd, is_inside, code_.Not(is_done)),
               [&] { Call(std::move(item), {axis_}); });
    code_.End(ir::Exit::kReturn);
    module_.functions[ir::kKernelFunction] = std::move(kernel_);
    module_.group_size = {rows_.group, 1, 1};
  }

 private:
  Values Call(ir::Function function, Values arguments) {
    return code_.Call(module_, module_.functions.Add(std::move(function)), std::move(arguments));
  }

  ir::MemoryId AddLocal(const std::string& name, ir::Type type, uint32_t capacity) {
    return module_.memories.Add(
        {.name = name, .space = ir::Space::kLocal, .element = ir::PrimitiveFor(type), .capacity = capacity});
  }

  void Barrier() { code_.Do(Op::kBarrier, {}, ir::kLocalFence); }

  // Finds where this item's row begins and how long all are, and shows every row to the group. A group
  // without a long row only passes the barriers.
  void LayOutRows(ValueId is_long) {
    const ValueId zero = code_.Int(0);
    const ir::MemoryId any = AddLocal("any", ir::kI32, 1);
    const ir::MemoryId lengths = AddLocal("lengths", ir::kI32, rows_.group);
    begins_ = AddLocal("begins", ir::kI32, rows_.group);
    code_.When(code_.Compare(Op::kEq, member_, zero), [&] { code_.Do(Op::kStore, {zero, zero}, any); });
    code_.Do(Op::kStore, {member_, length_}, lengths);
    for (const ValueId value : context_)
      contexts_.push_back(AddLocal("context", code_.TypeOf(value), rows_.group));
    Barrier();
    code_.When(is_long, [&] {
      code_.Atomic(ir::AtomicOp::kOr, any, {zero, code_.Number(rows_.group)});
      for (size_t i = 0; i < context_.size(); ++i) code_.StoreKept(contexts_[i], member_, context_[i]);
    });
    Barrier();
    const Values sums = code_.For(
        {code_.Make(Op::kLoad, ir::kI32, {zero}, any)}, {zero, zero}, [&](ValueId other, const Values& now) {
          const ValueId sum = code_.Add(now[1], code_.Make(Op::kLoad, ir::kI32, {other}, lengths));
          return Values{code_.Select(code_.Compare(Op::kEq, other, member_), now[1], now[0]), sum};
        });
    begin_ = sums[0];
    total_ = sums[1];
    code_.Do(Op::kStore, {member_, begin_}, begins_);
    Barrier();
  }

  // The arguments of a part for one of all the iterations, and then its owner.
  Values Locate(ValueId position) {
    ValueId owner = code_.Int(0);
    for (uint32_t step = rows_.group / 2; step > 0; step /= 2) {
      const ValueId later = code_.Plus(owner, step);
      owner = code_.Select(
          code_.Compare(Op::kLe, code_.Make(Op::kLoad, ir::kI32, {later}, begins_), position), later, owner);
    }
    Values located{code_.Add(origin_, owner),
                   code_.Binary(Op::kSub, position, code_.Make(Op::kLoad, ir::kI32, {owner}, begins_))};
    for (size_t i = 0; i < contexts_.size(); ++i)
      located.push_back(code_.LoadKept(contexts_[i], owner, parts_.context_types()[i]));
    return located + Values{owner};
  }

  // These give whether the item has nothing left to do.
  ValueId ShareIterations(ValueId is_long) {
    LayOutRows(is_long);
    const ValueId replica = code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 1);
    const ValueId first = code_.Add(code_.Times(replica, rows_.group), member_);
    const ValueId stride = code_.Times(code_.Word(word::Cover(1)), rows_.group);
    const ValueId rest = code_.Binary(Op::kSub, total_, first);
    const ValueId turns = code_.Select(
        code_.Compare(Op::kLt, first, total_),
        code_.Plus(code_.Binary(Op::kDiv, code_.Add(rest, code_.Int(-1)), stride), 1), code_.Int(0));
    code_.Repeat({turns, 1, 1}, [&](ValueId turn) {
      Values arguments = Locate(code_.Add(first, code_.Multiply(turn, stride)));
      arguments.pop_back();
      Call(parts_.Iteration(), arguments);
    });
    return code_.Binary(Op::kOr, is_long, code_.Compare(Op::kNe, replica, code_.Int(0)));
  }

  ValueId ShareTerms(const Values& terms, ValueId is_long) {
    constexpr uint16_t kUnroll = 8;
    const uint32_t window = rows_.group * rows_.share;
    const ir::MemoryId failed = AddLocal("failed", ir::kI32, 2 * rows_.group);
    code_.Do(Op::kStore, {member_, code_.Int(0)}, failed);
    LayOutRows(is_long);
    std::vector<ir::MemoryId> memories;
    for (const ir::Type type : parts_.TypesOf(terms)) memories.push_back(AddLocal("terms", type, window));
    const ir::FunctionId early = module_.functions.Add(parts_.Terms(terms, memories, failed, rows_.group));
    const CountedLoop& loop = parts_.loop();
    const ValueId windows =
        code_.Binary(Op::kUshr, code_.Plus(total_, window - 1), code_.Int(std::countr_zero(window)));
    const Values last =
        code_.For({windows, 1, 1}, loop.StateOf(context_), [&](ValueId number, const Values& state) {
          const ValueId first = code_.Times(number, window);
          const ValueId rest = code_.Binary(Op::kSub, total_, first);
          for (uint32_t turn = 0; turn < rows_.share; ++turn) {
            const ValueId place = code_.Plus(member_, size_t{turn} * rows_.group);
            // Past the end the last one is computed again, so that no branch keeps the loads apart.
            Values arguments =
                Locate(code_.Add(first, code_.Binary(Op::kMin, place, code_.Add(rest, code_.Int(-1)))));
            arguments.insert(arguments.end() - 1, place);
            code_.Call(module_, early, arguments);
          }
          Barrier();
          const ValueId offset = code_.Binary(Op::kSub, begin_, first);
          const ValueId from = code_.Binary(Op::kMax, offset, code_.Int(0));
          const ValueId to = code_.Binary(Op::kMin, code_.Add(offset, length_), code_.Number(window));
          Values next = code_.For(
              {code_.Binary(Op::kSub, to, from), 1, kUnroll}, state, [&](ValueId turn, const Values& now) {
                const ValueId place = code_.Add(from, turn);
                return Call(
                    parts_.Fold(terms, memories),
                    Values{axis_, code_.Binary(Op::kSub, place, offset)} + WithState(now) + Values{place});
              });
          Barrier();
          return next;
        });
    // An item whose row has failed a check runs again as written, and so raises its fault.
    const ValueId is_done = code_.Binary(
        Op::kAnd, is_long,
        code_.Compare(Op::kEq, code_.Make(Op::kLoad, ir::kI32, {member_}, failed), code_.Int(0)));
    code_.When(is_done, [&] { Call(parts_.Finish(), Values{axis_} + last); });
    return is_done;
  }

  Values WithState(const Values& state) const {
    Values context = context_;
    auto next = state.begin();
    for (size_t i = 0; i < parts_.loop().parameters().size(); ++i) {
      if (!parts_.loop().IsInduction(i)) context[i] = *next++;
    }
    return context;
  }

  ir::Module& module_;
  const Mapping& mapping_;
  const BalancedRows& rows_;
  const RowParts& parts_;
  ir::Function kernel_;
  Writer code_;
  ValueId member_{};  // This work item's number within its group.
  ValueId origin_{};
  ValueId axis_{};
  Values context_;
  // Among the iterations of the group's long rows: where this item's begin, how many it has, and all.
  ValueId begin_{};
  ValueId length_{};
  ValueId total_{};
  ir::MemoryId begins_{};
  std::vector<ir::MemoryId> contexts_;
};

}  // namespace

void BalancedRows::Apply(Rewrite& rewrite) const {
  // Earlier steps may have tuned the loop for short rows. The parts are made from it as it was written.
  const ir::Function written = rewrite.module.functions[ir::kKernelFunction];
  const analysis::Structure item(written);
  const std::optional<Row> row = Row::Of(item, item.loops.Innermost(header));
  if (!row) KL_UNREACHABLE();
  const RowParts parts(item, *row);
  BalancedGroup(rewrite.ModuleForEntry(), rewrite.mapping, *this, parts)
      .Write(share > 0 ? FindRowTerms(item, row->loop) : std::nullopt);
}

}  // namespace kernlift::schedule
