#pragma once

#include <set>
#include <string>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/types/binding.h"

namespace kernlift::lower {

/// A launch reads volatile fields and atomics when it starts, and its own updates reach Java when it ends. So
/// where a work item updates one and then reads another, a Java thread that does the same the other way round
/// could miss the item's update, and the item the thread's. Java lets only one of them miss.
class VolatileOrder {
 public:
  /// Needs: a module with its `kVolatileRead`s.
  explicit VolatileOrder(const ir::Module& module);

  /// Tells the binding which reads the runtime must confirm. Fails with each single field that is read too
  /// late, since those are made to be changed at any time.
  Result<> Describe(Binding& binding) const;

 private:
  struct Read {
    std::string name;
    std::vector<Frame> path;
  };

  std::set<std::string> names_;
  std::vector<Read> late_reads_;
  bool orders_reads_ = false;
};

}  // namespace kernlift::lower
