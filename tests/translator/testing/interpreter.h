#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::testing {

/// What one work item left behind.
struct Outcome {
  int64_t result = 0;  ///< Its own element of the first memory.
  int64_t site = -1;   ///< Where it faulted, if it did.
  std::vector<int64_t> values;
  std::vector<int> lines;  ///< The Java lines on the way to the fault, innermost first.

  bool operator==(const Outcome&) const = default;
};

/// Runs one item of a scheduled module without vectors or atomics, alone, on zeroed memories. Every scalar is
/// `scalar`.
Outcome Interpret(const ir::Module& module, int32_t item, int32_t scalar);

/// Appends the lines of `location` and of the calls that it was inlined through.
void AppendLines(const ir::Module& module, ir::LocationId location, std::vector<int>& lines);

}  // namespace kernlift::testing
