#pragma once

#include "translator/lower/state/scope.h"

/// Resolves calls from the types of their arguments. A receiver is already checked for null.
namespace kernlift::lower {

/// Calls exactly `method`. A constructor gives its object; a void method gives `Nothing`.
Datum CallExact(Scope& scope, classfile::ResolvedMethod method, Data arguments);
/// Calls whatever `method` means for each object that the first argument may be.
Datum CallVirtual(Scope& scope, const classfile::MemberName& method, const Data& arguments);
Datum MakeClosure(Scope& scope, ir::SymbolId lambda, Data captured);

/// The IR type of what `CallExact` gives.
ir::Type ResultTypeOf(const std::string& descriptor);

}  // namespace kernlift::lower
