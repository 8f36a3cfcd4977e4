#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/lower/sharing/late_reads.h"
#include "translator/types/binding.h"

namespace kernlift::lower {

/// A launch reads volatile fields and atomics when it starts, and its own updates reach Java when it ends. So
/// where a work item updates one and then reads another, a Java thread that does the same the other way round
/// could miss the item's update, and the item the thread's. Java lets only one of them miss.
class VolatileOrder {
 public:
  /// Needs: a module with its `kVolatileRead`s. Updates of a memory that `is_hidden` do not count.
  VolatileOrder(const ir::Module& module, const std::function<bool(ir::MemoryId)>& is_hidden);

  /// Tells the binding which reads the runtime must confirm. Fails with each signal of the host's that is
  /// read too late.
  Result<> Describe(Binding& binding) const;

 private:
  /// Whether a launch takes it as a scalar or a reference, and not in a buffer.
  bool IsField(const std::string& name) const;
  /// Whether it is a reference, or the number in one field or atomic object, that only Java's threads change.
  bool IsHostsSignal(const Binding& binding, const std::string& name) const;
  Diagnostic DescribeLateRead(const std::string& field, const std::vector<Frame>& path,
                              bool is_in_later_pass) const;

  /// One place at which each is read, by its name.
  using Reads = std::map<std::string, std::vector<Frame>>;

  std::set<std::string> memories_;
  std::set<std::string> references_;
  Reads reads_;
  Reads reads_after_updates_;
  LateReads late_;
  std::string updated_;  ///< The name of something that the kernel updates, if it does.
  bool orders_reads_ = false;
};

}  // namespace kernlift::lower
