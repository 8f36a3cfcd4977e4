#include "translator/lower/recursion/state_machine.h"

#include <utility>

namespace kernlift::lower {

int32_t StateMachine::Add(ir::BlockId block) {
  states_.push_back(block);
  return static_cast<int32_t>(states_.size() - 1);
}

void StateMachine::GoTo(ir::ValueId state, const std::vector<ir::ValueId>& arguments) {
  transitions_.push_back({code_.block(), state, arguments});
}

void StateMachine::Finish() {
  parameters_ = {code_.AddParameter(header_, ir::kI32)};
  code_.function().values[parameters_[0]].name = "state";
  code_.MoveTo(header_);
  code_.SetLocation(kNo<ir::LocationId>);
  Dispatch(0, states_.size());
  for (const Transition& transition : transitions_) Place(transition.arguments);
  for (const auto& [from, state, arguments] : transitions_) {
    code_.MoveTo(from);
    std::vector<ir::ValueId> passed(parameters_.size(), kNo<ir::ValueId>);
    passed[0] = state;
    const std::vector<size_t> places = Place(arguments);
    for (size_t i = 0; i < places.size(); ++i) passed[places[i]] = arguments[i];
    for (size_t i = 0; i < passed.size(); ++i) {
      if (passed[i] == kNo<ir::ValueId>) passed[i] = code_.Constant(code_.TypeOf(parameters_[i]), 0);
    }
    code_.Jump(header_, std::move(passed));
  }
}

std::vector<size_t> StateMachine::Place(const std::vector<ir::ValueId>& values) {
  std::map<ir::Type, size_t> counts;
  std::vector<size_t> places;
  for (const ir::ValueId value : values) {
    const ir::Type type = code_.TypeOf(value);
    std::vector<size_t>& of_type = places_[type];
    if (counts[type] == of_type.size()) {
      of_type.push_back(parameters_.size());
      parameters_.push_back(code_.AddParameter(header_, type));
    }
    places.push_back(of_type[counts[type]++]);
  }
  return places;
}

void StateMachine::Dispatch(size_t begin, size_t end) {
  if (end - begin == 1) {
    const std::vector<ir::ValueId> wanted = code_.function().blocks[states_[begin]].parameters;
    std::vector<ir::ValueId> arguments;
    for (const size_t place : Place(wanted)) arguments.push_back(parameters_[place]);
    return code_.Jump(states_[begin], std::move(arguments));
  }
  const size_t middle = (begin + end) / 2;
  const ir::BlockId low = code_.AddBlock();
  const ir::BlockId high = code_.AddBlock();
  code_.Branch(code_.Compare(ir::Op::kLt, parameters_[0], code_.Int(static_cast<int32_t>(middle))), {low},
               {high});
  code_.MoveTo(low);
  Dispatch(begin, middle);
  code_.MoveTo(high);
  Dispatch(middle, end);
}

}  // namespace kernlift::lower
