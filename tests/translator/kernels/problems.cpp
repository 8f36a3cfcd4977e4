#include "tests/translator/kernels/problems.h"

#include "tests/translator/kernels/sketch.h"

namespace kernlift::testing {
namespace {

using ir::Op;

Expr Clamp(Expr value, Expr size) { return Apply(Op::kMin, Apply(Op::kMax, value, 0), size - 1); }

}  // namespace

Problem Product(const ProductShape& shape) {
  const auto& [m, depth, n, batches, element, span, is_min_plus] = shape;
  Sketch k(batches > 1 ? std::vector{m, n, batches} : std::vector{m, n});
  const auto a = k.Array("a", element, int64_t{m} * depth * batches);
  const auto b = k.Array("b", element, int64_t{depth} * n * batches);
  const auto c = k.Array("c", element, int64_t{m} * n * batches + 5);
  const Expr inner = k.Scalar(depth);
  const Expr columns = k.Scalar(n);
  const Expr start = k.Convert(k.Scalar(0), ir::TypeOf(element));
  const Expr row = batches > 1 ? k.Id(2) * k.Scalar(m) + k.Id(0) : k.Id(0);
  const Expr top = batches > 1 ? k.Id(2) * inner : 0;
  Counting counting{.end = inner};
  if (span == ProductShape::Span::kUpToRow) counting.end = k.Id(0);
  if (span == ProductShape::Span::kFromRowToColumn) counting = {k.Id(0), k.Id(1), 1, Op::kLe};
  k.AtLine(kLine);
  const Exprs sum = k.For(counting, {start}, [&](Expr t, const Exprs& state) {
    const Expr left = k.Load(a, row * inner + t);
    const Expr right = k.Load(b, (top + t) * columns + k.Id(1));
    return Exprs{shape.is_min_plus ? Apply(Op::kMin, state[0], left + right) : state[0] + left * right};
  });
  k.Store(c, row * columns + k.Id(1), sum[0]);
  return {k.Finish(), k.facts};
}

Problem AllPairs(int32_t bodies, bool only_later) {
  Sketch k({bodies});
  const auto position = k.Array("position", Primitive::kFloat, 2 * bodies);
  const auto force = k.Array("force", Primitive::kFloat, 2 * bodies);
  const Expr i = k.Id() * 2;
  const Expr zero = k.Convert(0, ir::kF32);
  const Expr x = k.Load(position, i);
  const Expr y = k.Load(position, i + 1);
  const Counting others{only_later ? i + 2 : 0, k.Scalar(bodies) * 2, 2};
  const Exprs sums = k.For(others, {zero, zero}, [&](Expr j, const Exprs& state) {
    const Expr dx = k.Load(position, j) - x;
    const Expr dy = k.Load(position, j + 1) - y;
    const Expr square = dx * dx + dy * dy;
    const Expr weight = (square * square - square) * square + 1;
    const auto pulled = [&] { return Exprs{state[0] + dx * weight, state[1] + dy * weight}; };
    return k.If(Apply(Op::kNe, i, j), pulled, [&] { return state; });
  });
  k.Store(force, i, sums[0]);
  k.Store(force, i + 1, sums[1]);
  return {k.Finish(), k.facts};
}

Problem Fourier(int32_t points) {
  Sketch k({points});
  const auto in = k.Array("in", Primitive::kFloat, points);
  const auto out = k.Array("out", Primitive::kFloat, points);
  const Expr count = k.Scalar(points);
  const Exprs sum = k.For({.end = count}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
    const Expr angle = k.Convert(k.Id() * t % count, ir::kF32) * 44 / k.Convert(count * 7, ir::kF32);
    return Exprs{state[0] +
                 k.Load(in, t) * k.Make(Op::kMath, ir::kF32, {angle}, Index(ir::MathFunction::kCos))};
  });
  k.Store(out, k.Id(), sum[0]);
  return {k.Finish(), k.facts};
}

Problem Convolution(int32_t columns, int32_t rows, int32_t reach) {
  Sketch k({columns, rows});
  const auto in = k.Array("in", Primitive::kFloat, int64_t{columns} * rows);
  const auto weights = k.Array("weights", Primitive::kFloat, 1024);
  const auto out = k.Array("out", Primitive::kFloat, int64_t{columns} * rows);
  const Expr width = k.Scalar(columns);
  const Expr height = k.Scalar(rows);
  const Expr radius = k.Scalar(reach);
  const Counting window{.first = 0 - radius, .end = radius, .test = Op::kLe};
  const Exprs sum = k.For(window, {k.Convert(0, ir::kF32)}, [&](Expr dy, const Exprs& above) {
    return k.For(window, above, [&](Expr dx, const Exprs& left) {
      const Expr pixel = k.Load(in, Clamp(k.Id(1) + dy, height) * width + Clamp(k.Id(0) + dx, width));
      return Exprs{left[0] + pixel * k.Load(weights, (dy + radius) * (radius * 2 + 1) + dx + radius)};
    });
  });
  k.Store(out, k.Id(1) * width + k.Id(0), sum[0]);
  return {k.Finish(), k.facts};
}

