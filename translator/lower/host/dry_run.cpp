#include "translator/lower/host/dry_run.h"

#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/classfile/names.h"
#include "translator/lift/lift.h"
#include "translator/lower/host/dry_heap.h"
#include "translator/passes/evaluate.h"
#include "translator/support/refusal.h"

namespace kernlift::lower {
namespace {

using classfile::MemberName;
using classfile::ResolvedField;
using classfile::ResolvedMethod;
using ir::Op;
using DryValues = std::vector<DryValue>;

constexpr int kMaxDryCalls = 50;

/// Whether the method is one of the JDK's functions of floating-point numbers, which never throw.
bool IsFloatFunction(ResolvedMethod method) {
  const std::string& owner = method.owner->name;
  const std::string& descriptor = method.method->descriptor;
  const bool is_numeric = owner == "java/lang/Math" || owner == "java/lang/StrictMath" ||
                          owner == "java/lang/Float" || owner == "java/lang/Double";
  return is_numeric && method.method->Is(classfile::kStatic) && method.method->name != "clamp" &&
         !descriptor.starts_with("()") && descriptor.find('L') == std::string::npos &&
         descriptor.find_first_of("FD") != std::string::npos;
}

class DryRun {
 public:
  DryRun(const classfile::ClassFile& type, ClassStates& initialisers, Host& host,
         classfile::ClassLibrary& classes)
      : type_(type), initialisers_(initialisers), classes_(classes), heap_(host, classes) {}

  DryValue Call(ResolvedMethod method, const DryValues& arguments) {
    if (method.method->Is(classfile::kStatic)) Initialise(method.owner->name);
    if (const std::optional<DryValue> result = CallBuiltIn(method, arguments)) return *result;
    Prove(method.method->body && ++calls_ <= kMaxDryCalls);
    auto known = lifted_.find(method.method);
    if (known == lifted_.end())
      known = lifted_.emplace(method.method, lift::Lift(method, classes_, tables_)).first;
    const DryValue result = Interpret(known->second, arguments);
    --calls_;
    return result;
  }

 private:
  DryValue Interpret(const ir::Function& function, DryValues arguments) {
    IdVector<ir::ValueId, DryValue> values(function.values.size());
    const auto read = [&](const auto& ids) {
      arguments.clear();
      for (const ir::ValueId id : ids) arguments.push_back(values[id]);
    };
    for (const ir::Block* block = &function.blocks[ir::kEntryBlock];;) {
      Prove(arguments.size() == block->parameters.size());
      Spend(1 + std::ssize(block->instructions));
      for (size_t i = 0; i < arguments.size(); ++i) values[block->parameters[i]] = arguments[i];
      for (const ir::Instruction& instruction : block->instructions) {
        read(instruction.operands);
        // A further result is what the instruction threw, and so is null. So is the value of a void call.
        for (const ir::ValueId result : instruction.results) values[result] = 0;
        const DryValue value = Step(function, instruction, arguments);
        if (!instruction.results.empty()) values[instruction.result()] = value;
      }
      const ir::Terminator& exit = block->terminator;
      if (exit.exit == ir::Exit::kReturn) return exit.operands.empty() ? 0 : values[exit.operands[0]];
      Prove(!exit.edges.empty());
      const bool takes_first = exit.exit == ir::Exit::kJump || Known(values[exit.operands[0]]) != 0;
      const ir::Edge& edge = exit.edges[takes_first ? 0 : 1];
      read(edge.arguments);
      block = &function.blocks[edge.target];
    }
  }

