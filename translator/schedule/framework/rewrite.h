#pragma once

#include <optional>
#include <set>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/schedule/base/mapping.h"
#include "translator/schedule/codegen/check_groups.h"

namespace kernlift::schedule {

/// A kernel on its way from `Form::kScalar` to `Form::kScheduled`. The steps of a schedule edit it in turn.
///
/// Once its items are mapped to the device, the kernel function runs one item, and takes that item's axes as
/// parameters. Steps that change loops edit a copy of it, so that the original can still run a border. At
/// most one step then writes the function in which a work item starts.
class Rewrite {
 public:
  explicit Rewrite(ir::Module source);

  /// The copy. Its blocks and values keep the kernel function's ids until the entry is written.
  ir::Function& Item();
  /// For a step that writes the entry from the kernel function: puts the copy in its place, as it is.
  ir::Module& ModuleForEntry();
  /// Writes an entry that runs the copy in these lanes, and the original wherever that will not do.
  void RunInLanes(const Coarsening& coarsening);
  /// Gives each of the user's items a work item, unless a step has written the entry, and tidies up.
  ir::Module Finish() &&;

  /// Has the sizes that earlier steps have added to the module's scalars read from their words.
  void BindAddedSizes();

  ir::Module module;
  Mapping mapping;
  bool is_peeled = false;  ///< The copy is right only for the interior.
  /// The memories in which idle lanes may put back what they found.
  std::vector<ir::MemoryId> blended;
  /// If set, the checks that remain in the end are grouped.
  std::optional<std::vector<KnownLength>> lengths_for_groups;

 private:
  ir::Function TakeTidyItem();

  size_t given_scalars_;
  std::set<ir::LocationId> foldable_math_;
  std::optional<ir::Function> item_;
  bool has_entry_ = false;
};

}  // namespace kernlift::schedule