Problem NearestCentre(int32_t points, int32_t centres, int32_t features) {
  Sketch k({points});
  const auto own = k.Array("points", Primitive::kFloat, int64_t{points} * features);
  const auto shared = k.Array("centres", Primitive::kFloat, centres * features);
  const auto nearest = k.Array("nearest", Primitive::kInt, points);
  const Expr size = k.Scalar(features);
  const Exprs best =
      k.For({.end = k.Scalar(centres)}, {k.Convert(999, ir::kF32), 0}, [&](Expr j, const Exprs& state) {
        const Expr distance = k.For({.end = size}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& sum) {
          const Expr apart = k.Load(own, k.Id() * size + t) - k.Load(shared, j * size + t);
          return Exprs{sum[0] + apart * apart};
        })[0];
        return Exprs{k.Select(distance < state[0], distance, state[0]),
                     k.Select(distance < state[0], j, state[1])};
      });
  k.Store(nearest, k.Id(), best[1]);
  return {k.Finish(), k.facts};
}

Problem Filter(int32_t items, int32_t taps, Primitive element) {
  Sketch k({items});
  const auto in = k.Array("in", element, items + taps);
  const auto weights = k.Array("weights", element, taps);
  const auto out = k.Array("out", element, items);
  const Expr zero(&k, k.ValueOf(0, ir::TypeOf(element)));
  const Exprs sum = k.For({.end = k.Scalar(taps)}, {zero}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(in, k.Id() + t) * k.Load(weights, t)};
  });
  k.Store(out, k.Id(), sum[0]);
  return {k.Finish(), k.facts};
}

Problem StridedDot(int32_t items, int32_t length) {
  Sketch k({items});
  const auto x = k.Array("x", Primitive::kFloat, length);
  const auto y = k.Array("y", Primitive::kFloat, length);
  const auto out = k.Array("out", Primitive::kFloat, items);
  const Counting own{k.Id(), k.Scalar(length), k.Leaf(Op::kGlobalSize)};
  const Exprs sum = k.For(own, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(x, t) * k.Load(y, t)};
  });
  k.Store(out, k.Id(), sum[0]);
  return {k.Finish(), k.facts};
}

Problem Saxpy(int32_t items) {
  Sketch k({items});
  const auto x = k.Array("x", Primitive::kFloat, items);
  const auto y = k.Array("y", Primitive::kFloat, items);
  k.Store(k.Array("out", Primitive::kFloat, items), k.Id(), k.Load(x, k.Id()) * 2 + k.Load(y, k.Id()));
  return {k.Finish(), k.facts};
}

Problem Diffusion(int32_t side, int32_t passes) {
  Sketch k({side, side});
  k.facts.passes = passes;
  const auto grid = k.Array("grid", Primitive::kFloat, int64_t{2} * side * side);
  const Expr row = k.Scalar(side);
  const Expr place = k.Id(1) * row + k.Id(0);
  const Expr from = (k.Leaf(Op::kPassId) & 1) * row * row + place;
  for (const int dimension : {0, 1}) {
    k.ReturnIf(k.Id(dimension) < 1);
    k.ReturnIf(row - 2 < k.Id(dimension));
  }
  k.Store(
      grid, ((k.Leaf(Op::kPassId) ^ -1) & 1) * row * row + place,
      k.Load(grid, from - 1) + k.Load(grid, from + 1) - k.Load(grid, from - row) - k.Load(grid, from + row));
  return {k.Finish(), k.facts};
}

Problem Transposition(int32_t side) {
  Sketch k({side, side});
  const auto in = k.Array("in", Primitive::kFloat, int64_t{side} * side);
  const auto out = k.Array("out", Primitive::kFloat, int64_t{side} * side);
  const Expr row = k.Scalar(side);
  k.Store(out, k.Id(1) * row + k.Id(0), k.Load(in, k.Id(0) * row + k.Id(1)));
  return {k.Finish(), k.facts};
}

}  // namespace kernlift::testing
