#pragma once

#include <map>
#include <vector>

#include "translator/lower/values/coder.h"

namespace kernlift::lower {

/// Writes the code that hands out a pool's last slots: those of the objects that a loop makes and stores in
/// other objects or arrays. It gives them out in order. At the end it marks the ones that a variable or any
/// holder still names, and starts again past those. There are always more slots than can be marked.
class Collector {
 public:
  /// The slots start at `first`. There are `spare` of them, which must exceed any allocation's rivals, and
  /// one for each element of the `holders`.
  Collector(ir::Module& module, const std::string& name, uint32_t first, uint32_t spare,
            std::vector<ir::MemoryId> holders);

  /// Must run before the rest of the work item.
  void Start(Coder& code) const;
  /// Gives a slot that no holder and none of `rivals` names.
  ir::ValueId Allocate(Coder& code, const std::vector<ir::ValueId>& rivals) const;

 private:
  using Sizes = std::map<ir::MemoryId, ir::ValueId>;

  ir::ValueId ElementsOf(Coder& code, ir::MemoryId memory, Sizes& known) const;
  ir::ValueId CountSlots(Coder& code, Sizes& known) const;
  void Mark(Coder& code, const std::vector<ir::ValueId>& rivals) const;

  const ir::Module& module_;
  uint32_t first_;
  ir::MemoryId marks_;  ///< One for each slot, and a last one for the refs that name other slots.
  ir::MemoryId next_;
};

}  // namespace kernlift::lower
