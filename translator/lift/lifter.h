#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/lift/conventions.h"
#include "translator/lift/flow.h"
#include "translator/lift/tables.h"

namespace kernlift::lift {

/// What a local variable or an operand holds. A long or a double takes one.
struct Slot {
  enum class Kind : uint8_t {
    kNothing,
    kValue,
    kBuilder,        ///< A `StringBuilder` in a chain of `append` calls. `value` is its text so far.
    kUninitialised,  ///< Made by the `new` at `position`.
    kSelf,           ///< A constructor's own object, whose latest value is `State::self`.
    kReturnAddress,  ///< Leads to `position`.
    kProbes,         ///< JaCoCo's coverage flags, which a device does not keep.
  };
  Kind kind = Kind::kNothing;
  ir::ValueId value = kNo<ir::ValueId>;
  uint32_t position = 0;

  bool HasValue() const { return kind == Kind::kValue || kind == Kind::kBuilder; }
  bool operator==(const Slot&) const = default;
};

/// The JVM's frame at one point.
struct State {
  std::vector<Slot> locals;
  std::vector<Slot> stack;
  ir::ValueId self = kNo<ir::ValueId>;
  std::vector<uint32_t> subroutines;  ///< The return addresses of the `jsr`s that led here.
};

/// What a slot of a join had to become, since the paths into it disagree: by position, then slot.
using Demotions = std::map<std::pair<uint32_t, size_t>, Slot::Kind>;

/// One attempt at lifting a method. lifter.cpp has the frame and the edges; the lift_*.cpp files have the
/// opcodes.
class Lifter {
 public:
  Lifter(classfile::ResolvedMethod method, const Flow& flow, classfile::ClassLibrary& classes, Tables& tables,
         Demotions& demotions);

  /// Nothing if it added a demotion, after which another attempt gets further.
  std::optional<ir::Function> Run();

 private:
  using Bytecode = classfile::Bytecode;
  using ValueId = ir::ValueId;
  using Values = std::vector<ir::ValueId>;

  struct Pending {
    uint32_t position = 0;
    ir::BlockId block{};
    State state;
  };

  // lifter.cpp
  void Enter();
  void LiftBlock(Pending start);
  ir::Edge EdgeTo(uint32_t position, State state);
  void JumpTo(uint32_t position, State state);
  Pending MakeJoin(uint32_t position, State state);
  void Pass(const Slot& given, const Slot& wanted, std::pair<uint32_t, size_t> place, ir::Edge& edge);
  void Push(ValueId value) { state_.stack.push_back({Slot::Kind::kValue, value}); }
  Slot PopSlot();
  ValueId Pop(ir::Type type) { return Use(PopSlot(), type); }
  Values PopArguments(const std::vector<std::string>& descriptors);
  ValueId Use(const Slot& slot, ir::Type type);
  void Name(ValueId value, size_t local, uint32_t offset);
  ValueId Unsupported(Code code, const std::string& cause, const std::string& remedy,
                      ir::Type type = ir::kRef);
  void Lock(ir::Operands object);

  // lift_control.cpp
  void LiftControl(const Bytecode& code);
  void LiftCondition(const Bytecode& code);
  void LiftSwitch(const Bytecode& code, ValueId key, size_t first, size_t last);
  void LiftSubroutine(const Bytecode& code);
  /// Goes on only where `holds`; elsewhere the exception is thrown.
  void Check(ValueId holds, const ExceptionRecipe& recipe, const Values& values = {});
  void CheckNotNull(ValueId object, const std::string& message);
  /// Leaves through the handlers that cover the current instruction.
  void Throw(ValueId exception);
  /// Goes on only where `thrown` is null.
  void ThrowIfAny(ValueId thrown);
  /// Whether a handler that covers the current instruction takes exceptions of the class.
  bool Catches(const std::string& class_name) const;
  /// The call's result, if it has one. Goes on only where it threw nothing.
  Values Call(ir::Op op, const classfile::MemberName& method, Values arguments);

  // lift_values.cpp. Here and below, a `Lift...` that gives false has left the opcode to another.
  bool LiftConstant(const Bytecode& code);
  bool LiftLocal(const Bytecode& code);
  bool LiftShuffle(const Bytecode& code);
  bool LiftArithmetic(const Bytecode& code);
  bool LiftConversion(const Bytecode& code);
  void LiftComparison(const Bytecode& code);
  void LiftLoadConstant(uint32_t index);
  std::vector<Slot> PopWords(size_t count);
  ValueId String(const std::string& text);

  // lift_objects.cpp
  bool LiftArray(const Bytecode& code);
  void LiftElement(const Bytecode& code);
  ValueId NewArray(const std::string& class_name, const Values& lengths);
  bool LiftObject(const Bytecode& code);
  void LiftField(const Bytecode& code);
  /// `used` is a class, or a static field.
  void Initialise(const classfile::MemberName& used);
  void LiftCast(const std::string& class_name);
  void LiftInvoke(const Bytecode& code);
  void LiftConstruction(const classfile::MemberName& constructor, const Slot& receiver, Values arguments);
  void LiftAppend(const classfile::MemberName& method, ValueId text, ValueId part);
  ValueId InstanceOf(ValueId object, const std::string& class_name);
  ValueId IsNull(ValueId object) { return out_.Make(ir::Op::kIsNull, ir::kBool, {object}); }
  ir::SymbolId SymbolOf(const classfile::MemberName& member);

  // lift_suppression.cpp
  bool LiftSuppression(const classfile::MemberName& method, const Values& arguments);
  void LiftCloseFinally(const std::string& interface, ValueId resource, ValueId cause);

  // lift_dynamic.cpp
  void LiftDynamic(const Bytecode& code);
  ValueId LiftLambda(const classfile::DynamicName& site, const classfile::Bootstrap& bootstrap,
                     Values captured);
  ValueId LiftConcat(const classfile::DynamicName& site, const classfile::Bootstrap& bootstrap,
                     const Values& values);
  ValueId LiftPatternSwitch(const classfile::DynamicName& site, const classfile::Bootstrap& bootstrap,
                            const Values& operands);
  ValueId MatchLabel(const std::string& enumeration, uint16_t label, ValueId selector);
  ValueId LiftRecordHash(const classfile::Bootstrap& bootstrap, ValueId record);
  ValueId LiftRecordText(const classfile::Bootstrap& bootstrap, ValueId record);
  ValueId LiftRecordEquals(const classfile::Bootstrap& bootstrap, ValueId record, ValueId other);
  std::vector<classfile::MemberName> ComponentsOf(const classfile::Bootstrap& bootstrap) const;
  const classfile::Bootstrap& BootstrapOf(const classfile::DynamicName& site) const;

  classfile::ResolvedMethod method_;
  const classfile::ConstantPool& pool_;
  const Flow& flow_;
  classfile::ClassLibrary& classes_;
  Tables& tables_;
  Demotions& demotions_;
  bool demoted_ = false;

  ir::Function function_;
  ir::Builder out_{function_};
  std::vector<Pending> pending_;
  std::map<std::pair<uint32_t, std::vector<uint32_t>>, Pending> joins_;
  std::map<int, ir::LocationId> lines_;
  size_t carried_slots_ = 0;
  State state_;
  uint32_t position_ = 0;
};

}  // namespace kernlift::lift
