#pragma once

#include <cstdint>

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

/// Typical kernels, at any size.
namespace kernlift::testing {

/// The line of Java that a product is said to be on.
inline constexpr int kLine = 41;

struct Problem {
  ir::Module module;
  LaunchFacts facts;
};

struct ProductShape {
  enum class Span : uint8_t { kWhole, kUpToRow, kFromRowToColumn };

  int32_t rows = 1;
  int32_t depth = 1;
  int32_t columns = 1;
  int32_t batches = 1;
  Primitive element = Primitive::kFloat;
  Span span = Span::kWhole;  ///< Of the sum.
  bool is_min_plus = false;
};

/// Dimension 0 is the row, so neighbours stride through memory. The result's array has 5 elements to spare.
Problem Product(const ProductShape& shape);
/// Forces in a plane, from all other bodies or only from the later ones.
Problem AllPairs(int32_t bodies, bool only_later);
/// The real part of a discrete Fourier transform.
Problem Fourier(int32_t points);
/// With clamped borders.
Problem Convolution(int32_t columns, int32_t rows, int32_t reach);
Problem NearestCentre(int32_t points, int32_t centres, int32_t features);
/// Each item writes a weighted sum of `taps` elements that lie side by side.
Problem Filter(int32_t items, int32_t taps, Primitive element);
/// Each item adds up the products of two arrays' elements, a whole range apart.

Problem StridedDot(int32_t items, int32_t length);
Problem Saxpy(int32_t items);
/// Heat spreads between the two halves of one array, which take turns.
Problem Diffusion(int32_t side, int32_t passes);
Problem Transposition(int32_t side);

}  // namespace kernlift::testing
