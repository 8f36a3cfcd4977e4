#pragma once

#include <map>
#include <vector>

#include "translator/ir/builder.h"

namespace kernlift::lower {

/// Writes one loop whose header leads to any of several *states*. Jumps that go through it form no cycle with
/// two entries, whatever states they join, and a GPU's work items meet again at each of them.
class StateMachine {
 public:
  explicit StateMachine(ir::Builder& code) : code_(code), header_(code.AddBlock()) {}

  /// Makes a block a state, and gives its number. The block must have all its parameters by `Finish`.
  int32_t Add(ir::BlockId block);
  /// Ends the builder's block. `state` is a number, and the arguments fit that state's parameters.
  void GoTo(ir::ValueId state, const std::vector<ir::ValueId>& arguments);
  /// Writes the header and the jumps to it.
  void Finish();

 private:
  struct Transition {
    ir::BlockId from{};
    ir::ValueId state{};
    std::vector<ir::ValueId> arguments;
  };

  /// Where each of the values is among the header's parameters, which states share by type. Adds those that
  /// lack.
  std::vector<size_t> Place(const std::vector<ir::ValueId>& values);
  /// Ends the builder's block with a binary search among the states from `begin` up to `end`.
  void Dispatch(size_t begin, size_t end);

  ir::Builder& code_;
  ir::BlockId header_;
  std::vector<ir::BlockId> states_;
  std::vector<Transition> transitions_;
  std::vector<ir::ValueId> parameters_;  ///< The state's number is first.
  std::map<ir::Type, std::vector<size_t>> places_;
};

}  // namespace kernlift::lower
