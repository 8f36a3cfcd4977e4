#pragma once

#include <stdexcept>
#include <string>

namespace kernlift {

/// A mistake of ours, never of the user's. Every entry point turns it into a diagnostic that asks for a
/// report.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

[[noreturn]] inline void BreakInvariant(const char* condition, const char* function) {
  throw InternalError(std::string(function) + ": " + condition + " does not hold");
}

}  // namespace kernlift

#define KL_INVARIANT(condition) ((condition) ? void() : ::kernlift::BreakInvariant(#condition, __func__))
#define KL_UNREACHABLE() ::kernlift::BreakInvariant("a case that cannot arise", __func__)
