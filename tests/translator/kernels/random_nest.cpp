#include "tests/translator/kernels/random_nest.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "tests/translator/kernels/sketch.h"

namespace kernlift::testing {
namespace {

class NestWriter {
 public:
  explicit NestWriter(uint32_t seed) : random_(seed), k_(Range()) {
    element_ = Chance(3) ? Primitive::kFloat : Chance(4) ? Primitive::kLong : Primitive::kInt;
    for (ir::MemoryId& input : inputs_) input = k_.Array("in", element_, kInput);
    for (ir::MemoryId& output : outputs_) output = k_.Array("out", element_, Items() * kOwn);
    count_ = k_.Array("count", Primitive::kInt, 2);
    for (int32_t& length : lengths_) length = 2 + Below(4);
    lengths_[0] = Chance(2) ? 8 + Below(16) : 4 << Below(3);
    faults_ = Chance(5) ? 1 : 0;
    k_.facts.passes = Chance(8) ? 2 : 1;
  }

  RandomKernel Write() {
    Expr item = k_.Id(0);
    ids_.push_back({item, k_.facts.global[0]});
    for (int d = 1, stride = k_.facts.global[0]; d < k_.facts.dimensions; stride *= k_.facts.global.at(d++)) {
      ids_.push_back({k_.Id(d), k_.facts.global.at(d)});
      item = item + k_.Id(d) * k_.Scalar(stride);
    }
    own_ = item * kOwn;
    if (k_.facts.passes > 1) ids_.push_back({k_.Leaf(ir::Op::kPassId), 2});
    if (Chance(8)) k_.ReturnIf(k_.Id(0) < ids_.back().value - 1);
    if (Chance(6)) return Layers();
    switch (Below(8)) {
      case 0: RowOfItsOwn(); break;
      case 1: SumsInMemory(); break;
      case 2: PassesOverARow(); break;
      default: Statements({ids_}, 0);
    }
    return {k_.Finish(), k_.facts};
  }

 private:
  static constexpr int32_t kInput = 1 << 14;
  static constexpr int32_t kOwn = 1 << 10;

  struct Counter {
    Expr value;
    int32_t extent;
  };
  struct Scope {
    Scope With(const Counter& counter, bool is_column = false) const {
      Scope inner = *this;
      inner.counters.push_back(counter);
      if (is_column) inner.columns.push_back(counter);
      inner.runs *= counter.extent;
      return inner;
    }

    std::vector<Counter> counters;
    std::vector<Counter> columns;  // Those that stores follow.
    int32_t runs = 1;
  };

  int32_t Below(int32_t limit) { return static_cast<int32_t>(random_() % limit); }
  bool Chance(int32_t one_in) { return Below(one_in) == 0; }
  int64_t Items() const { return int64_t{k_.facts.global[0]} * k_.facts.global[1] * k_.facts.global[2]; }
  Expr Typed(Expr number) {
    return element_ == Primitive::kInt ? number : k_.Convert(number, ir::TypeOf(element_));
  }

  std::vector<int32_t> Range() {
    if (Chance(10)) return {2, 1 + Below(2), 2};
    return Chance(3) ? std::vector{1 + Below(3), 2} : std::vector{1 + Below(5)};
  }

  // A sum of some counters, with the innermost mostly running fastest.
  Expr Index(std::vector<Counter> counters, int32_t limit) {
    if (!Chance(4)) std::ranges::reverse(counters);
    Expr index = k_.Scalar(Chance(4) ? Below(3) : 0);
    int32_t stride = 1;
    for (const auto& [value, extent] : counters) {
      if (Chance(6) || stride * extent + 3 > limit) continue;
      index = index + value * k_.Scalar(stride);
      stride *= extent;
    }
    return index;
  }

  Expr Value(const Scope& scope) {
    if (Chance(30)) return k_.Load(outputs_.at(Below(2)), own_ + Index(scope.columns, kOwn));
    Expr index = Index(scope.counters, kInput);
    if (faults_ > 0 && Chance(3)) {
      --faults_;
      index = index + k_.Scalar(kInput - 5);
    }
    const Expr loaded = k_.Load(inputs_.at(Below(2)), index);
    return Chance(3) ? loaded * k_.Load(inputs_[0], Index(scope.counters, kInput)) : loaded;
  }

