#pragma once

#include <optional>
#include <vector>

#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/recomputation.h"

namespace kernlift::schedule {

/// A place at which a kernel can be cut in two: the way out of a loop that is inside no other. The *head*
/// runs the code up to there, and the *tail* the rest.
///
/// What the tail needs of the head it computes again, or else finds in a buffer that both have added. There
/// is one for each of `handed_values()`, with an element for each item, and then one for each of
/// `handed_arrays()`. Both kernels also add a size for each of those arrays, which is its length.
class Cut {
 public:
  /// Nothing unless that way is the only one into the rest, and the tail can tell which items take it.
  static std::optional<Cut> After(const analysis::Survey& survey, ir::BlockId header);

  bool IsInTail(ir::BlockId block) const { return is_in_tail_[block]; }
  const Values& handed_values() const { return values_; }
  /// The private memories that both parts use.
  const std::vector<ir::MemoryId>& handed_arrays() const { return arrays_; }

  /// For a range of so many dimensions.
  ir::Module Head(int dimensions) const;
  ir::Module Tail(int dimensions) const;

 private:
  Cut(const analysis::Survey& survey, const CountedLoop& loop);

  const ir::Edge& edge() const { return kernel_->function.blocks[from_].terminator.edges[side_]; }
  bool FindTail();
  bool FindGuards();
  /// The values of the head that the tail uses.
  Values LiveValues() const;
  bool FindHandedValues();
  bool FindHandedArrays();
  /// Gives the first of them.
  ir::MemoryId AddBuffers(ir::Module& module) const;
  void ExpandArrays(ir::Module& module, ir::MemoryId first, int dimensions) const;

  const analysis::Survey* survey_;
  const analysis::Structure* kernel_;
  ir::BlockId from_;
  size_t side_;
  IdVector<ir::BlockId, bool> is_in_tail_;
  std::vector<Guard> guards_;  ///< An item reaches the cut exactly if all of these hold. Outermost first.
  Values values_;
  std::vector<ir::MemoryId> arrays_;
};

}  // namespace kernlift::schedule
