#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Something that the kernel function has and that other functions reach through the context.
struct Input {
  ir::Op op;  ///< The operation that reads it: `kLoad` for a memory, `kCheck` for the fault record.
  int64_t index = 0;

  static Input Of(ir::MemoryId memory) { return {ir::Op::kLoad, static_cast<int64_t>(memory)}; }
  auto operator<=>(const Input&) const = default;
};

inline constexpr Input kFaultRecord{ir::Op::kCheck};

/// What the code that the kernel reaches does.
struct Usage {
  struct OfInput {
    bool is_shared = false;  ///< A function besides the kernel uses it.
    bool is_written = false;
    bool is_atomic = false;
  };
  struct OfFunction {
    bool may_fault = false;
    bool needs_context = false;
    bool is_users = false;  ///< No schedule made it.
    bool is_out_of_line = false;
    uint32_t calls = 0;
  };

  /// `barrier region` is the function for one barrier region, if there is one.
  explicit Usage(const ir::Module& module, std::optional<ir::FunctionId> region = std::nullopt);

  bool MayFault(const ir::Instruction& instruction) const;

  std::vector<ir::FunctionId> callees_first;
  IdVector<ir::FunctionId, OfFunction> functions;
  std::map<Input, OfInput> inputs;
  bool has_doubles = false;
  bool has_long_atomics = false;
  bool has_extended_long_atomics = false;
  bool synchronises = false;  ///< By barriers or atomics.
  /// A work item that has faulted must go on: to a barrier, or to the next of the user's items.
  bool outlives_faults = false;
  bool calls_out_of_line = false;  ///< Some of the user's functions stay functions on the device.

 private:
  void ChooseOutOfLine(const ir::Module& module);
  void Note(ir::FunctionId function, const ir::Instruction& instruction);
  OfInput& Note(ir::FunctionId function, Input input);
};

/// Whether an operation reads an `Input` and does no more.
bool ReadsInput(ir::Op op);

/// Whether it is an access that needs a fence after it.
bool IsOrdered(const ir::Instruction& instruction, const ir::Module& module);

}  // namespace kernlift::emit
