#pragma once

#include <map>
#include <string>

#include "translator/classfile/class_library.h"
#include "translator/lower/host/budget.h"
#include "translator/lower/host/dry_run.h"
#include "translator/types/host.h"

namespace kernlift::lower {

/// Decides which classes a translation may treat as initialised. Reading a static field initialises its
/// class, so a class that Java has not initialised yet qualifies only if no program could tell when that
/// happened.
class Initialisers final : public ClassStates {
 public:
  Initialisers(Host& host, classfile::ClassLibrary& classes, Budget& budget)
      : host_(host), classes_(classes), budget_(budget) {}

  bool IsUsable(const std::string& name, const classfile::ClassFile* running = nullptr) override;
  ClassState StateOf(const std::string& name) override;
  bool Afford(int64_t steps, int64_t own_steps) override;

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
