#pragma once

#include <cstdint>

#include "tests/translator/kernels/problems.h"

/// Kernels whose loop nests must be rewritten to run fast, at any size.
namespace kernlift::testing {

/// Each item finds the row of one matrix that is nearest to its own row of another.
Problem NearestRow(int32_t rows, int32_t features);
/// The product of two products with one left operand. With different depths their loops differ in length.
Problem GatedProduct(int32_t side, int32_t depth, int32_t other_depth);
/// Each item computes a row of a product in the order i, k, j.
Problem RowByRowProduct(int32_t side);
/// A product whose sum goes through blocks, each with a scale or none.
Problem BlockedProduct(int32_t side, int32_t blocks, int32_t block, bool has_scales);
struct RowsShape {
  int32_t rows = 1;
  int32_t columns = 1;
  Primitive element = Primitive::kFloat;
  int32_t block = 0;  ///< If not 0, so many elements share a scale.
  int32_t matrices = 1;
  int32_t offset = 0;  ///< Of the first row in its array.
};
/// Each item multiplies a row of each matrix by one vector, in a loop for each, and adds the results to an
/// element. The scalars are the offset, the columns, and the place of the first of those elements.
Problem RowsTimesVector(const RowsShape& shape);
/// Each item finds the sum and the maximum of a row.
Problem RowStatistics(int32_t rows, int32_t length, Primitive element);

/// Each item adds a row to an element of an array.
Problem RowSumInMemory(int32_t rows, int32_t length);

/// The arrays of a graph's kernel that hold where each vertex's edges start, and their targets.
inline constexpr ir::MemoryId kStarts{0};
inline constexpr ir::MemoryId kTargets{1};
/// Each item sums the positive values of its neighbours. The load of a value is on line `kLine`.
Problem NeighbourSums(int32_t vertices, int32_t edges);
/// Each item counts a visit to each of its neighbours and marks the edge, in an inner call of `Parallel`.
Problem NeighbourVisits(int32_t vertices, int32_t edges);

}  // namespace kernlift::testing
