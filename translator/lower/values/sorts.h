#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/lower/values/datum.h"
#include "translator/types/shape.h"

namespace kernlift::lower {

/// What is known of an object at translation time. Each kind says what its `Object::fields` are.
struct Sort {
  enum class Kind : uint8_t {
    kHost,         ///< An object of `node`. For a table: its row.
    kLocalAtomic,  ///< An element of the `@Local AtomicInteger[]` at `node`: its index.
    kValue,        ///< Made in the kernel, and never changed or compared: its Java fields.
    kPooled,       ///< Made in the kernel, with an identity: its slot in `pool`.
    kArray,        ///< A private array: its slot in `pool`, then its length unless the pool's is fixed.
    kCharacters,   ///< The result of `toCharArray()` at `location`, which is never changed or compared: the
                   ///< string.
    kSlice,        ///< A part of a `MemorySegment`: see library/segments.cpp.
    kClosure,      ///< The lambda `symbol`: what it captured.
    kText,         ///< The string or `Class` that `pieces` spell: their values.
    kException,    ///< The exception of `site`, made at `location`: the site's values, then its identity
                   ///< (see suppression.h) if it needs one, then the user's fields if they are read.
    kSuppression,  ///< A link in a list of suppressed exceptions: the earlier links, and one exception or
                   ///< null.
    kUnknown,      ///< The result of something refused. Using it is no further mistake.
  };

  Kind kind = Kind::kUnknown;
  std::string class_name;
  NodeId node = kNo<NodeId>;
  PoolId pool = kNo<PoolId>;
  ir::SymbolId symbol = kNo<ir::SymbolId>;
  std::vector<TextPiece> pieces;
  ir::SiteId site = kNo<ir::SiteId>;
  ir::LocationId location = kNo<ir::LocationId>;

  auto operator<=>(const Sort&) const = default;
};

/// Private storage for objects of one class, or for arrays of one type and length or from one `new`.
struct Pool {
  std::string name;
  std::optional<int32_t> length = 1;  ///< Of each slot. Nothing where only the launch can tell.
  uint32_t fixed_slots = 0;           ///< The first slots belong to `@PrivateMemorySpace` fields.
};

/// Numbers sorts and pools.
class Sorts {
 public:
  Tag Intern(const Sort& sort);
  const Sort& operator[](Tag tag) const { return *sorts_.at(tag); }

  /// The pool that `key` stands for, which starts as `pool`.
  PoolId PoolFor(const std::string& key, const Pool& pool);
  const IdVector<PoolId, Pool>& pools() const { return pools_; }
  /// The slot that `owner` has for the work item's whole life.
  uint32_t FixedSlot(PoolId pool, const std::string& owner);

 private:
  std::map<Sort, Tag> tags_;
  std::map<Tag, const Sort*> sorts_;
  std::map<std::string, PoolId> pool_ids_;
  IdVector<PoolId, Pool> pools_;
  std::map<std::pair<PoolId, std::string>, uint32_t> fixed_slots_;
};

}  // namespace kernlift::lower
