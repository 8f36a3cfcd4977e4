#pragma once

#include "translator/lower/state/scope.h"

namespace kernlift::lower {

/// The methods of a `MemorySegment`, whose own code works through method handles. Refuses those that a device
/// lacks. Nothing if the receiver is no segment.
std::optional<Datum> CallSegmentMethod(Scope& scope, classfile::ResolvedMethod method, const Data& arguments);

}  // namespace kernlift::lower
