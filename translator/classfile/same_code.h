#pragma once

#include "translator/classfile/class_file.h"

namespace kernlift::classfile {

/// Whether a class file has the ancestors, fields and instructions of the class that a JVM has loaded.
/// Constants are compared by value, since the two may number them differently. It ignores what a JVM does not
/// show: exception tables, bootstrap methods and annotations.
bool HasSameCode(const ClassFile& file, const ClassFile& loaded);

}  // namespace kernlift::classfile
