#pragma once

#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::lower {

/// Tells which refs can keep an earlier object of an allocation alive when the allocation runs again.
class SlotRoots {
 public:
  explicit SlotRoots(const ir::Function& function);

  /// Whether the block can run twice in one call.
  bool Repeats(ir::BlockId block) const;
  /// The refs, constants aside, that are defined before instruction `index` of `block` and may be used after
  /// it.
  std::vector<ir::ValueId> LiveAcross(ir::BlockId block, size_t index) const;
  /// For each value, whether it can be one of `sources`.
  IdVector<ir::ValueId, bool> Copies(std::vector<ir::ValueId> sources) const;

 private:
  void NoteFlow(const ir::Block& block);
  void FindLiveness();
  bool IsSlot(ir::ValueId value) const {
    return function_.values[value].type == ir::kRef && !is_constant_[value];
  }

  const ir::Function& function_;
  ir::Cfg cfg_;
  IdVector<ir::ValueId, bool> is_constant_;
  IdVector<ir::ValueId, std::vector<ir::ValueId>> flows_to_;
  IdVector<ir::BlockId, std::vector<ir::ValueId>> live_out_;
};

}  // namespace kernlift::lower
