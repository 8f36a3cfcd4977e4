#pragma once

#include "translator/lower/state/scope.h"

/// Where the data of the host's objects lies on the device.
namespace kernlift::lower {

/// One element of a memory.
struct Place {
  ir::MemoryId memory{};
  ir::ValueId index{};
};

Datum Load(Scope& scope, Place place);

/// The single, or the row of the table, as an object.
Object HostObject(Scope& scope, NodeId node, ir::ValueId row = kNo<ir::ValueId>);
/// What a link leads to. `position` counts the link's referents, and is unused for a field of a single.
Datum Referent(Scope& scope, LinkId id, ir::ValueId position);
/// 0 for a single.
ir::ValueId RowOf(Scope& scope, const Object& object);

/// A primitive field of a single or of `kStatics`, as it is at launch.
Datum ScalarField(Scope& scope, NodeId node, const FieldName& field);
/// A primitive field that may be written, or that differs from row to row.
Place FieldPlace(Scope& scope, const Object& object, const FieldName& field);

/// Gives `read` back, and notes that another thread may change it. `name` is what the user calls it.
Datum MarkVolatile(Scope& scope, Datum read, const std::string& name);

/// Of a single string, which computes it only once.
ir::ValueId HostHash(Scope& scope, NodeId string);

/// These take a string for an array of chars.
ir::ValueId HostLength(Scope& scope, const Object& array);
/// The index of an element among those of all the arrays of its node.
ir::ValueId HostPosition(Scope& scope, const Object& array, ir::ValueId index);
ir::MemoryId HostElements(Scope& scope, NodeId node, Primitive element);

/// What each work item does before `run()`: size the local memories, and copy the kernel's fields that it
/// both reads and changes.
void EmitPrologue(Scope& scope);

}  // namespace kernlift::lower
