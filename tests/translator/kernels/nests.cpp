#include "tests/translator/kernels/nests.h"

#include <algorithm>
#include <functional>

#include "tests/translator/kernels/sketch.h"

namespace kernlift::testing {
namespace {

Expr SumOver(Sketch& k, Expr length, Expr initial, const std::function<Expr(Expr)>& term) {
  return k.For({.end = length}, {initial},
               [&](Expr t, const Exprs& sum) { return Exprs{sum[0] + term(t)}; })[0];
}

Expr FloatZero(Sketch& k) { return k.Convert(0, ir::kF32); }

}  // namespace

Problem NearestRow(int32_t rows, int32_t features) {
  Sketch k({rows});
  const auto a = k.Array("a", Primitive::kFloat, int64_t{rows} * features);
  const auto b = k.Array("b", Primitive::kFloat, int64_t{rows} * features);
  const auto out = k.Array("out", Primitive::kInt, rows);
  const Expr n = k.Scalar(features);
  const Exprs best =
      k.For({.end = k.Scalar(rows)}, {k.Convert(INT32_MAX, ir::kF32), 0}, [&](Expr j, const Exprs& state) {
        const Expr distance = SumOver(k, n, FloatZero(k), [&](Expr t) {
          const Expr gap = k.Load(a, k.Id() * n + t) - k.Load(b, j * n + t);
          return gap * gap;
        });
        return Exprs{k.Select(distance < state[0], distance, state[0]),
                     k.Select(distance < state[0], j, state[1])};
      });
  k.Store(out, k.Id(), best[1]);
  return {k.Finish(), k.facts};
}

Problem GatedProduct(int32_t side, int32_t depth, int32_t other_depth) {
  Sketch k({side, side});
  const int32_t pitch = std::max(depth, other_depth);
  const auto a = k.Array("a", Primitive::kFloat, int64_t{side} * pitch);
  const auto gate = k.Array("gate", Primitive::kFloat, int64_t{side} * pitch);
  const auto up = k.Array("up", Primitive::kFloat, int64_t{side} * pitch);
  const auto out = k.Array("out", Primitive::kFloat, int64_t{side} * side);
  const Expr n = k.Scalar(pitch);
  const auto product = [&](ir::MemoryId right, int32_t length) {
    return SumOver(k, k.Scalar(length), FloatZero(k),
                   [&](Expr t) { return k.Load(a, k.Id(1) * n + t) * k.Load(right, k.Id(0) * n + t); });
  };
  const Expr first = product(gate, depth);
  const Expr second = product(up, other_depth);
  k.Store(out, k.Id(1) * k.Scalar(side) + k.Id(0), Apply(ir::Op::kMax, first, 0) * second);
  return {k.Finish(), k.facts};
}

Problem RowByRowProduct(int32_t side) {
  Sketch k({side});
  const auto a = k.Array("a", Primitive::kFloat, int64_t{side} * side);
  const auto b = k.Array("b", Primitive::kFloat, int64_t{side} * side);
  const auto c = k.Array("c", Primitive::kFloat, int64_t{side} * side);
  const Expr n = k.Scalar(side);
  const Expr row = k.Id() * n;
  k.Repeat({.end = n}, [&](Expr j) { k.Store(c, row + j, 0); });
  k.Repeat({.end = n}, [&](Expr t) {
    const Expr scale = k.Load(a, row + t);
    k.Repeat({.end = n},
             [&](Expr j) { k.Store(c, row + j, k.Load(c, row + j) + scale * k.Load(b, t * n + j)); });
  });
  return {k.Finish(), k.facts};
}

Problem BlockedProduct(int32_t side, int32_t blocks, int32_t block, bool has_scales) {
  Sketch k({side, side});
  const auto a = k.Array("a", Primitive::kFloat, int64_t{side} * blocks * block);
  const auto weights = k.Array("weights", Primitive::kByte, int64_t{side} * blocks * block);
  const auto scales = k.Array("scales", Primitive::kFloat, int64_t{side} * blocks);
  const auto out = k.Array("out", Primitive::kFloat, int64_t{side} * side);
  const Expr count = k.Scalar(blocks);
  const Exprs sum = k.For({.end = count}, {FloatZero(k)}, [&](Expr number, const Exprs& state) {
    const Expr part = SumOver(k, block, has_scales ? FloatZero(k) : state[0], [&](Expr t) {
      return k.Load(a, (k.Id(1) * count + number) * block + t) *
             k.Convert(k.Load(weights, (k.Id(0) * count + number) * block + t), ir::kF32);
    });
    return Exprs{has_scales ? state[0] + part * k.Load(scales, k.Id(0) * count + number) : part};
  });
  k.Store(out, k.Id(1) * k.Scalar(side) + k.Id(0), sum[0]);
  return {k.Finish(), k.facts};
}

Problem RowsTimesVector(const RowsShape& shape) {
  Sketch k({shape.rows});
  const int64_t elements = int64_t{shape.rows} * shape.columns;
  const auto vector = k.Array("vector", Primitive::kFloat, shape.columns);
  std::vector<std::pair<ir::MemoryId, ir::MemoryId>> matrices;
  for (int32_t i = 0; i < shape.matrices; ++i) {
    const auto weights = k.Array("weights", shape.element, shape.offset + elements);
    matrices.emplace_back(weights,
                          k.Array("scales", Primitive::kFloat, shape.block > 0 ? elements / shape.block : 1));
  }
  const auto out = k.Array("out", Primitive::kFloat, int64_t{2} * shape.rows);
  const Expr offset = k.Scalar(shape.offset);
  const Expr columns = k.Scalar(shape.columns);
  const Expr row = offset + k.Id() * columns;
  const Expr place = k.Scalar(0) + k.Id();
  Expr total = k.Load(out, place);
  for (const auto& matrix : matrices) {
    const auto product = [&](Expr column) {
      const Expr weight = k.Load(matrix.first, row + column);
      return (k.TypeOf(weight) == ir::kF32 ? weight : k.Convert(weight, ir::kF32)) * k.Load(vector, column);
    };
    const Expr blocks = shape.block > 0 ? columns / shape.block : columns;
    total = total + SumOver(k, blocks, FloatZero(k), [&](Expr number) {
              if (shape.block == 0) return product(number);
              const Expr part = SumOver(k, shape.block, FloatZero(k),
                                        [&](Expr t) { return product(number * shape.block + t); });
              return part * k.Load(matrix.second, k.Id() * blocks + number);
            });
  }
  k.Store(out, place, total);
  return {k.Finish(), k.facts};
}

Problem RowStatistics(int32_t rows, int32_t length, Primitive element) {
  Sketch k({rows});
  const auto in = k.Array("in", element, int64_t{rows} * length);
  const auto out = k.Array("out", element, int64_t{2} * rows);
  const Expr n = k.Scalar(length);
  const Expr zero = k.Load(in, k.Id() * n) * 0;
  k.AtLine(kLine);
  const Exprs found = k.For({.end = n}, {zero, zero}, [&](Expr t, const Exprs& state) {
    const Expr value = k.Load(in, k.Id() * n + t);
    return Exprs{state[0] + value, Apply(ir::Op::kMax, state[1], value)};
  });
  for (const int32_t i : {0, 1}) k.Store(out, k.Id() * 2 + i, found[i]);
  return {k.Finish(), k.facts};
}

Problem RowSumInMemory(int32_t rows, int32_t length) {
  Sketch k({rows});
  const auto in = k.Array("in", Primitive::kInt, int64_t{rows} * length);
  const auto out = k.Array("out", Primitive::kInt, rows);
  const Expr n = k.Scalar(length);
  k.Repeat({.end = n},
           [&](Expr t) { k.Store(out, k.Id(), k.Load(out, k.Id()) + k.Load(in, k.Id() * n + t)); });
  return {k.Finish(), k.facts};
}

Problem NeighbourSums(int32_t vertices, int32_t edges) {
  Sketch k({vertices});
  k.Array("starts", Primitive::kInt, vertices + 1);
  k.Array("targets", Primitive::kInt, edges);
  const auto values = k.Array("values", Primitive::kFloat, vertices);
  const auto sums = k.Array("sums", Primitive::kFloat, vertices);
  const Expr own = k.Load(values, k.Id());
  const Exprs sum =
      k.For({.first = k.Load(kStarts, k.Id()), .end = k.Load(kStarts, k.Id() + 1)}, {own},
            [&](Expr edge, const Exprs& state) {
              const Expr target = k.Load(kTargets, edge);
              k.AtLine(kLine);
              const Expr value = k.Load(values, target);
              k.AtLine(1);
              return k.If(
                  0 < value, [&] { return Exprs{state[0] + value * own / k.Load(values, k.Id() / 2 * 2)}; },
                  [&] { return state; });
            });
  k.Store(sums, k.Id(), sum[0]);
  return {k.Finish(), k.facts};
}

Problem NeighbourVisits(int32_t vertices, int32_t edges) {
  Sketch k({vertices});
  k.Array("starts", Primitive::kInt, vertices + 1);
  k.Array("targets", Primitive::kInt, edges);
  const auto visits = k.Array("visits", Primitive::kInt, 1 << 16);
  const auto marks = k.Array("marks", Primitive::kInt, edges);
  const Expr first = k.Load(kStarts, k.Id());
  const Expr degree = k.Load(kStarts, k.Id() + 1) - first;
  k.AtLine(1, "dev.kernlift.internal.parallel.Each1");
  k.Repeat({.end = degree}, [&](Expr index) {
    k.AtLine(kLine);
    k.Update(ir::AtomicOp::kAdd, visits, k.Load(kTargets, first + index), k.Id());
    k.Store(marks, first + index, k.Id());
  });
  return {k.Finish(), k.facts};
}

}  // namespace kernlift::testing
