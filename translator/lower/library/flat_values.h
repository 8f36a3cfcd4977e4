#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// Its native methods carry the objects of `Parallel.reduce` from one launch to the next, field by field.
inline constexpr std::string_view kFlatValuesClass = "dev/kernlift/internal/parallel/primitives/FlatValues";

/// One of those methods, which that class describes. Gives nothing for its others.
std::optional<Datum> CallFlatValues(Scope& scope, const std::string& name, const Data& arguments);

}  // namespace kernlift::lower
