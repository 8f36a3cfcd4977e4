#pragma once

#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::schedule {

/// Every index below the scalar, which is not negative, lies inside the global memory.
struct KnownLength {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("memory", memory)("scalar", scalar);
  }
  bool operator==(const KnownLength&) const = default;

  ir::MemoryId memory{};
  ir::ScalarId scalar{};
};

/// Whether a check may be decided before this instruction, although it follows it.
bool LetsChecksPass(const ir::Instruction& instruction, const ir::Module& module);

/// Rearranges each *run* of checks with no visible effect between them into *stages*. A stage makes the loads
/// that the stages before it have made safe, and ends in one branch on all the checks that it can decide. Of
/// indices that differ by constants, only the lowest and the highest are tested. If a test fails, a copy of
/// the run as it was written finds the check that Java fails first.
///
/// Needs: `Form::kScheduled`. Leaves unused values in place, and tells if it changed anything.
bool GroupChecks(ir::Module& module, const std::vector<KnownLength>& lengths);

}  // namespace kernlift::schedule
