#pragma once

#include <vector>

#include "translator/schedule/base/mapping.h"
#include "translator/schedule/framework/fields.h"

namespace kernlift::schedule {

/// The elements of an array that the kernel only updates with one kind of atomic, and never reads.
struct PrivateCopy {
  void Visit(Fields& fields) {
    fields("memory", memory)("op", op)("capacity", capacity)("spares", spares)("cache", is_cache);
  }

  ir::MemoryId memory{};
  ir::AtomicOp op{};
  uint32_t capacity = 0;  ///< The elements in each group's copy, a power of two.
  uint32_t spares = 0;    ///< Further copies in each group, so that neighbouring work items do not clash.
  /// The copy has a slot for only some elements: for each hash of an index, the first that the group updates.
  bool is_cache = false;
};

struct Privatisation {
  void Visit(Fields& fields) { fields("copies", copies)("group", group); }

  std::vector<PrivateCopy> copies;
  uint32_t group = 1;  ///< Its work items.
};

/// The type that the atomics on this memory work in. Needs: the kernel has one.
ir::Type TypeOfUpdates(const ir::Function& kernel, ir::MemoryId memory);

/// Gives each group a run of `word::Cover(0)` of the user's items. A fault is raised only once the group has
/// merged its copies. Needs: a kernel function that takes its axes, without calls.
void RunWithPrivateCopies(ir::Module& module, const Mapping& mapping, const Privatisation& privatisation);

}  // namespace kernlift::schedule
