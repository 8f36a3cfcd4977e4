#pragma once

#include <map>
#include <string>

#include "translator/api/host.h"
#include "translator/classfile/class_library.h"

namespace kernlift::lower {

/// Decides which classes a translation may treat as initialised. Reading a static field initialises its
/// class, so a class that Java has not initialised yet qualifies only if no program could tell when that
/// happened.
class Initialisers {
 public:
  Initialisers(Host& host, classfile::ClassLibrary& classes) : host_(host), classes_(classes) {}

  /// Whether code may use the class now. `running` is a class whose initialiser that code is part of.
  bool IsUsable(const std::string& name, const classfile::ClassFile* running = nullptr);
  /// The host's answer, which stays the same for the whole translation.
  ClassState StateOf(const std::string& name);

 private:
  bool IsHarmless(const classfile::ClassFile& type);

  Host& host_;
  classfile::ClassLibrary& classes_;
  std::map<std::string, ClassState> states_;
  std::map<const classfile::ClassFile*, bool> harmless_;
};

}  // namespace kernlift::lower
