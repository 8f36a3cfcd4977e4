#pragma once

#include <optional>

#include "translator/analysis/survey.h"

namespace kernlift::schedule {

/// A kernel in which each iteration of another's outer loop is a work item of its own.
struct Unnested {
  /// The new work items are numbered in this dimension.
  static constexpr int kDimension = 2;

  ir::Module module;
  /// Of the original kernel: the loop, and the one block that leaves it.
  ir::LoopId loop{};
  ir::BlockId test{};
  /// Whether the loop has effects ahead of its test, and so runs once more than it repeats.
  bool tests_last = false;
};

/// Applies to a kernel whose effects all lie in one loop around another, which only counts: one that computes
/// a whole row in each work item, say. The result is the same kernel only if its work items are independent.
std::optional<Unnested> Unnest(const analysis::Survey& survey);

}  // namespace kernlift::schedule