  DryValue Step(const ir::Function& function, const ir::Instruction& instruction, const DryValues& operands) {
    switch (instruction.op) {
      case Op::kConstant: return instruction.immediate;
      case Op::kCheck: Prove(Known(operands[0]) != 0); return 0;
      case Op::kIsNull: return operands[0] == 0 ? 1 : 0;
      case Op::kSame: return heap_.AreSame(operands[0], operands[1]) ? 1 : 0;
      case Op::kLength: return heap_.LengthOf(operands[0]);
      case Op::kGetElement: return heap_.GetElement(operands[0], Known(operands[1]));
      case Op::kPutElement: heap_.PutElement(operands[0], Known(operands[1]), operands[2]); return 0;
      case Op::kClosure: return MakeLambda(tables_.LambdaOf(instruction.As<ir::SymbolId>()));
      case Op::kException:
      case Op::kSuppress: throw Unproven();
      default: break;
    }
    if (instruction.op >= Op::kNew) {
      const ir::Symbol& symbol = module_.symbols[instruction.As<ir::SymbolId>()];
      return StepNamed(instruction.op, {symbol.owner, symbol.name, symbol.descriptor}, operands);
    }
    bits_.clear();
    for (const DryValue operand : operands) {
      if (!operand) return std::nullopt;
      bits_.push_back(*operand);
    }
    return passes::Evaluate(instruction.op, instruction.immediate,
                            function.values[instruction.operands[0]].type.kind,
                            function.values[instruction.result()].type.kind, bits_);
  }

  DryValue StepNamed(Op op, const MemberName& name, const DryValues& operands) {
    // Looking a name up takes as long as this many operations on values.
    constexpr int64_t kLookUpSteps = 4;
    Spend(kLookUpSteps);
    const auto field = [&] { return classes_.ResolveField(name); };
    switch (op) {
      case Op::kInitialise: return Initialise(name.name.empty() ? name.owner : field().owner->name);
      case Op::kNew: return heap_.New(name.owner);
      case Op::kNewArray: return heap_.New(name.owner, Known(operands[0]));
      case Op::kString: return heap_.NewOpaque(name.owner, name.name);
      case Op::kConcat: return Concatenate(name.descriptor, operands);
      case Op::kInstanceOf: return heap_.IsInstance(operands[0], name.owner) ? 1 : 0;
      case Op::kGetField: return heap_.GetField(operands[0], field());
      case Op::kPutField:
      case Op::kInitField: heap_.PutField(operands[0], field(), operands[1]); return operands[0];
      case Op::kGetStatic: return GetStatic(field());
      case Op::kPutStatic:
        Prove(field().owner == &type_);
        statics_[field().field] = operands[0];
        return 0;
      case Op::kInvoke: return Call(classes_.ResolveMethod(name), operands);
      case Op::kInvokeVirtual:
        return Call(classes_.SelectMethod(heap_.ClassOf(operands[0]), classes_.ResolveMethod(name)),
                    operands);
      default: throw Unproven();
    }
  }

  /// The class's own superclass may be waiting for this run, as an enum does for a constant with a body.
  DryValue Initialise(const std::string& name) {
    Prove(name == type_.name || initialisers_.IsUsable(name, &type_));
    return 0;
  }

  DryValue GetStatic(ResolvedField field) {
    if (field.owner != &type_) {
      // The host initialises the other class to read it, which must not start this one.
      Prove(initialisers_.IsUsable(field.owner->name) &&
            initialisers_.StateOf(field.owner->name) != ClassState::kInitialising);
      return heap_.GetStatic(field);
    }
    if (const auto stored = statics_.find(field.field); stored != statics_.end()) return stored->second;
    // The class file may give a primitive or a string a first value.
    Prove(field.field->descriptor != "Ljava/lang/String;");
    return classfile::IsReference(field.field->descriptor) ? DryValue(0) : std::nullopt;
  }

  DryValue MakeLambda(const lift::Lambda& lambda) {
    for (const std::string& interface : lambda.interfaces) {
      for (const classfile::ClassFile* type : classes_.InterfacesWithCode(interface))
        Prove(initialisers_.IsUsable(type->name, &type_));
    }
    return heap_.NewOpaque(lambda.interfaces[0]);
  }

