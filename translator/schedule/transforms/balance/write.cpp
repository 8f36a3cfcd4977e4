#include "translator/schedule/transforms/balance/write.h"

#include <algorithm>
#include <utility>

#include "translator/ir/typing.h"
#include "translator/schedule/codegen/items.h"
#include "translator/schedule/nest/reductions.h"
#include "translator/schedule/transforms/balance/row_parts.h"
#include "translator/support/invariant.h"

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

// The lengths of so many rows are summed first.
constexpr uint16_t kSection = 16;

class BalancedGroup {
 public:
  BalancedGroup(ir::Module& module, const Mapping& mapping, const BalancedRows& rows, const RowParts& parts)
      : module_(module),
        mapping_(mapping),
        rows_(rows),
        parts_(parts),
        kernel_{.name = module.functions[ir::kKernelFunction].name},
        code_(kernel_) {}

  void Write(const analysis::Structure& written) {
    member_ = code_.Binary(Op::kAnd, code_.Make(Op::kDeviceLocalId, ir::kI32, {}, 0),
                           code_.Number(rows_.group - 1));
    origin_ = code_.Times(code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 0), rows_.group);
    axis_ = code_.Add(origin_, member_);
    const ValueId is_inside = IsInside(code_, mapping_, {axis_});
    const ValueId is_long = ShowRow(is_inside);
    ir::Function item = std::move(module_.functions[ir::kKernelFunction]);
    item.name = "item";
    item.is_item = true;
    const ValueId is_first =
        rows_.run > 0 ? code_.Bool(true)
                      : code_.Compare(Op::kEq, code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 1), code_.Int(0));
    code_.When(code_.Binary(Op::kAnd, code_.Binary(Op::kAnd, is_inside, is_first), code_.Not(is_long)),
               [&] { Call(std::move(item), {axis_}); });
    LayOutRows();
    if (rows_.run > 0) {
      ShareTerms(written, is_long);
    } else {
      ShareIterations();
    }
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

  ValueId Load(ir::MemoryId memory, ValueId index) {
    return code_.Make(Op::kLoad, ir::kI32, {index}, memory);
  }

  // Gives whether this item's row is long, and if so shows it to the group.
  ValueId ShowRow(ValueId is_inside) {
    const uint32_t sections = rows_.group / kSection;
    lengths_ = AddLocal("lengths", ir::kI32, rows_.group);
    sums_ = AddLocal("sums", ir::kI32, sections + 1);
    code_.When(code_.Below(member_, code_.Number(sections + 1)), [&] {
      code_.Do(Op::kStore, {member_, code_.Int(0)}, sums_);
    });
    Barrier();
    context_ = code_.If(is_inside, [&] { return Call(parts_.Start(), {axis_}); });
    const ValueId is_long =
        code_.Binary(Op::kAnd, code_.Compare(Op::kLt, code_.Int(rows_.short_row), context_[0]),
                     code_.Compare(Op::kLe, context_[0], code_.Int(BalancedRows::kLongestRow)));
    length_ = code_.Select(is_long, code_.Quotient(context_[0], std::max(rows_.run, 1U)), code_.Int(0));
    context_.erase(context_.begin());
    code_.Do(Op::kStore, {member_, length_}, lengths_);
    for (const ValueId value : context_)
      contexts_.push_back(AddLocal("context", code_.TypeOf(value), rows_.group));
    code_.When(is_long, [&] {
      for (const ValueId sum : {code_.Quotient(member_, kSection), code_.Number(sections)})
        code_.Atomic(ir::AtomicOp::kAdd, sums_, {sum, length_});
      for (size_t i = 0; i < context_.size(); ++i) code_.StoreKept(contexts_[i], member_, context_[i]);
    });
    return is_long;
  }

  // Finds where each row begins, and how long all are. A group without a long row only passes the barriers.
  void LayOutRows() {
    const uint32_t sections = rows_.group / kSection;
    const auto sum_before = [&](ValueId own, ir::MemoryId memory, ValueId first, uint32_t count) {
      return code_.For({code_.Number(count), 1, kSection}, {code_.Int(0)},
                       [&](ValueId other, const Values& sum) {
                         const ValueId more = code_.Add(sum[0], Load(memory, code_.Add(first, other)));
                         return Values{code_.Select(code_.Compare(Op::kLt, other, own), more, sum[0])};
                       })[0];
    };
    begins_ = AddLocal("begins", ir::kI32, rows_.group);
    Barrier();
    total_ = Load(sums_, code_.Number(sections));
    begin_ = code_.If(code_.Compare(Op::kNe, total_, code_.Int(0)), [&] {
      const ValueId section = code_.Quotient(member_, kSection);
      const ValueId earlier = sum_before(section, sums_, code_.Int(0), sections);
      const ValueId begin = code_.Add(earlier, sum_before(code_.Remainder(member_, kSection), lengths_,
                                                          code_.Times(section, kSection), kSection));
      code_.Do(Op::kStore, {member_, begin}, begins_);
      return Values{begin};
    })[0];
    Barrier();
  }

  // One of all the runs: the member that owns it, its number in that row, and the row's context.
  struct Run {
    ValueId owner;
    ValueId number;
    Values context;
  };

  Run Locate(ValueId position) {
    ValueId owner = code_.Int(0);
    for (uint32_t step = rows_.group / 2; step > 0; step /= 2) {
      const ValueId later = code_.Plus(owner, step);
      owner = code_.Select(code_.Compare(Op::kLe, Load(begins_, later), position), later, owner);
    }
    Run run{owner, code_.Binary(Op::kSub, position, Load(begins_, owner)), {}};
    for (size_t i = 0; i < contexts_.size(); ++i)
      run.context.push_back(code_.LoadKept(contexts_[i], owner, parts_.context_types()[i]));
    return run;
  }

  void ShareIterations() {
    const ValueId replica = code_.Make(Op::kDeviceGroupId, ir::kI32, {}, 1);
    const ValueId first = code_.Add(code_.Times(replica, rows_.group), member_);
    const ValueId stride = code_.Times(code_.Word(word::Cover(1)), rows_.group);
    const ValueId rest = code_.Binary(Op::kSub, total_, first);
    const ValueId turns = code_.Select(
        code_.Compare(Op::kLt, first, total_),
        code_.Plus(code_.Binary(Op::kDiv, code_.Add(rest, code_.Int(-1)), stride), 1), code_.Int(0));
    code_.Repeat({turns, 1, 1}, [&](ValueId turn) {
      const Run run = Locate(code_.Add(first, code_.Multiply(turn, stride)));
      Call(parts_.Iteration(), Values{code_.Add(origin_, run.owner), run.number} + run.context);
    });
  }

  // In each window, every work item computes one run, and the owners then fold what is theirs.
  void ShareTerms(const analysis::Structure& written, ValueId is_long) {
    const CountedLoop& loop = parts_.loop();
    const Values initial = loop.StateOf(context_);
    PrepareStaging(written);
    const Values last = code_.For({total_, rows_.group, 1}, initial, [&](ValueId first, const Values& state) {
      const ValueId position = code_.Add(first, member_);
      code_.When(code_.Compare(Op::kLt, position, total_), [&] { ComputeRun(Locate(position)); });
      Barrier();
      Values next = FoldWindow(code_.Binary(Op::kSub, begin_, first), state);
      Barrier();
      return next;
    });
    // The item runs the iterations that fill no run. If a check has failed it runs them all, and so faults.
    code_.When(is_long, [&] {
      const ValueId has_failed = code_.Compare(Op::kLt, Load(lengths_, member_), code_.Int(0));
      Values arguments{axis_, code_.Select(has_failed, code_.Int(0), code_.Times(length_, rows_.run))};
      for (size_t i = 0; i < last.size(); ++i)
        arguments.push_back(code_.Select(has_failed, initial[i], last[i]));
      Call(parts_.Finish(), arguments);
    });
  }

  void PrepareStaging(const analysis::Structure& written) {
    const CountedLoop& loop = parts_.loop();
    for (size_t i = 0; rows_.folds_runs && i < loop.parameters().size(); ++i) {
      const std::optional<Op> operation =
          loop.IsInduction(i) ? std::nullopt : FindReduction(written, loop, i);
      if (!operation) continue;
      operations_.push_back(*operation);
      staged_.push_back(AddLocal("partial", parts_.context_types()[i], rows_.group));
    }
    if (!rows_.folds_runs) terms_ = FindRowTerms(written, loop).value_or(Values());
    for (const ir::Type type : parts_.TypesOf(terms_))
      staged_.push_back(AddLocal("terms", type, rows_.group * rows_.run));
  }

  void ComputeRun(const Run& run) {
    const ir::MemoryId passed =
        module_.memories.Add({.name = "passed", .space = ir::Space::kPrivate, .capacity = 1});
    code_.StoreKept(passed, code_.Int(0), code_.Bool(true));
    const ir::FunctionId early = module_.functions.Add(parts_.Terms(terms_, staged_, passed));
    Values state = parts_.loop().StateOf(run.context);
    for (size_t i = 0; i < operations_.size(); ++i)
      state[i] = IdentityOf(code_, operations_[i], code_.TypeOf(state[i]));
    for (uint32_t i = 0; i < rows_.run; ++i) {
      const auto nth = [&](ValueId number) { return code_.Plus(code_.Times(number, rows_.run), i); };
      state = code_.Call(module_, early,
                         Values{code_.Add(origin_, run.owner), nth(run.number)} +
                             WithState(run.context, state) + Values{nth(member_)});
    }
    for (size_t i = 0; i < operations_.size(); ++i) code_.StoreKept(staged_[i], member_, state[i]);
    code_.When(code_.Not(code_.LoadKept(passed, code_.Int(0), ir::kBool)), [&] {
      code_.Do(Op::kStore, {run.owner, code_.Int(-1)}, lengths_);
    });
  }

  // This item's row begins so many runs after the window does.
  Values FoldWindow(ValueId offset, const Values& state) {
    const ValueId from = code_.Binary(Op::kMax, offset, code_.Int(0));
    const ValueId to = code_.Binary(Op::kMin, code_.Add(offset, length_), code_.Number(rows_.group));
    const ValueId runs = code_.Binary(Op::kMax, code_.Binary(Op::kSub, to, from), code_.Int(0));
    if (rows_.folds_runs) {
      return code_.ForInBatches(runs, rows_.batch, state, [&](ValueId turn, Values totals) {
        for (size_t i = 0; i < totals.size(); ++i) {
          const ValueId partial = code_.LoadKept(staged_[i], code_.Add(from, turn), code_.TypeOf(totals[i]));
          totals[i] = code_.Binary(operations_[i], totals[i], partial);
        }
        return totals;
      });
    }
    const ir::FunctionId late = module_.functions.Add(parts_.Fold(terms_, staged_));
    return code_.ForInBatches(
        code_.Times(runs, rows_.run), rows_.batch, state, [&](ValueId turn, const Values& now) {
          const ValueId place = code_.Add(code_.Times(from, rows_.run), turn);
          const ValueId iteration = code_.Binary(Op::kSub, place, code_.Times(offset, rows_.run));
          return code_.Call(module_, late,
                            Values{axis_, iteration} + WithState(context_, now) + Values{place});
        });
  }

  Values WithState(Values context, const Values& state) const {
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
  // Among the runs of the group's long rows: where this item's begin, how many it has, and all.
  ValueId begin_{};
  ValueId length_{};
  ValueId total_{};
  ir::MemoryId lengths_{};  // Of each row, in runs; -1 once one of its checks has failed.
  ir::MemoryId sums_{};     // Of the lengths in each section, and then of all.
  ir::MemoryId begins_{};
  std::vector<ir::MemoryId> contexts_;
  // What the work items hand to the owners: either terms, or what these operations have made of a run's.
  Values terms_;
  std::vector<Op> operations_;
  std::vector<ir::MemoryId> staged_;
};

}  // namespace

void BalancedRows::Apply(Rewrite& rewrite) const {
  // Earlier steps may have tuned the loop for short rows. The parts are made from it as it was written.
  const ir::Function written = rewrite.module.functions[ir::kKernelFunction];
  const analysis::Structure item(written);
  const std::optional<Row> row = Row::Of(item, item.loops.Innermost(header));
  if (!row) KL_UNREACHABLE();
  const RowParts parts(item, *row);
  BalancedGroup(rewrite.ModuleForEntry(), rewrite.mapping, *this, parts).Write(item);
}

}  // namespace kernlift::schedule
