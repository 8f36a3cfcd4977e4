#pragma once

#include <string>
#include <variant>

#include "translator/schedule/layout.h"

namespace kernlift::schedule {

/// What a block's tile must make room for. Sizes are in 32-bit words.
struct Demand {
  std::array<int64_t, 2> extents{1, 1};
  int64_t layers = 1;  ///< The product of the other axes' extents.
  /// The operands that vary along the first axis, along the second, and along neither.
  std::array<uint32_t, 3> operand_words{};
  uint32_t item_words = 0;  ///< Its state and invariants.
  uint32_t widest_words = 1;
  uint32_t step_operations = 1;
  uint32_t kernel_operations = 1;
};

/// A loop that can be blocked, still without a tile.
struct Candidate {
  Blocking blocking;
  Layout layout;
  Demand demand;
  std::vector<int32_t> words;  ///< The launch's, with those that the blocking reads.
  ir::LocationId location = kNo<ir::LocationId>;
};

/// The kernel's busiest loop in which neighbouring work items read the same elements, or why there is none.
/// Needs: independent work items, in a reducible kernel without calls.
std::variant<Candidate, std::string> FindBlocking(const analysis::Survey& survey,
                                                  const analysis::Ranges& ranges,
                                                  const std::vector<bool>& proven,
                                                  const std::vector<int32_t>& words, bool is_cpu,
                                                  bool may_permute);

}  // namespace kernlift::schedule
