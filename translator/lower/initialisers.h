#pragma once

#include <map>
#include <string>

#include "translator/types/host.h"
#include "translator/classfile/class_library.h"
#include "translator/lower/budget.h"

namespace kernlift::lower {

/// Decides which classes a translation may treat as initialised. Reading a static field initialises its
/// class, so a class that Java has not initialised yet qualifies only if no program could tell when that
/// happened.
class Initialisers {
 public:
  Initialisers(Host& host, classfile::ClassLibrary& classes, Budget& budget)
      : host_(host), classes_(classes), budget_(budget) {}

  /// Whether code may use the class now. `running` is a class whose initialiser that code is part of.
  bool IsUsable(const std::string& name, const classfile::ClassFile* running = nullptr);
  /// The host's answer, which stays the same for the whole translation.
  ClassState StateOf(const std::string& name);
  /// Counts steps of a dry run that has taken `own_steps` with them, and says whether it may go on.
  bool Afford(int64_t steps, int64_t own_steps);

 private:
  bool IsHarmless(const classfile::ClassFile& type);

  Host& host_;
  classfile::ClassLibrary& classes_;
  Budget& budget_;
  int64_t steps_ = 0;  ///< Of all dry runs.
  std::map<std::string, ClassState> states_;
  std::map<const classfile::ClassFile*, bool> harmless_;
};

}  // namespace kernlift::lower
