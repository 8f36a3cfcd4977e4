#pragma once

#include "translator/lower/heap/host_objects.h"

/// Arrays, the host's and private ones alike. Null and bounds checks come before these functions, but for
/// `CopyArray`.
namespace kernlift::lower {

/// A zeroed private array. `site` tells apart the places that make one.
Datum NewArray(Scope& scope, const std::string& class_name, ir::ValueId length, const std::string& site);

/// `reference` without the objects that are not arrays of `element`: a descriptor's first letter, or empty
/// for any.
Datum ArraysOf(const Scope& scope, Datum reference, std::string_view element);

ir::ValueId LengthOf(Scope& scope, const Object& array);
/// Of an array of primitives.
Place ElementPlace(Scope& scope, const Object& array, ir::ValueId index);
Datum GetElement(Scope& scope, const Object& array, ir::ValueId index);
void PutElement(Scope& scope, const Object& array, ir::ValueId index, const Datum& value);

Datum CloneArray(Scope& scope, const Object& array);
/// `toCharArray()`. The result reads the string itself, unless an earlier round found that it needs a copy.
Datum CharArrayOf(Scope& scope, const Object& string);
/// Has the next round make that copy, for an array of `Sort::Kind::kCharacters`.
void NeedOwnCharacters(Scope& scope, const Sort& view);
/// `System.arraycopy`.
void CopyArray(Scope& scope, const Data& arguments);

}  // namespace kernlift::lower
