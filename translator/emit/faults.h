#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

/// The code by which a work item that faults fills the fault record. The kernel does that where it faults. A
/// user's function leaves the fault *pending* in private memory, for its callers to add their lines to. With
/// an atomic in every function, a GPU's compiler no longer lets a warp's diverged items meet again.
class Faults {
 public:
  /// What a pending fault's `site` is once it has been recorded.
  static constexpr int kRecorded = -1;

  Faults(const ir::Module& module, bool has_longs) : module_(module), has_longs_(has_longs) {}

  /// These give calls. `record` and `pending` are pointers, and `operands` a check's after its condition.
  std::string Record(const std::string& record, const ir::Instruction& check, const std::vector<Expression>& operands);
  std::string Defer(const std::string& pending, const ir::Instruction& check, const std::vector<Expression>& operands);
  std::string AddCaller(const std::string& pending, ir::LocationId location);
  std::string RecordPending(const std::string& record, const std::string& pending);

  /// The types, then the functions that were asked for. Nothing if there were none.
  std::vector<std::string> Definitions() const;

 private:
  /// The start of a function that takes the details of a fault, and a call of it.
  struct Signature {
    size_t values;
    std::string name;
    std::string heading;
    std::string call;
  };

  Signature Sign(std::string_view stem, std::string_view target_type, const std::string& target,
                 const ir::Instruction& check, const std::vector<Expression>& operands) const;
  std::string Claim() const;
  std::string BitsOf(const Expression& value) const;
  std::string BitsType() const { return has_longs_ ? "long" : "int2"; }

  const ir::Module& module_;
  bool has_longs_;
  size_t most_pending_values_ = 1;
  std::map<std::string, std::string> functions_;
};

}  // namespace kernlift::emit
