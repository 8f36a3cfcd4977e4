#pragma once

#include <optional>

#include "translator/analysis/arithmetic.h"
#include "translator/analysis/survey.h"

namespace kernlift::analysis {

using Forms = IdVector<ir::ValueId, std::optional<Linear>>;

/// The integers and conditions of one function in one launch, at the point that `constraints` describes.
class Values {
 public:
  Values(const Survey& survey, ir::FunctionId function, const LaunchFacts& facts, const Grid& grid,
         Constraints& constraints, Arithmetic& arithmetic);

  const Structure& structure() const { return structure_; }
  Constraints& constraints() const { return constraints_; }
  Arithmetic& arithmetic() const { return arithmetic_; }
  /// The exact form of each integer that has been evaluated.
  Forms& forms() { return forms_; }
  /// The form of a value that has been evaluated.
  const Linear& FormOf(ir::ValueId value) const;
  ir::Type TypeOf(ir::ValueId value) const { return structure_.function.values[value].type; }
  /// Whether the value is an integer that bears on what is accessed or run.
  bool IsWanted(ir::ValueId value) const { return is_tracked_[value] && TypeOf(value).IsInteger(); }

  /// Gives a form to each wanted result that lacks one. The operands have theirs.
  void Evaluate(const ir::Instruction& instruction);
  /// Records the truth of a condition. False if it cannot have that truth.
  bool Assume(ir::ValueId condition, bool truth);
  /// Whether the condition may have that truth.
  bool Allows(ir::ValueId condition, bool truth);

 private:
  std::optional<Linear> Leaf(const ir::Instruction& instruction) const;
  Linear Compute(const ir::Instruction& instruction, ir::Type type);
  Linear Select(const ir::Instruction& instruction, ir::Type type);
  bool Assume(ir::ValueId condition, bool truth, int depth);
  bool Allows(ir::ValueId condition, bool truth, int depth);
  bool AssumeComparison(ir::Op op, const Linear& left, const Linear& right, bool truth);

  const ir::Module& module_;
  const Structure& structure_;
  const IdVector<ir::ValueId, bool>& is_tracked_;
  const LaunchFacts& facts_;
  const Grid& grid_;
  Constraints& constraints_;
  Arithmetic& arithmetic_;
  Forms forms_;
  int effort_ = 0;  ///< The parts of a condition that may still be looked at.
};

}  // namespace kernlift::analysis
