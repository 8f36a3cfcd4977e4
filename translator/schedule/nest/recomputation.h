#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "translator/analysis/survey.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {

/// Computes values of the kernel function again at another place, with what they rest on: their backward
/// slice. It goes through pure instructions and through loads of buffers that the kernel never writes. The
/// checks and branches before those are left behind, so the caller must know that the loads are safe.
class Recomputation {
 public:
  /// Says what stands for a value: nothing to have it computed from its definition, or `kNo` if it cannot be
  /// had. It may write code.
  using Source = std::function<std::optional<ir::ValueId>(ir::ValueId)>;

  Recomputation(const analysis::Survey& survey, Writer& code, Source source)
      : survey_(survey), code_(code), source_(std::move(source)) {}

  /// Writes what has not been written yet, at the writer's place. Gives `kNo` if the value cannot be had.
  ir::ValueId Of(ir::ValueId value);
  /// The same, but a value that cannot be had is noted, and gives zero.
  ir::ValueId Require(ir::ValueId value);
  bool has_failed() const { return has_failed_; }

 private:
  ir::ValueId Compute(ir::ValueId value);

  const analysis::Survey& survey_;
  Writer& code_;
  Source source_;
  std::map<ir::ValueId, ir::ValueId> known_;
  bool has_failed_ = false;
};

/// A condition that holds, or that does not, wherever some block runs.
struct Guard {
  ir::ValueId condition;
  bool truth;
};

/// The branches that every way to the block has taken in one direction, outermost first.
std::vector<Guard> GuardsOf(const analysis::Structure& kernel, ir::BlockId block);

}  // namespace kernlift::schedule
