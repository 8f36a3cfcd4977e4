#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "translator/support/diagnostic.h"

namespace kernlift {

/// Abandons the work on one class file or instruction. Whoever knows the Java line catches it and makes it a
/// `Diagnostic`; it never leaves the translator.
class Refusal : public std::exception {
 public:
  Refusal(Code code, std::string cause, std::string remedy)
      : diagnostic_{.code = code, .cause = std::move(cause), .remedy = std::move(remedy)} {}

  const char* what() const noexcept override { return diagnostic_.cause.c_str(); }
  const Diagnostic& diagnostic() const { return diagnostic_; }
  /// Continues its path outwards, as it leaves a method.
  void AddFrames(const std::vector<Frame>& frames) {
    diagnostic_.path.insert(diagnostic_.path.end(), frames.begin(), frames.end());
  }

 private:
  Diagnostic diagnostic_;
};

}  // namespace kernlift
