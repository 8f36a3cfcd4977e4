#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/emit/usage.h"
#include "translator/ir/ir.h"
#include "translator/support/format.h"

namespace kernlift::emit {

/// The code by which a work item that faults fills the fault record and stops.
///
/// A user's function that may fault takes its *path*: a number to which each call adds the few bits that say
/// which of the callee's calls it is. So the whole stack is known at the fault, and the item need not return
/// through it. Those returns would keep a GPU's diverged items from meeting again before a function's end.
class Faults {
 public:
  Faults(const ir::Module& module, const Usage& usage, bool has_longs);

  bool TakesPath(ir::FunctionId function) const { return places_[function] >= 0; }
  std::string PathParameter() const { return Format("{} kl_path", has_longs_ ? "ulong" : "uint"); }
  /// The argument for it. Needs: a call of a function that takes a path.
  std::string PathFor(const ir::Instruction& call, ir::FunctionId caller) const;

  /// A call that tries to claim the record. `operands` are the check's after its condition.
  std::string Record(const std::string& record, ir::SiteId site, const std::string& location,
                     ir::FunctionId function, const std::vector<Expression>& operands);

  /// The record's type and the functions that were asked for. Where a function takes a path, also the macros
  /// `KL_STOP` and `KL_HAS_STOPPED`, which set and read a flag unless the device can end the item there and
  /// then.
  std::vector<std::string> Definitions() const;

 private:
  std::string Claim() const;
  std::string Unwind() const;
  std::string Macros() const;
  std::string BitsOf(const Expression& value) const;
  std::string BitsType() const { return has_longs_ ? "long" : "int2"; }

  const ir::Module& module_;
  const Usage& usage_;
  bool has_longs_;
  /// For each function that takes a path: its number of bits, then each call's location and caller's place.
  std::vector<int32_t> callers_;
  IdVector<ir::FunctionId, int32_t> places_;  ///< In that table, or -1.
  std::map<const ir::Instruction*, size_t> call_numbers_;
  std::map<std::string, std::string> functions_;
};

}  // namespace kernlift::emit
