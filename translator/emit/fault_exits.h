#pragma once

#include <set>
#include <string>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/emit/listing.h"
#include "translator/emit/variables.h"

namespace kernlift::emit {

/// The code at the end of one function to which its failing checks jump.
///
/// NVIDIA's driver leaves a fault's code where it stands, so a check that passes would have to jump over it,
/// and the code that runs would no longer fit the instruction cache. Checks therefore share their exits, and
/// each only leaves in *slots* what the exit cannot know.
class FaultExits {
 public:
  static constexpr const char* kLocationSlot = "kl_location";

  FaultExits(const ir::Function& function, const Variables& variables);

  void DeclareSlots(Listing& listing) const;
  /// Replaces the check's operands after its condition by what an exit reads in their place, and gives the
  /// statements that pass them.
  std::string Pass(const ir::Instruction& check, std::vector<Expression>& operands) const;
  /// The label of the exit that has these statements.
  std::string LabelOf(const std::string& statements);
  /// Needs: the function's own code cannot run on into these.
  void Write(Listing& listing) const;
  bool empty() const { return exits_.empty(); }

 private:
  /// Empty for an operand that is the same all over the function.
  std::string SlotOf(const ir::Instruction& check, size_t position) const;

  const ir::Function& function_;
  const Variables& variables_;
  std::set<std::string> declarations_;
  std::vector<std::string> exits_;
};

}  // namespace kernlift::emit
