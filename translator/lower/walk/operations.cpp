#include "translator/lower/walk/operations.h"

#include <span>
#include <utility>

#include "translator/lift/lift.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/class_objects.h"
#include "translator/lower/library/strings.h"
#include "translator/lower/library/text.h"

namespace kernlift::lower {

using ir::Op;

namespace {

/// A final field that holds a string or a class is a constant, where the translation can know it.
Datum ReadStatic(Scope& scope, classfile::ResolvedField field) {
  std::optional<Datum> constant;
  if (field.field->Is(classfile::kFinal) && field.field->descriptor.starts_with('L')) {
    const FieldName name{field.owner->name, field.field->name, field.field->descriptor};
    constant = name.descriptor == classfile::DescriptorOfClass(kStringClass) ? ConstantString(scope, name)
                                                                             : PrimitiveClassIn(scope, name);
  }
  return constant ? std::move(*constant) : GetStatic(scope, field);
}

/// Sends exceptions to another join for as long as it lives.
class Catching {
 public:
  Catching(Scope& scope, Join& join) : scope_(scope), outer_(std::exchange(scope.catcher, &join)) {}
  ~Catching() { scope_.catcher = outer_; }
  Catching(const Catching&) = delete;
  Catching& operator=(const Catching&) = delete;

 private:
  Scope& scope_;
  Join* outer_;
};

Datum Call(Scope& scope, Op op, const classfile::MemberName& method, Data arguments) {
  if (op == Op::kInvokeVirtual) return CallVirtual(scope, method, arguments);
  return CallExact(scope, scope.classes.ResolveMethod(method), std::move(arguments));
}

/// What `lower` gives, then what it threw or null.
Data InTry(Scope& scope, ir::Type result, const std::function<Datum()>& lower) {
  Coder& code = scope.code;
  Join thrown;
  Join after;
  {
    const Catching catching(scope, thrown);
    after.Arrive(code, {lower(), Datum::Null()});
  }
  for (Datum& exception : thrown.Close(code)) {
    after.Arrive(code, {code.Placeholder(result), std::move(exception)});
  }
  return after.Close(code);
}

Datum LowerArrayAccess(Scope& scope, Op op, const std::string& element, const Data& operands) {
  const ir::Type type = op == Op::kGetElement ? lift::TypeOfDescriptor(element) : ir::kRef;
  return scope.Cases(ArraysOf(scope, operands[0], element), op == Op::kLength ? ir::kI32 : type,
                     [&](const Object& array) {
                       if (op == Op::kLength) return scope.code.Wrap(LengthOf(scope, array));
                       if (op == Op::kGetElement) return GetElement(scope, array, operands[1].value);
                       PutElement(scope, array, operands[1].value, operands[2]);
                       return Datum::Nothing();
                     });
}

Datum LowerNamed(Scope& scope, Op op, const classfile::MemberName& name, const Data& operands) {
  const auto field = [&] { return scope.classes.ResolveField(name); };
  switch (op) {
    case Op::kNew: return NewObject(scope, name.owner);
    case Op::kInitialise:
      RequireInitialised(scope, name.name.empty() ? name.owner : field().owner->name);
      return Datum::Nothing();
    case Op::kNewArray: return NewArray(scope, name.owner, operands[0].value, name.name);
    case Op::kString: return Literal(scope, name.owner, name.name);
    case Op::kGetField: return GetField(scope, operands[0], field());
    case Op::kPutField: PutField(scope, operands[0], field(), operands[1]); return Datum::Nothing();
    case Op::kInitField: return InitField(scope, operands[0], field(), operands[1]);
    case Op::kGetStatic: return ReadStatic(scope, field());
    case Op::kPutStatic: PutStatic(field()); return Datum::Nothing();
    case Op::kLength:
    case Op::kGetElement:
    case Op::kPutElement: return LowerArrayAccess(scope, op, name.descriptor, operands);
    case Op::kInstanceOf: return scope.code.Wrap(scope.InstanceOf(operands[0], name.owner));
    case Op::kConcat:
      return Concatenate(scope, operands, classfile::ParseSignature(name.descriptor).parameters);
    case Op::kUnsupported:
      throw Refusal(static_cast<Code>(std::stoi(name.owner)), name.name, name.descriptor);
    default: KL_UNREACHABLE();
  }
}

}  // namespace

Data LowerInstruction(Scope& scope, const ir::Function& function, const ir::Instruction& instruction,
                      Data operands) {
  Coder& code = scope.code;
  const Op op = instruction.op;
  switch (op) {
    case Op::kCheck:
      Require(scope, operands[0].value, instruction.As<ir::SiteId>(),
              ValuesOf(std::span(operands).subspan(1)));
      return {};
    case Op::kException: return {Exception(scope, instruction.As<ir::SiteId>(), ValuesOf(operands))};
    case Op::kIsNull: return {code.Wrap(code.HasTag(operands[0], Tag::kNull))};
    case Op::kSame: return {code.Wrap(Same(scope, operands[0], operands[1]))};
    case Op::kLock: Lock(scope, operands.empty() ? Datum::Null() : operands[0]); return {};
    case Op::kClosure: return {MakeClosure(scope, instruction.As<ir::SymbolId>(), std::move(operands))};
    default: break;
  }
  if (op < Op::kNew) {
    const ir::Type type = function.values[instruction.result()].type;
    return {type == ir::kRef ? Datum::Null()
                             : code.Wrap(code.Fold(op, type, ValuesOf(operands), instruction.immediate))};
  }
  const ir::Symbol& symbol = scope.tables.module().symbols[instruction.As<ir::SymbolId>()];
  const classfile::MemberName name{symbol.owner, symbol.name, symbol.descriptor};
  if ((op == Op::kPutElement || op == Op::kInitialise) && !instruction.results.empty()) {
    Data results = InTry(scope, ir::kRef, [&] { return LowerNamed(scope, op, name, operands); });
    if (!results.empty()) results.erase(results.begin());
    return results;
  }
  if (op != Op::kInvoke && op != Op::kInvokeVirtual) return {LowerNamed(scope, op, name, operands)};
  const bool gives = name.name == "<init>" || !name.descriptor.ends_with(")V");
  if (instruction.results.size() == (gives ? 1 : 0)) return {Call(scope, op, name, std::move(operands))};
  Data results =
      InTry(scope, ResultTypeOf(name.descriptor), [&] { return Call(scope, op, name, std::move(operands)); });
  if (!gives && !results.empty()) results.erase(results.begin());
  return results;
}

}  // namespace kernlift::lower
