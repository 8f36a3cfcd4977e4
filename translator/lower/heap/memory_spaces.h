#pragma once

#include "translator/lower/state/scope.h"

/// `@Local`, `@Constant`, `@PrivateMemorySpace` and their name suffixes.
namespace kernlift::lower {

/// The annotation of `com.aparapi.Kernel`, or of its older package, with this simple name.
const classfile::Annotation* FindKernelAnnotation(const classfile::Declaration& declaration,
                                                  std::string_view name);

/// The length that an array field is declared private memory of, by its annotation or its name.
std::optional<int32_t> PrivateLength(const classfile::Field& field);

/// Reads a reference field of the host, in the memory space that its declaration asks for.
Datum FollowField(Scope& scope, NodeId holder, ir::ValueId row, classfile::ResolvedField resolved);
/// Reads an element of a host array of references, which is in the array's memory space.
Datum FollowElement(Scope& scope, NodeId array, ir::ValueId position);

}  // namespace kernlift::lower