  DryValue Concatenate(const std::string& descriptor, const DryValues& parts) {
    const std::vector<std::string> types = classfile::ParseSignature(descriptor).parameters;
    for (size_t i = 0; i < types.size(); ++i) {
      Prove(!classfile::IsReference(types[i]) || parts[i] == 0 ||
            heap_.ClassOf(parts[i]) == "java/lang/String");
    }
    return heap_.NewOpaque("java/lang/String");
  }

  /// Nothing for a method that is left to its bytecode.
  std::optional<DryValue> CallBuiltIn(ResolvedMethod method, const DryValues& arguments) {
    if (!method.owner->name.starts_with("java/lang/")) return std::nullopt;
    if (IsFloatFunction(method)) return DryValue();
    const std::string name = method.owner->name + "." + method.method->name;
    // With assertions on, the initialiser runs all that it would run without them.
    if (name == "java/lang/Class.desiredAssertionStatus") return 1;
    if (name == "java/lang/String.length" && !arguments.empty()) {
      const std::optional<std::string>& text = heap_.TextOf(arguments[0]);
      return text ? DryValue(std::ssize(classfile::ToUtf16(*text))) : std::nullopt;
    }
    if (name == "java/lang/Object.clone" && !arguments.empty()) {
      const int64_t length = heap_.LengthOf(arguments[0]);
      const DryValue copy = heap_.New(heap_.ClassOf(arguments[0]), length);
      CopyElements({arguments[0], 0, copy, 0, length});
      return copy;
    }
    if (name == "java/lang/System.arraycopy") {
      CopyElements(arguments);
      return 0;
    }
    const std::optional<Primitive> boxed = classfile::Unboxed(method.owner->name);
    if (!boxed || method.method->name != "valueOf" ||
        method.method->descriptor != classfile::Boxing(*boxed).descriptor) {
      return std::nullopt;
    }
    const DryValue box = heap_.New(method.owner->name);
    heap_.PutField(box, classes_.ResolveField({method.owner->name, "value", {LetterOf(*boxed)}}),
                   arguments[0]);
    return box;
  }

  /// Takes the arguments of `System.arraycopy`.
  void CopyElements(const DryValues& arguments) {
    const int64_t from = Known(arguments.at(1));
    const int64_t to = Known(arguments.at(3));
    const int64_t count = Known(arguments.at(4));
    Prove(heap_.ClassOf(arguments[0]) == heap_.ClassOf(arguments[2]) && std::min({from, to, count}) >= 0 &&
          from + count <= heap_.LengthOf(arguments[0]) && to + count <= heap_.LengthOf(arguments[2]));
    Spend(count);
    DryValues elements;
    for (int64_t i = 0; i < count; ++i) elements.push_back(heap_.GetElement(arguments[0], from + i));
    for (int64_t i = 0; i < count; ++i)
      heap_.PutElement(arguments[2], to + i, elements[static_cast<size_t>(i)]);
  }

  void Spend(int64_t steps) { Prove(initialisers_.Afford(steps, steps_ += steps)); }

  const classfile::ClassFile& type_;
  ClassStates& initialisers_;
  classfile::ClassLibrary& classes_;
  DryHeap heap_;
  ir::Module module_;
  lift::Tables tables_{module_};
  std::map<const classfile::Method*, ir::Function> lifted_;
  std::map<const classfile::Field*, DryValue> statics_;
  std::vector<int64_t> bits_;
  int64_t steps_ = 0;
  int calls_ = 0;
};

}  // namespace

bool PassesDryRun(const classfile::ClassFile& type, ClassStates& initialisers, Host& host,
                  classfile::ClassLibrary& classes) {
  const classfile::Method* initialiser = type.FindMethod("<clinit>", "()V");
  if (initialiser == nullptr) return true;
  try {
    DryRun(type, initialisers, host, classes).Call({&type, initialiser}, {});
    return true;
  } catch (const Unproven&) {
    return false;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace kernlift::lower
