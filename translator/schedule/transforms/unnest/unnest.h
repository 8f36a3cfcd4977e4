#pragma once

#include <memory>
#include <vector>

#include "translator/analysis/survey.h"

namespace kernlift::schedule {

/// A kernel in which each iteration of one of another's loops is a work item of its own. It does the same
/// only if its work items are independent and cannot fault.
struct Unnested {
  /// The new work items are numbered in this dimension.
  static constexpr int kDimension = 2;

  /// Of the original kernel.
  struct Origin {
    ir::LoopId loop{};
    ir::BlockId test{};  ///< The one block that leaves the loop.
    /// Whether the loop has effects ahead of its test, and so runs once more than it repeats.
    bool tests_last = false;
  };

  Unnested(ir::Module result, const Origin& from);
  Unnested(const Unnested&) = delete;
  Unnested& operator=(const Unnested&) = delete;

  const ir::Module module;
  const analysis::Survey survey;
  const Origin origin;
};

/// One for each loop of a nest of two that holds all the kernel's stores and carries nothing but counters:
/// the loop over columns, say, in a kernel that computes a whole row in each work item.
std::vector<std::unique_ptr<Unnested>> Unnest(const analysis::Survey& survey);

}  // namespace kernlift::schedule
