#pragma once

#include "translator/lower/heap/host_objects.h"

/// Making objects, and their fields and identity. References that reach these functions are already checked
/// for null.
namespace kernlift::lower {

/// An object before its constructor has run.
Datum NewObject(Scope& scope, const std::string& class_name);
/// Refuses a value that nests or branches out too far to be kept in registers.
void CheckSize(const Datum& value);

Datum GetField(Scope& scope, const Datum& holder, classfile::ResolvedField field);
void PutField(Scope& scope, const Datum& holder, classfile::ResolvedField field, const Datum& value);
/// A constructor's store. Gives the object afterwards.
Datum InitField(Scope& scope, const Datum& holder, classfile::ResolvedField field, const Datum& given);
/// Where a primitive field is stored. Nothing for a value, whose class will be pooled in the next round.
std::optional<Place> MutablePlace(Scope& scope, const Object& holder, classfile::ResolvedField field);

Datum GetStatic(Scope& scope, classfile::ResolvedField field);
/// Refuses the store, unless it only fills a compiler's cache and can be dropped.
void PutStatic(classfile::ResolvedField field);

/// Refuses to enter a monitor, unless the work item has made the object, so that nobody else can hold it.
void Lock(const Scope& scope, const Datum& monitor);

/// Java's `==`. Either may be null.
ir::ValueId Same(Scope& scope, const Datum& left, const Datum& right);

/// The fields of an exception's class that are the user's. A device has no others.
std::vector<classfile::ResolvedField> UserFields(const Scope& scope, const std::string& class_name);
/// Where one of the user's fields is among the `Object::fields`. Nothing until the next round, when first
/// asked.
std::optional<size_t> ExceptionFieldIndex(Scope& scope, const Object& exception,
                                          classfile::ResolvedField field);

}  // namespace kernlift::lower
