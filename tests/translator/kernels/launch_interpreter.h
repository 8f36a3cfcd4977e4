#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::testing {

/// Runs launches of modules in `Form::kScalar` without calls or barriers, one item after the other. A buffer
/// starts with arbitrary small numbers. An access outside its buffer throws.
class LaunchInterpreter {
 public:
  /// The elements that have been stored to, by buffer and index.
  using Stores = std::map<std::pair<int64_t, int64_t>, int64_t>;

  /// Buffers from `given` on are outputs of producers. Reading an element of one that was not stored throws.
  explicit LaunchInterpreter(size_t given) : given_(static_cast<int64_t>(given)) {}

  void RunPass(const ir::Module& module, const LaunchFacts& facts, int32_t pass);
  /// Drops the buffers from this one on.
  void Forget(size_t buffer) { stores_.erase(stores_.lower_bound({buffer, 0}), stores_.end()); }

  const Stores& stores() const { return stores_; }
  /// The ids of the items that have failed a check.
  const std::set<std::array<int32_t, 3>>& faults() const { return faults_; }

 private:
  class Item;

  int64_t given_;
  Stores stores_;
  std::set<std::array<int32_t, 3>> faults_;
};

}  // namespace kernlift::testing
