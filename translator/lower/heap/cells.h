#pragma once

#include <string>

#include "translator/lower/heap/host_objects.h"

/// Private storage for what the kernel makes: a field of all the objects of a pool, or the elements of its
/// arrays. A cell of references has one memory for each part of its type.
namespace kernlift::lower {

struct Cell {
  PoolId pool{};
  std::string name;  ///< Empty for elements.
  std::string descriptor;
};

/// The fields of an `Object` in a slot that no live object has.
Data Allocate(Scope& scope, PoolId pool);
Datum SlotDatum(PoolId pool, ir::ValueId slot);

/// Makes room for `length` elements in each slot of a pool whose length is not fixed.
void Reserve(Scope& scope, const Cell& cell, ir::ValueId length);
/// Of a primitive cell. `index` is 0 for a field.
Place CellPlace(Scope& scope, const Cell& cell, const Object& object, ir::ValueId index);
Datum LoadCell(Scope& scope, const Cell& cell, const Object& object, ir::ValueId index);
void StoreCell(Scope& scope, const Cell& cell, const Object& object, ir::ValueId index, const Datum& value);

/// What a new field or element holds.
Datum DefaultOf(Scope& scope, std::string_view descriptor);

/// Primitive arrays of one length share a pool, so that a method is translated once for all of them.
Sort ArraySort(Scope& scope, const std::string& class_name, std::optional<int32_t> length,
               const std::string& site);
/// The private array that `owner` names for the work item's whole life. It starts undefined.
Datum FixedArray(Scope& scope, const std::string& class_name, int32_t length, const std::string& owner);

}  // namespace kernlift::lower