  // `body` gets the number of the iteration.
  Exprs Loop(const Scope& scope, const Exprs& state,
             const std::function<Exprs(const Counter&, const Exprs&)>& body) {
    const int32_t length = scope.runs > 24 ? lengths_[2] : lengths_.at(Chance(2) ? 0 : Below(3));
    const Expr end = Chance(3) ? Expr(length) : k_.Scalar(length);
    const auto run = [&](const Counting& counting, const std::function<Expr(Expr)>& number) {
      return k_.For(counting, state, [&](Expr counter, const Exprs& now) {
        return body({number(counter), length}, now);
      });
    };
    const auto same = [](Expr counter) { return counter; };
    switch (Below(14)) {
      case 0:
        return run(
            {.first = k_.Scalar(length - 1), .end = 0, .step = -1, .test = ir::Op::kLe, .is_reversed = true},
            same);
      case 1: return run({.end = k_.Scalar(length), .tests_last = true}, same);
      case 2: return run({.end = end, .test = ir::Op::kNe}, same);
      case 3:
        return run({.first = 3, .end = k_.Scalar(length + 3)}, [](Expr counter) { return counter - 3; });
      case 4: return run({.end = k_.Scalar(length), .step = 2}, same);
      case 5:
        return run({.end = Apply(ir::Op::kMin, k_.Scalar(length), k_.Scalar(length - 4) + k_.Id(0))}, same);
      case 6: return run({.first = k_.Id(0), .end = k_.Scalar(length)}, same);
      default: return run({.end = end}, same);
    }
  }

  Expr Combine(int32_t way, Expr state, Expr term) {
    switch (way) {
      case 0: return state - term;
      case 1: return Apply(ir::Op::kMin, state, term);
      case 2: return k_.Select(state < term, term, state);
      case 3: return term - state;
      case 4: return k_.Select(term < 0, state, state + term);
      case 5:
        return k_.If(
            term < 0, [&] { return Exprs{state}; }, [&] { return Exprs{state + k_.Load(inputs_[1], 7)}; })[0];
      case 6: return state * 3 + term;
      default: return state + term;
    }
  }

  Expr Fold(const Scope& scope, int depth, Expr initial) {
    const int32_t way = Below(12);
    const int32_t kind = depth < 2 && scope.runs < 100 ? Below(7) : 6;
    const bool may_break = Chance(15);
    const Exprs last = Loop(scope, {initial, -1}, [&](const Counter& counter, const Exprs& state) -> Exprs {
      const Scope inner = scope.With(counter);
      if (may_break) k_.BreakIf(Value(inner) < -1, state);
      if (kind == 0) return {Fold(inner, depth + 1, state[0]), state[1]};
      const Expr term = kind <= 2 ? Fold(inner, depth + 1, Typed(k_.Scalar(0))) * Value(inner) : Value(inner);
      if (kind == 3 && way < 4)
        return {state[0] + term, state[1] ^ k_.Convert(k_.Convert(term, ir::kF64), ir::kI32)};
      if (kind != 1) return {Combine(way, state[0], term), state[1]};
      return {k_.Select(term < state[0], term, state[0]),
              k_.Select(term < state[0], counter.value, state[1])};
    });
    return last[0] + Typed(last[1]);
  }

  Expr Result(const Scope& scope) {
    const int32_t folds = scope.runs > 100 ? 0 : Below(3);
    Expr result = Value(scope);
    for (int32_t i = 0; i < folds; ++i)
      result = Chance(5) ? Fold(scope, 0, result)
                         : result * Fold(scope, 0, Chance(2) ? Typed(k_.Scalar(1)) : Value(scope));
    return result;
  }

  void Store(const Scope& scope) {
    const ir::MemoryId output = outputs_.at(Below(2));
    Expr index = own_;
    int32_t stride = 1;
    for (size_t i = scope.columns.size(); i-- > 0; stride *= 24)
      index = index + scope.columns[i].value * stride;
    if (Chance(12)) index = index + 1;
    const Expr result = Result(scope);
    k_.Store(output, index, Chance(2) ? result + k_.Load(output, index) : result);
  }

  void Statements(const Scope& scope, int depth) {
    for (int32_t count = depth == 0 ? 1 + Below(2) : Chance(5) ? 2 : 1; count > 0; --count) {
      const int32_t kind = depth < 2 ? Below(12) : 6 + Below(6);
      if (kind < 6) {
        Loop(scope, {}, [&](const Counter& counter, const Exprs&) {
          Statements(scope.With(counter, kind < 4), depth + 1);
          return Exprs{};
        });
      } else if (kind == 6) {
        k_.When(Chance(2) ? Value(scope) < 0 : scope.counters.back().value < k_.Id(0) + 2,
                [&] { Store(scope); });
      } else if (kind == 7 && Chance(2)) {
        k_.When(Result(scope) < 0, [&] { k_.Update(ir::AtomicOp::kAdd, count_, Below(2), 1); });
      } else {
        Store(scope);
      }
    }
  }

  // As in a softmax, each loop folds or stores or both, and uses what the one before has folded.
  void PassesOverARow() {
    const Scope scope{ids_};
    Expr total = Value(scope);
    for (int32_t passes = 2 + Below(2); passes > 0; --passes) {
      const int32_t kind = passes == 1 ? 0 : Below(3);
      const Expr before = total;
      total = Loop(scope, {before}, [&](const Counter& j, const Exprs& state) -> Exprs {
        const Expr place = own_ + j.value;
        const auto own = [&] { return k_.Load(outputs_.at(Below(2)), Chance(6) ? own_ + 1 : place); };
        const Expr term = (Chance(2) ? own() : Value(scope.With(j, true))) - (Chance(8) ? state[0] : before);
        if (kind != 1) k_.Store(outputs_[0], Chance(8) ? place + 1 : place, term);
        return {kind == 0 ? state[0] : Combine(Below(8), state[0], Chance(4) ? own() : term)};
      })[0];
    }
  }

