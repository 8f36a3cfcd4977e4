#pragma once

#include "translator/lower/initialisers.h"

namespace kernlift::lower {

/// Interprets a class's static initialiser, to prove that it makes no difference when the JVM runs it.
///
/// It passes if it ends within a budget and throws nothing, changes only its own static fields and the
/// objects that it makes, and reads nothing else that can change. Tables, enums, switch maps and the objects
/// of Kotlin and Scala usually do. Whatever the interpreter does not know makes it fail.
bool PassesDryRun(const classfile::ClassFile& type, Initialisers& initialisers, Host& host,
                  classfile::ClassLibrary& classes);

}  // namespace kernlift::lower
