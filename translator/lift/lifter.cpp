#include "translator/lift/lifter.h"

#include "translator/lift/locations.h"
#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::lift {

using classfile::Malformed;
using ir::Op;

namespace {

/// Of the frame slots that all edges carry.
constexpr size_t kMaxCarriedSlots = 1 << 22;
constexpr size_t kMaxValues = 1 << 19;
/// Each value of a variable has a copy of its name, which is only a hint.
constexpr size_t kMaxNameBytes = 256;

}  // namespace

Lifter::Lifter(classfile::ResolvedMethod method, const Flow& flow, classfile::ClassLibrary& classes,
               Tables& tables, Demotions& demotions)
    : method_(method),
      pool_(method.owner->pool),
      flow_(flow),
      classes_(classes),
      tables_(tables),
      demotions_(demotions) {}

std::optional<ir::Function> Lifter::Run() {
  Enter();
  while (!pending_.empty()) {
    Pending next = std::move(pending_.back());
    pending_.pop_back();
    LiftBlock(std::move(next));
  }
  if (demoted_) return std::nullopt;
  return std::move(function_);
}

void Lifter::Enter() {
  const classfile::Method& method = *method_.method;
  const bool constructs = method.name == "<init>";
  classfile::Signature signature = classfile::ParseSignature(method.descriptor);
  if (!method.Is(classfile::kStatic)) signature.parameters.insert(signature.parameters.begin(), "L");
  function_.name =
      classfile::ToUtf8(constructs ? "new_" + classfile::SimpleName(method_.owner->name) : method.name);
  if (constructs) signature.result = "L";
  if (signature.result != "V") function_.results.push_back(TypeOfDescriptor(signature.result));

  out_.SetLocation(LocationOf(method_, 0, tables_));
  out_.AddBlock();
  Values arguments;
  for (const std::string& descriptor : signature.parameters) {
    const ir::Type type = TypeOfDescriptor(descriptor);
    arguments.push_back(out_.AddParameter(ir::kEntryBlock, type));
    const ValueId parameter = out_.AddParameter(kBodyBlock, type);
    Name(arguments.back(), state_.locals.size(), 0);
    Name(parameter, state_.locals.size(), 0);
    state_.locals.push_back({Slot::Kind::kValue, parameter});
    if (type == ir::kI64 || type == ir::kF64) state_.locals.emplace_back();
  }
  if (state_.locals.size() > flow_.body().max_locals)
    Malformed("a method has more parameters than variables");
  state_.locals.resize(flow_.body().max_locals);
  if (constructs) {
    if (method.Is(classfile::kStatic)) Malformed("a constructor is static");
    state_.self = std::exchange(state_.locals[0], {Slot::Kind::kSelf}).value;
  }
  out_.Jump(kBodyBlock, arguments);
  out_.MoveTo(kBodyBlock);
  if (method.Is(classfile::kSynchronized))
    Lock(method.Is(classfile::kStatic) || constructs ? ir::Operands() : ir::Operands{state_.locals[0].value});
  JumpTo(0, state_);
}

void Lifter::LiftBlock(Pending start) {
  state_ = std::move(start.state);
  out_.MoveTo(start.block);
  for (position_ = start.position;;) {
    const Bytecode& code = flow_.code()[position_];
    const auto [line, fresh] = lines_.try_emplace(flow_.body().LineAt(code.offset));
    if (fresh) line->second = LocationOf(method_, code.offset, tables_);
    out_.SetLocation(line->second);
    if (!LiftConstant(code) && !LiftLocal(code) && !LiftShuffle(code) && !LiftArithmetic(code) &&
        !LiftConversion(code) && !LiftArray(code) && !LiftObject(code)) {
      LiftControl(code);
      return;
    }
    ++position_;
    if (flow_.StartsBlock(position_) && flow_.IsJoin(position_)) {
      JumpTo(position_, std::move(state_));
      return;
    }
  }
}

ir::Edge Lifter::EdgeTo(uint32_t position, State state) {
  carried_slots_ += 1 + state.locals.size() + state.stack.size();
  if (carried_slots_ > kMaxCarriedSlots || function_.values.size() > kMaxValues) {
    throw Refusal(codes::kTooLarge, "the method has too many branches and variables together",
                  "Split it into smaller methods.");
  }
  if (!flow_.IsJoin(position)) {
    pending_.push_back({position, out_.AddBlock(), std::move(state)});
    return {pending_.back().block};
  }
  const auto [entry, fresh] = joins_.try_emplace({position, state.subroutines});
  Pending& join = entry->second;
  if (fresh) pending_.push_back(join = MakeJoin(position, state));
  if (state.stack.size() != join.state.stack.size()) Malformed("paths meet with different operand stacks");

  ir::Edge edge{join.block};
  size_t index = 0;
  for (size_t i = 0; i < state.locals.size(); ++i)
    Pass(state.locals[i], join.state.locals[i], {position, index++}, edge);
  for (size_t i = 0; i < state.stack.size(); ++i)
    Pass(state.stack[i], join.state.stack[i], {position, index++}, edge);
  if (state.self != kNo<ValueId>) edge.arguments.push_back(state.self);
  return edge;
}

