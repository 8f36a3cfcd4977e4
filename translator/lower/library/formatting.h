#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// As `Printable`, for an argument of a format. It refuses a `Formattable`, which formats itself.
Datum Formatted(Scope& scope, const Datum& argument);

/// `String.format(pattern, values)`, as text that the host completes when it makes an exception from it.
/// Nothing unless the pattern is a constant that takes the values in order.
std::optional<Datum> FormatText(Scope& scope, const Datum& pattern, const Datum& values);
/// The text that one conversion, such as `%x`, makes of a primitive.
Datum FormatValue(Scope& scope, const std::string& conversion, Primitive type, const Datum& value);

}  // namespace kernlift::lower
