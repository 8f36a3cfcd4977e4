#pragma once

#include <jni.h>

#include <memory>
#include <vector>

#include "native/jvm/base/references.h"
#include "translator/support/recent_cache.h"
#include "translator/types/shape.h"

namespace kernlift::jvm {

/// Lets a launch skip the walk over arrays of objects or rows that hold what they did in a recent launch,
/// which is most of the cost of reading them. It keeps no object alive, so a collection may make it forget.
/// Safe to share between threads.
class TableMemory {
 public:
  /// A link's referents, which were distinct and so are the rows of its table.
  struct Table {
    Weak rows;  ///< From `ObjectIndex::Remember`.
    std::vector<int64_t> starts;
    uint64_t serial = 0;
  };
  /// One for each of `links()`.
  using Tables = std::vector<Table>;

  explicit TableMemory(const Shape& shape);

  /// The links whose tables are remembered: each is the only way into its table, and starts at a single or at
  /// the table of an earlier one.
  const std::vector<LinkId>& links() const { return links_; }

  RecentCache<Tables>::Entries Recent() const { return walks_.All(); }
  void Add(Tables tables) { walks_.Put(std::make_shared<const Tables>(std::move(tables))); }

 private:
  /// Enough for fields that swap their arrays, or a few kernels of one class that take turns.
  static constexpr size_t kKnownWalks = 4;

  std::vector<LinkId> links_;
  RecentCache<Tables> walks_{kKnownWalks};
};

}  // namespace kernlift::jvm
