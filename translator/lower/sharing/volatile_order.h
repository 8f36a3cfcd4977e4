#pragma once

#include <map>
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
  /// One place at which each is read, by its name.
  using Reads = std::map<std::string, std::vector<Frame>>;

  Reads reads_;
  Reads late_reads_;
  bool has_updates_ = false;
  bool orders_reads_ = false;
};

}  // namespace kernlift::lower
