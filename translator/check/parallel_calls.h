#pragma once

#include <string>
#include <vector>

#include "translator/classfile/class_library.h"
#include "translator/lift/tables.h"

namespace kernlift::check {

/// A value, as far as the method that uses it shows what it is.
struct Supposed {
  std::string name;
  std::string descriptor;
  /// Set if the method makes it as a lambda.
  std::optional<lift::Lambda> lambda;
  std::vector<Supposed> captures;
};

/// A function that is passed to `dev.kernlift.Parallel`.
struct PassedFunction {
  Frame call;
  std::string interface;
  Supposed function;
};

/// Every function that a class passes, directly or through its local variables. One that may come from
/// several places is there once for each. Throws a `Refusal` for a malformed method.
std::vector<PassedFunction> FindPassedFunctions(const classfile::ClassFile& type,
                                                classfile::ClassLibrary& classes);

}  // namespace kernlift::check
