#pragma once

#include "translator/classfile/class_library.h"
#include "translator/types/host.h"

namespace kernlift::lower {

/// What a dry run asks about other classes, and about its budget.
class ClassStates {
 public:
  virtual ~ClassStates() = default;

  /// Whether code may use the class now. `running` is a class whose initialiser that code is part of.
  virtual bool IsUsable(const std::string& name, const classfile::ClassFile* running = nullptr) = 0;
  /// The host's answer, which stays the same for the whole translation.
  virtual ClassState StateOf(const std::string& name) = 0;
  /// Counts steps of a dry run that has taken `own_steps` with them, and says whether it may go on.
  virtual bool Afford(int64_t steps, int64_t own_steps) = 0;
};

/// Interprets a class's static initialiser, to prove that it makes no difference when the JVM runs it.
///
/// It passes if it ends within a budget and throws nothing, changes only its own static fields and the
/// objects that it makes, and reads nothing else that can change. Tables, enums, switch maps and the objects
/// of Kotlin and Scala usually do. Whatever the interpreter does not know makes it fail.
bool PassesDryRun(const classfile::ClassFile& type, ClassStates& initialisers, Host& host,
                  classfile::ClassLibrary& classes);

}  // namespace kernlift::lower
