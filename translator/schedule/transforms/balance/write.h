#pragma once

#include "translator/schedule/framework/fields.h"
#include "translator/schedule/framework/rewrite.h"

namespace kernlift::schedule {

/// A group lays its long rows end to end, and its work items take runs of iterations in turn. Each finds the
/// owner of a run by a binary search of where the rows begin.
struct BalancedRows {
  /// So that the rows of a group have fewer than 2^31 iterations. A longer one stays with its item.
  static constexpr int32_t kLongestRow = (1 << 23) - 1;

  void Visit(Fields& fields) {
    fields("loop", header)("group", group)("short", short_row)("run", run)("batch", batch)("partial",
                                                                                           folds_runs);
  }

  /// Needs: a mapping with one axis, and a loop that is a `Row`.
  void Apply(Rewrite& rewrite) const;

  ir::BlockId header{};
  uint32_t group = 0;     ///< A power of two, from 16 to 256.
  int32_t short_row = 0;  ///< One that is no longer stays with its item.
  /// The successive terms that each work item computes before the owners fold them in order. With 0 the loop
  /// has no state, and the work items run whole iterations. The groups along device dimension 1 then share
  /// the same rows.
  uint32_t run = 0;
  uint32_t batch = 0;       ///< What an owner folds without a branch between.
  bool folds_runs = false;  ///< The order is free, so each work item folds its run, and hands on the result.
};

}  // namespace kernlift::schedule