  // A product that adds each term straight to its result.
  void SumsInMemory() {
    const Scope scope{ids_};
    Loop(scope, {}, [&](const Counter& j, const Exprs&) {
      const Scope column = scope.With(j, true);
      const Expr index = own_ + j.value;
      if (Chance(2)) k_.Store(outputs_[0], index, Value(column));
      return Loop(column, {}, [&](const Counter& counter, const Exprs&) {
        k_.Store(outputs_[0], index, k_.Load(outputs_[0], index) + Value(column.With(counter)));
        return Exprs{};
      });
    });
  }

  // The product in the order i, k, j, with its sums in a private array.
  void RowOfItsOwn() {
    const int32_t length = lengths_[0];
    const ir::MemoryId row = k_.Array("row", element_, length, ir::Space::kPrivate);
    const Scope scope{ids_};
    const Counting columns{.end = k_.Scalar(length)};
    k_.Repeat(columns, [&](Expr j) { k_.Store(row, j, Value(scope.With({j, length}, true))); });
    Loop(scope, {}, [&](const Counter& counter, const Exprs&) {
      const Expr scale = Chance(6) ? k_.Load(row, 1) : Value(scope.With(counter));
      k_.Repeat(columns, [&](Expr j) {
        k_.Store(row, j, k_.Load(row, j) + scale * Value(scope.With(counter).With({j, length}, true)));
      });
      return Exprs{};
    });
    k_.Repeat(columns, [&](Expr j) {
      k_.Store(outputs_[0], own_ + j, k_.Load(row, Chance(8) ? k_.Scalar(length - 1) - j : j));
    });
  }

  // Each layer reads all of the one before. They lie in an output, or in the slots of one private memory.
  RandomKernel Layers() {
    const int32_t length = lengths_[0];
    const auto layers = static_cast<uint32_t>(1 + Below(2));
    const bool is_private = !Chance(3);
    const ir::MemoryId memory =
        is_private ? k_.Array("layers", element_, length, ir::Space::kPrivate) : outputs_[1];
    const auto place = [&](uint32_t layer, Expr j) {
      const Expr stride =
          is_private ? k_.Leaf(ir::Op::kCapacity, static_cast<int64_t>(memory)) : k_.Scalar(length);
      return k_.ValueOf((is_private ? j : own_ + j) + stride * static_cast<int32_t>(layer));
    };
    const Scope scope{ids_};
    const Counting columns{.end = k_.Scalar(length)};
    Expr carried = Value(scope);
    for (uint32_t layer = 0; layer <= layers; ++layer) {
      if (Chance(6)) k_.ReturnIf(Chance(2) ? k_.Id(0) < 1 : Value(scope) < 0);
      const bool carries = Chance(3);
      const Expr scale = carried;
      carried = k_.For(columns, {carried}, [&](Expr j, const Exprs& largest) -> Exprs {
        const Scope column = scope.With({j, length}, true);
        const Expr sum = k_.For(columns, {scale}, [&](Expr i, const Exprs& total) -> Exprs {
          const Expr weight = Value(column.With({i, length}));
          if (layer == 0) return {total[0] + weight};
          const ir::ValueId input =
              k_.code().Make(ir::Op::kLoad, ir::TypeOf(element_), {place(layer - 1, i)}, memory);
          return {total[0] + weight * Expr(&k_, input)};
        })[0];
        if (layer == layers) k_.Store(outputs_[0], own_ + j, sum);
        if (layer < layers) k_.code().Do(ir::Op::kStore, {place(layer, j), k_.ValueOf(sum)}, memory);
        return {carries ? Apply(ir::Op::kMax, largest[0], sum) : largest[0]};
      })[0];
    }
    RandomKernel kernel{k_.Finish(), k_.facts};
    if (is_private) kernel.module.memories[memory].slots = layers;
    return kernel;
  }

  std::mt19937 random_;
  Sketch k_;
  Primitive element_ = Primitive::kInt;
  std::array<ir::MemoryId, 2> inputs_{};
  std::array<ir::MemoryId, 2> outputs_{};
  ir::MemoryId count_{};
  std::array<int32_t, 3> lengths_{};
  int faults_ = 0;
  std::vector<Counter> ids_;
  Expr own_ = 0;  // Where the item's part of an output begins.
};

}  // namespace

RandomKernel RandomNest(uint32_t seed) { return NestWriter(seed).Write(); }

}  // namespace kernlift::testing
