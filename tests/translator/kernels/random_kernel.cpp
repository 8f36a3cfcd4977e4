#include "tests/translator/kernels/random_kernel.h"

#include <random>

#include "tests/translator/kernels/sketch.h"

namespace kernlift::testing {
namespace {

using ir::Op;

class Generator {
 public:
  Generator(uint32_t seed, bool is_tame) : random_(seed), is_tame_(is_tame), sketch_(PickRange()) {}

  RandomKernel Run() {
    LaunchFacts& facts = sketch_.facts;
    const int32_t items = facts.global[0] * facts.global[1];
    length_ = is_tame_ ? items + 8 : items * Pick({1, 1, 2, 6}) + Pick({0, 0, -1, 1, 9});
    in_ = sketch_.Array("in", Pick({Primitive::kInt, Primitive::kByte}), length_);
    out_ = sketch_.Array("out", Primitive::kInt, length_);
    own_ = sketch_.Id(1) * sketch_.Scalar(facts.global[0]) + sketch_.Id(0);
    pool_ = {sketch_.Id(0), sketch_.Id(1), own_, sketch_.Scalar(Below(7)), sketch_.Scalar(length_)};
    if (is_tame_) {
      pool_.push_back(sketch_.Load(in_, own_));
    } else {
      AddWildInputs();
    }
    const Expr result = Statements(is_tame_ ? 3 : 2, false, Any());
    sketch_.Store(out_, is_tame_ || Below(2) == 0 ? own_ : Any(), result);
    return {sketch_.Finish(!is_tame_ && Below(2) == 0), facts};
  }

 private:
  int32_t Below(size_t limit) { return static_cast<int32_t>(random_() % limit); }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  std::vector<int32_t> PickRange() {
    if (is_tame_) return {300 + Below(40), 60};
    return {1 + Below(12), Pick({1, 1, 2, 3})};
  }

  void AddWildInputs() {
    LaunchFacts& facts = sketch_.facts;
    facts.passes = Pick({1, 1, 3});
    pool_.push_back(sketch_.Leaf(Op::kPassId));
    pool_.push_back(sketch_.Scalar(Pick({INT32_MAX - 2, INT32_MIN + 1, 1 << 30, -3, 65536})));
    if (Below(6) != 0) return;
    facts.local[0] = facts.global[0] % 2 == 0 ? 2 : facts.global[0];
    for (const Op op : {Op::kLocalId, Op::kGroupId, Op::kLocalSize}) pool_.push_back(sketch_.Leaf(op));
  }

  // Newer values are likelier, so that expressions grow.
  Expr Any() { return pool_[std::max(Below(pool_.size()), Below(pool_.size()))]; }
  Expr Small() { return Below(2) == 0 ? Expr(Below(9) - 2) : sketch_.Scalar(Below(7) - 1); }
  Expr Operand() { return Below(2) == 0 ? Any() : Small(); }

  Expr Condition() {
    const Op op = Pick({Op::kLt, Op::kLt, Op::kLe, Op::kEq, Op::kNe, Op::kBelow});
    const Expr left = Any();
    const Expr right = Operand();
    const Expr comparison = Below(2) == 0 ? Apply(op, left, right) : Apply(op, right, left);
    if (Below(4) != 0) return comparison;
    if (Below(3) == 0) return sketch_.Make(Op::kNot, ir::kBool, {comparison});
    const Op join = Pick({Op::kAnd, Op::kOr});
    return Apply(join, comparison, Condition());
  }

  Expr Index() {
    if (!is_tame_) return Any();
    if (Below(4) != 0) return Below(2) == 0 ? own_ + Below(8) : sketch_.Id(1);
    return Apply(Op::kMin, Apply(Op::kMax, Any(), 0), length_ - 1);
  }

