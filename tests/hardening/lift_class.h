#pragma once

#include <span>
#include <string>
#include <vector>

#include "translator/classfile/class_library.h"

namespace kernlift::hardening {

/// What became of one class file.
struct Fate {
  size_t lifted_methods = 0;
  std::vector<Diagnostic> refusals;  ///< Of the file, or else of its methods.
  std::vector<std::string> defects;  ///< Of the translator: IR that is invalid, or a broken invariant.
};

/// Parses a class file, links it, and lifts and validates each of its methods. Every other class is a stub,
/// of which the exceptions extend one another as the JDK's do.
Fate LiftClass(std::span<const uint8_t> bytes);

}  // namespace kernlift::hardening
