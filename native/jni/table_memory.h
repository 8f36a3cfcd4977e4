#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <vector>

#include "native/jni/references.h"
#include "translator/types/shape.h"

namespace kernlift::jni {

/// Lets a launch skip the walk over arrays of objects or rows that hold what they did in a recent launch,
/// which is most of the cost of reading them. It keeps no object alive, so a collection may make it forget.
/// Safe to share between threads.
class TableMemory {
 public:
  /// A link's referents, which were distinct and so are the rows of its table.
  struct Table {
    Weak rows;  ///< From `ObjectIndex::Remember`.
    std::vector<int64_t> starts;
  };
  /// One for each of `links()`.
  using Tables = std::vector<Table>;

  explicit TableMemory(const Shape& shape);

  /// The links whose tables are remembered: each is the only way into its table, and starts at a single or at
  /// the table of an earlier one.
  const std::vector<LinkId>& links() const { return links_; }

  /// The newest first.
  std::vector<std::shared_ptr<const Tables>> Recent() const;
  void Add(Tables tables);

 private:
  std::vector<LinkId> links_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<const Tables>> recent_;
};

}  // namespace kernlift::jni
