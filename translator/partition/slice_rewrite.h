#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::partition {

/// How a kernel is changed to run one slice of its range, on windows of its buffers.
struct SliceRewrite {
  static constexpr int32_t kUnshifted = -1;

  int dimension = 0;
  /// For each of `GlobalAccesses`, the number of the shift that is added to its index. Empty if none has one.
  std::vector<int32_t> shift_of_access;

  size_t ShiftCount() const;
  /// The scalars that the changed kernel takes for the slice that starts at `origin`, with every shift 0. The
  /// shifts come last.
  std::vector<uint64_t> ScalarsFor(int32_t origin, const LaunchFacts& whole) const;
};

/// The loads, stores and atomics on global memory, in an order that a rewrite keeps.
std::vector<const ir::Instruction*> GlobalAccesses(const ir::Module& module);

/// Gives a kernel that sees the ids and sizes of the whole range when it is launched over a slice, so that a
/// slice is analysed and scheduled like any launch. Needs and gives: `Form::kScalar`. Leaves checks, which
/// are about Java's indices, alone.
ir::Module RewriteForSlices(ir::Module module, const SliceRewrite& rewrite);

}  // namespace kernlift::partition
