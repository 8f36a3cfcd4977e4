#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "translator/analysis/survey.h"

/// Indices multiplied out, so that those which differ by a constant can be told.
namespace kernlift::schedule {

/// One lane of a value that is no sum or product of others.
using Atom = std::pair<ir::ValueId, int64_t>;
/// From products of atoms, in order, to their coefficients. Ints wrap, and so do these.
using Polynomial = std::map<std::vector<Atom>, uint32_t>;

/// It looks through the lanes of vectors. It points into the function, which must not change.
class Expander {
 public:
  explicit Expander(const ir::Function& function) : structure_(function) {}

  /// A scalar int as the part that varies and a constant.
  std::pair<Polynomial, uint32_t> Split(ir::ValueId index);
  const analysis::Structure& structure() const { return structure_; }

 private:
  Polynomial Expand(ir::ValueId value, int64_t lane, int depth);
  std::optional<Polynomial> Expand(const ir::Instruction& instruction, int64_t lane, int depth);

  analysis::Structure structure_;
  std::map<Atom, Polynomial> known_;
};

}  // namespace kernlift::schedule
