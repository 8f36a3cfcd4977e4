#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// Tells sorts of object apart at run time: 0 is null, a host node is its index plus one, and the rest are
/// negative.
enum class Tag : int32_t { kNull };
enum class PoolId : uint32_t {};

struct Datum;

/// An object of a known sort, as the values that stand for it: its fields, its row in a table or its slot in
/// a pool.
struct Object {
  Tag tag = Tag::kNull;
  std::vector<Datum> fields;
};

/// A Java value in terms of IR scalars. A reference is a tagged union of the objects that it may be.
/// Without its `value`s a datum is a *type*.
struct Datum {
  bool is_reference = true;
  ir::Type type = ir::kI32;              ///< Of `value`.
  PoolId pool = kNo<PoolId>;             ///< For a slot.
  ir::ValueId value = kNo<ir::ValueId>;  ///< The scalar, or the tag of a reference with several cases.
  bool nullable = false;
  std::vector<Object> objects;  ///< Sorted by tag.

  static Datum Of(ir::Type type, ir::ValueId value) {
    return {.is_reference = false, .type = type, .value = value};
  }
  static Datum Of(Object object) { return {.objects = {std::move(object)}}; }
  static Datum Null() { return {.nullable = true}; }
  /// The result of a void method, and of code that never finishes.
  static Datum Nothing() { return {}; }

  size_t CaseCount() const { return objects.size() + (nullable ? 1 : 0); }
};

using Data = std::vector<Datum>;

/// Orders types; values are ignored.
std::strong_ordering CompareTypes(const Data& left, const Data& right);

/// Makes `type` cover `datum` too. Says whether it grew.
bool Widen(Datum& type, const Datum& datum);
/// The same for each. An empty `types` takes on the length of `data`.
bool Widen(Data& types, const Data& data);

/// The scalars, slots and tags that a datum consists of, in a fixed order.
std::vector<Datum*> PartsOf(Datum& datum);
std::vector<Datum*> PartsOf(Data& data);

/// The value of each of some primitives.
std::vector<ir::ValueId> ValuesOf(std::span<const Datum> data);

/// How many objects there are in them, at any depth.
size_t CountObjects(const Data& data);
/// How deeply objects nest in it.
size_t DepthOf(const Datum& datum);

}  // namespace kernlift::lower
