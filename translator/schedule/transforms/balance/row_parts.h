#pragma once

#include <vector>

#include "translator/ir/typing.h"
#include "translator/schedule/transforms/balance/row.h"

namespace kernlift::schedule {

/// Makes functions of an item that takes one axis, so that other work items can run parts of its row. What
/// they need of the item is its *context*: the header's arguments on entering the loop, and those of the
/// loop's inputs that do not follow from the axis by arithmetic alone.
class RowParts {
 public:
  /// `item` must outlive this.
  RowParts(const analysis::Structure& item, Row row);

  const std::vector<ir::Type>& context_types() const { return context_types_; }
  std::vector<ir::Type> TypesOf(const Values& values) const { return ir::TypesOf(item_.function, values); }
  const CountedLoop& loop() const { return row_.loop; }

  /// (axis) -> the row's length, context. It has no effects, and gives zeros if the item faults or ends
  /// first.
  ir::Function Start() const;
  /// (axis, iteration, context). The whole iteration, as an item of its own.
  ir::Function Iteration() const;
  /// (axis, iteration, context, place) -> the next state. It stores each term in its memory at `place`. It
  /// cannot fault: its loads are clamped, and a check that fails stores 0 in the first element of `passed`.
  ir::Function Terms(const Values& terms, const std::vector<ir::MemoryId>& memories,
                     ir::MemoryId passed) const;
  /// (axis, iteration, context, place) -> the next state. The context holds the present state.
  ir::Function Fold(const Values& terms, const std::vector<ir::MemoryId>& memories) const;
  /// (axis, a number of iterations, the state after them). The item, with those iterations left out.
  ir::Function Finish() const;

 private:
  ir::Function Copy(const char* name) const;
  /// Makes a copy of the item run one iteration. Gives the next arguments, in a block that is still open.
  Values WriteOneIteration(Writer& code, size_t further_parameters) const;

  const analysis::Structure& item_;
  Row row_;
  IdVector<ir::ValueId, bool> follows_axis_;
  Values kept_inputs_;
  std::vector<ir::Type> context_types_;
};

}  // namespace kernlift::schedule
