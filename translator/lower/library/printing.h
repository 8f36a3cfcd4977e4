#pragma once

#include <optional>

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// `print`, `println`, `printf`, `format` or `flush` of one of the host's `PrintStream`s, as a record in the
/// launch's `PrintLog`. Nothing for any other method.
std::optional<Datum> CallPrint(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

/// The log of a finished and compacted module. It has no sites if nothing is left that prints.
PrintLog DescribePrinting(Round& round);

}  // namespace kernlift::lower
