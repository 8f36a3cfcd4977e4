#pragma once

#include <jni.h>

#include <memory>
#include <mutex>
#include <vector>

#include "native/jni/object_index.h"
#include "translator/api/shape.h"

namespace kernlift::jni {

/// Lets a launch skip the walk over arrays of objects or rows that hold what they did in a recent launch,
/// which is most of the cost of reading them. It keeps no object alive, so a collection may make it forget.
/// Safe to share between threads.
class TableMemory {
 public:
  /// One array of distinct objects, which are the rows of its table.
  struct Table {
    ObjectIndex::Memo rows;
    std::vector<int64_t> starts;
  };
  /// One for each of `links()`.
  using Tables = std::vector<Table>;

  explicit TableMemory(const Shape& shape);

  /// Where every table of the shape is the elements of one array and leads no further, those arrays' links.
  /// Otherwise none, and nothing can be remembered.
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