  Expr Value() {
    const Expr left = Any();
    const Expr right = Operand();
    switch (Below(12)) {
      case 0: return sketch_.Load(is_tame_ || Below(3) != 0 ? in_ : out_, Index());
      case 1: return sketch_.Select(Condition(), left, right);
      case 2: return Apply(Pick({Op::kDiv, Op::kRem}), left, is_tame_ ? Expr(7) : right);
      case 3: return Apply(Pick({Op::kShl, Op::kShr, Op::kUshr, Op::kOr, Op::kXor}), left, right);
      case 4: return Apply(Pick({Op::kMin, Op::kMax, Op::kAnd}), left, right);
      case 5: return sketch_.Make(Pick({Op::kNeg, Op::kAbs}), ir::kI32, {left});
      case 6: {
        const Op op = Pick({Op::kAdd, Op::kMul, Op::kMax});
        const Expr wide = sketch_.Convert(left, ir::kI64);
        return sketch_.Convert(Apply(op, wide, sketch_.Convert(right, ir::kI64)), ir::kI32);
      }
      case 7: return sketch_.Make(Op::kNarrow, ir::kI32, {left}, 1 + Below(3));
      default: return Apply(Pick({Op::kAdd, Op::kAdd, Op::kSub, Op::kMul}), left, right);
    }
  }

  Counting PickCounting() {
    const bool tests_last = Below(2) == 0;
    if (is_tame_) return {.end = Below(2) == 0 ? Any() & 7 : sketch_.Scalar(5), .tests_last = tests_last};
    const bool down = Below(3) == 0;
    return {Operand(),
            Operand(),
            Pick({1, 1, 2, 3}) * (down ? -1 : 1),
            Pick({Op::kLt, Op::kLt, Op::kLe, Op::kNe}),
            Below(12) == 0 ? !down : down,
            tests_last};
  }

  Expr Loop(int depth, Expr total) {
    return sketch_.For(PickCounting(), {total}, [&](Expr counter, const Exprs& state) {
      pool_.push_back(state[0]);
      pool_.push_back(counter);
      const Expr next = Statements(depth, true, state[0]);
      pool_.erase(pool_.end() - 2, pool_.end());
      if (is_tame_ || Below(2) == 0) return Exprs{next};
      const Op op = Pick({Op::kAdd, Op::kSub, Op::kShr, Op::kDiv});
      return Exprs{Apply(op, state[0], Small())};
    })[0];
  }

  // Gives `total` with what the statements computed folded in.
  Expr Statements(int depth, bool in_loop, Expr total) {
    const auto visible = std::ssize(pool_);
    for (int count = 1 + Below(5); count > 0; --count) {
      const int kind = Below(depth > 0 ? 12 : 8);
      if (kind == 0) {
        sketch_.Store(out_, is_tame_ ? own_ : Any(), total);
      } else if (kind == 1 && in_loop) {
        sketch_.BreakIf(Condition(), {total});
      } else if (kind == 2 && Below(3) == 0) {
        sketch_.ReturnIf(Condition());
      } else if (kind < 8) {
        pool_.push_back(Value());
      } else if (kind < 10) {
        const auto branch = [&] { return Exprs{Statements(depth - 1, in_loop, total)}; };
        pool_.push_back(sketch_.If(Condition(), branch, branch)[0]);
      } else {
        pool_.push_back(Loop(depth - 1, total));
      }
      total = is_tame_ ? total * 31 + pool_.back() : pool_.back();
    }
    pool_.erase(pool_.begin() + visible, pool_.end());
    return total;
  }

  std::mt19937 random_;
  bool is_tame_;
  Sketch sketch_;
  int32_t length_ = 0;
  ir::MemoryId in_{};
  ir::MemoryId out_{};
  Expr own_ = 0;
  Exprs pool_;
};

}  // namespace

RandomKernel WildKernel(uint32_t seed) { return Generator(seed, false).Run(); }
RandomKernel TameKernel(uint32_t seed) { return Generator(seed, true).Run(); }

}  // namespace kernlift::testing
