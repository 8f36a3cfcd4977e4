#pragma once

#include <set>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// Which functions call which, in a module whose calls may still form cycles.
class CallCycles {
 public:
  explicit CallCycles(const ir::Module& module);

  /// The largest sets of functions that all reach one another, as far as the kernel reaches them.
  std::vector<std::set<ir::FunctionId>> Find() const;
  /// `function` and all that it calls, directly or not.
  std::set<ir::FunctionId> Below(ir::FunctionId function) const { return Follow(callees_, function); }
  /// `function` and all that call it, directly or not.
  std::set<ir::FunctionId> Above(ir::FunctionId function) const { return Follow(callers_, function); }
  /// Only those that the kernel reaches.
  const std::set<ir::FunctionId>& CallersOf(ir::FunctionId function) const { return callers_[function]; }

 private:
  using Edges = IdVector<ir::FunctionId, std::set<ir::FunctionId>>;

  /// It does not pass through `excluded`.
  static std::set<ir::FunctionId> Follow(const Edges& edges, ir::FunctionId start,
                                         const std::set<ir::FunctionId>& excluded = {});
  void Visit(const ir::Module& module, ir::FunctionId function);

  Edges callees_;
  Edges callers_;
  std::vector<ir::FunctionId> postorder_;
};

}  // namespace kernlift::lower
