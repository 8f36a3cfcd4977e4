#pragma once

#include "translator/lower/heap/host_objects.h"

/// The host's buffers and segments, as objects. On a device, the address of native memory is an offset into
/// its region.
namespace kernlift::lower {

/// Where a host's view of native memory starts in its region, as a long.
ir::ValueId ViewStart(Scope& scope, const Object& view);
/// Goes on only where the view's arena lets the launching thread use it, and elsewhere throws as Java does.
void RequireOpenArena(Scope& scope, const Object& view);

/// What a device has in the place of a field of a host's buffer, segment or layout, if it differs from the
/// usual. What hardly ever changes is a constant, and so part of the shape. A direct buffer seems to own its
/// memory, so the JDK's own code makes slices that refer to it.
std::optional<Datum> GetViewField(Scope& scope, const Object& holder, classfile::ResolvedField field);

}  // namespace kernlift::lower
