#pragma once

#include <optional>
#include <vector>

#include "translator/analysis/ranges.h"

namespace kernlift::schedule {

/// The iterations of a loop that differ from item to item, as in `k <= i` or `j = i + 1; j < n`, on a count
/// that all items share: each runs those from `begin` up to `end`, if there are any. Both are linear in the
/// grid's axes, and stay small enough to be subtracted.
struct LinearIterations {
  /// A form in the loop's own counter, with that counter replaced by the shared one.
  analysis::Linear Rebase(const analysis::Linear& form, analysis::VariableId counter) const {
    return form - begin * form.CoefficientOf(counter);
  }

  analysis::Linear begin;
  analysis::Linear end;
};

/// The count on which neighbours share the most of the loop's loads. Nothing unless the loop's number of
/// iterations is linear in the axes.
std::optional<LinearIterations> FindIterations(const analysis::Structure& kernel,
                                               const analysis::Ranges& ranges, ir::LoopId loop);

}  // namespace kernlift::schedule