void Lifter::JumpTo(uint32_t position, State state) {
  ir::Edge edge = EdgeTo(position, std::move(state));
  out_.Jump(edge.target, std::move(edge.arguments));
}

Lifter::Pending Lifter::MakeJoin(uint32_t position, State state) {
  const ir::BlockId block = out_.AddBlock();
  size_t index = 0;
  for (std::vector<Slot>* slots : {&state.locals, &state.stack}) {
    for (Slot& slot : *slots) {
      const size_t place = index++;
      const ir::Type type = slot.HasValue() ? out_.TypeOf(slot.value) : ir::kRef;
      if (const auto demoted = demotions_.find({position, place}); demoted != demotions_.end())
        slot = {demoted->second};
      if (slots == &state.locals && !flow_.IsLive(position, place)) slot = {};
      if (!slot.HasValue()) continue;
      slot.value = out_.AddParameter(block, type);
      if (slots == &state.locals) Name(slot.value, place, flow_.code()[position].offset);
    }
  }
  if (state.self != kNo<ValueId>) state.self = out_.AddParameter(block, ir::kRef);
  return {position, block, std::move(state)};
}

void Lifter::Pass(const Slot& given, const Slot& wanted, std::pair<uint32_t, size_t> place, ir::Edge& edge) {
  if (wanted.kind == Slot::Kind::kNothing || (!wanted.HasValue() && given == wanted)) return;
  const auto type_of = [&](const Slot& slot) -> std::optional<ir::Type> {
    if (slot.HasValue()) return out_.TypeOf(slot.value);
    return slot.kind == Slot::Kind::kSelf ? std::optional(ir::kRef) : std::nullopt;
  };
  const bool compatible = type_of(given) && type_of(given) == type_of(wanted);
  if (compatible && wanted.kind == Slot::Kind::kValue) {
    edge.arguments.push_back(Use(given, out_.TypeOf(wanted.value)));
  } else if (compatible && given.kind == wanted.kind) {
    edge.arguments.push_back(given.value);
  } else {
    demotions_[place] = compatible ? Slot::Kind::kValue : Slot::Kind::kNothing;
    demoted_ = true;
  }
}

Slot Lifter::PopSlot() {
  if (state_.stack.empty()) Malformed("an instruction lacks its operands");
  const Slot slot = state_.stack.back();
  state_.stack.pop_back();
  return slot;
}

Lifter::Values Lifter::PopArguments(const std::vector<std::string>& descriptors) {
  Values values(descriptors.size());
  for (size_t i = values.size(); i-- > 0;) values[i] = Pop(TypeOfDescriptor(descriptors[i]));
  return values;
}

ir::ValueId Lifter::Use(const Slot& slot, ir::Type type) {
  if (slot.kind == Slot::Kind::kValue && out_.TypeOf(slot.value) == type) return slot.value;
  if (slot.kind == Slot::Kind::kSelf && type == ir::kRef) {
    // Whoever gets the unfinished object may keep it and see its later fields, so it must have an identity.
    out_.Make(Op::kSame, ir::kBool, {state_.self, state_.self});
    return state_.self;
  }
  if (slot.kind == Slot::Kind::kBuilder && type == ir::kRef) {
    return Unsupported(codes::kUnsupportedConstruct,
                       "a StringBuilder is kept, and a device has no heap for its text",
                       "Store the numbers in an array, and make the text after the launch.");
  }
  Malformed("an instruction gets an operand of the wrong type");
}

void Lifter::Name(ValueId value, size_t local, uint32_t offset) {
  std::string& name = function_.values[value].name;
  for (const classfile::LocalName& known : flow_.body().locals) {
    if (!name.empty()) return;
    const bool covers =
        known.slot == local && known.begin <= offset && offset <= uint32_t{known.begin} + known.length;
    if (covers && pool_.TagAt(known.name) == classfile::Tag::kUtf8)
      name = classfile::ToUtf8(std::string_view(pool_.Utf8(known.name)).substr(0, kMaxNameBytes));
  }
}

ir::ValueId Lifter::Unsupported(Code code, const std::string& cause, const std::string& remedy,
                                ir::Type type) {
  return out_.Make(Op::kUnsupported, type, {},
                   tables_.Intern(ir::Symbol{std::to_string(static_cast<int>(code)), cause, remedy}));
}

void Lifter::Lock(ir::Operands object) { out_.Do(Op::kLock, std::move(object)); }

}  // namespace kernlift::lift
