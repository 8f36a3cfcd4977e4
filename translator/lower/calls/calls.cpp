#include "translator/lower/calls/calls.h"

#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/lift/lift.h"
#include "translator/lower/calls/specialize.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/suppression.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/state/blame.h"
#include "translator/lower/state/host_only.h"
#include "translator/lower/state/problems.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using classfile::ClassOfDescriptor;
using classfile::HandleKind;
using classfile::IsReference;
using classfile::MemberName;
using classfile::ResolvedMethod;
using ir::Op;

namespace {

Datum CallInstance(Scope& scope, ResolvedMethod method, const Data& arguments) {
  Coder& code = scope.code;
  if (method.method->Is(classfile::kStatic)) RequireInitialised(scope, method.owner->name);
  if (code.IsDead()) return code.Placeholder(ResultTypeOf(method.method->descriptor));
  // An exception's stack is the path to where it was made, so one that crosses a call needs a path, as in a
  // `try`.
  const bool needs_path =
      scope.catcher != nullptr || HoldsException(scope, arguments) ||
      HoldsException(scope, Specialize(scope, method, arguments, kNo<ir::LocationId>).results);
  const ir::LocationId path =
      needs_path ? scope.tables.Under(code.location(), scope.path) : kNo<ir::LocationId>;
  const Instance& callee = Specialize(scope, method, arguments, path);
  Instance& caller = scope.instance;
  caller.allocates |= callee.allocates && callee.must_inline;
  caller.stores_slots |= callee.stores_slots;
  caller.sizes_memory |= callee.sizes_memory;

  Data results = callee.results;
  const std::vector<Datum*> parts = PartsOf(results);
  const std::vector<ir::ValueId> values =
      code.Append(Op::kCall, scope.tables.module().functions[callee.function].results,
                  code.Flatten(arguments, arguments), static_cast<int64_t>(callee.function));
  for (size_t i = 0; i < parts.size(); ++i) parts[i]->value = values[i];
  if (results.empty()) {
    code.DeadEnd();
    return code.Placeholder(ResultTypeOf(method.method->descriptor));
  }
  if (path != kNo<ir::LocationId>) {
    code.If(code.HasTag(results[1], Tag::kNull), ir::kRef, Datum::Nothing, [&] {
      Raise(scope, results[1]);
      return Datum::Nothing();
    });
  }
  if (callee.foreseen_result) return code.Wrap(code.Assume(results[0].value, *callee.foreseen_result));
  return std::move(results[0]);
}

/// Converts between what an interface method passes and what a lambda's body takes, as the JDK's linker does.
Datum Adapt(Scope& scope, Datum datum, const std::string& from, const std::string& to) {
  Coder& code = scope.code;
  if (to == "V") return Datum::Nothing();
  if (code.IsDead()) return code.Placeholder(lift::TypeOfDescriptor(to));
  if (IsReference(from) && IsReference(to)) return Cast(scope, datum, ClassOfDescriptor(to));
  if (IsReference(to)) {
    const Primitive boxed = classfile::Unboxed(ClassOfDescriptor(to)).value_or(PrimitiveOf(from[0]));
    return CallExact(scope, scope.classes.ResolveMethod(classfile::Boxing(boxed)), {std::move(datum)});
  }
  if (IsReference(from)) {
    RequireNotNull(scope, datum, "a lambda unboxes null");
    const Primitive boxed = classfile::Unboxed(ClassOfDescriptor(from)).value_or(PrimitiveOf(to[0]));
    datum = CallVirtual(scope, classfile::Unboxing(boxed), {datum});
  }
  const ir::Type type = lift::TypeOfDescriptor(to);
  return datum.type == type ? datum : code.Wrap(code.Make(Op::kConvert, type, {datum.value}));
}

Datum CallClosure(Scope& scope, const Object& closure, const std::string& descriptor, const Data& given) {
  const lift::Lambda& lambda = scope.tables.LambdaOf(scope.SortOf(closure).symbol);
  const auto& [kind, target] = lambda.target;
  const classfile::Signature called = classfile::ParseSignature(descriptor);
  const classfile::Signature instantiated = classfile::ParseSignature(lambda.instantiated);
  classfile::Signature body = classfile::ParseSignature(target.descriptor);
  const std::string owner = classfile::DescriptorOfClass(target.owner);
  const bool constructs = kind == HandleKind::kNewInvokeSpecial;
  const bool has_receiver = kind != HandleKind::kInvokeStatic && !constructs;
  if (has_receiver) body.parameters.insert(body.parameters.begin(), owner);
  if (constructs) body.result = owner;
  if (body.parameters.size() != closure.fields.size() + called.parameters.size() ||
      instantiated.parameters.size() != called.parameters.size()) {
    classfile::Malformed("a lambda's body does not fit its interface");
  }

  Data arguments = closure.fields;
  for (size_t i = 0; i < called.parameters.size(); ++i) {
    const Datum typed = Adapt(scope, given[i + 1], called.parameters[i], instantiated.parameters[i]);
    arguments.push_back(Adapt(scope, typed, instantiated.parameters[i], body.parameters[arguments.size()]));
  }
  if (constructs) {
    RequireInitialised(scope, target.owner);
    arguments.insert(arguments.begin(), NewObject(scope, target.owner));
  }
  if (has_receiver) RequireNotNull(scope, arguments[0], "a method reference is applied to null");
  const bool is_virtual = kind == HandleKind::kInvokeVirtual || kind == HandleKind::kInvokeInterface;
  const Datum result = is_virtual
                           ? CallVirtual(scope, target, arguments)
                           : CallExact(scope, scope.classes.ResolveMethod(target), std::move(arguments));
  return Adapt(scope, result, body.result, called.result);
}

[[noreturn]] void RefuseMissingCode(Scope& scope, ResolvedMethod method, const Data& arguments) {
  const classfile::Method& called = *method.method;
  const std::string name =
      DescribeMethod(classfile::JavaName(method.owner->name), classfile::ToUtf8(called.name));
  if (called.Is(classfile::kAbstract) &&
      scope.classes.Get(scope.SortOf(arguments[0].objects[0]).class_name).Is(classfile::kAbstract)) {
    throw Refusal(codes::kCannotSuppose, Format("what {} does depends on the run-time object", name),
                  codes::kAskTheProgram);
  }
  const bool is_native = called.Is(classfile::kNative);
  const bool is_named_later = scope.round.translation.authors.Of(method.owner->name) != Author::kUser;
  throw Refusal(is_native ? codes::kHostOnlyCall : codes::kMemberNotFound,
                is_native && is_named_later ? "it is native code" : Format("{} has no bytecode", name),
                "Call it before the launch and keep the result in a field, or write it in Java.");
}

/// Runs `call`. If a library's method is refused as a whole, the refusal's path starts with that method.
template <typename Call>
Datum Naming(const Scope& scope, const std::string& owner, const std::string& method, const Call& call) {
  try {
    return call();
  } catch (Refusal& refusal) {
    if (refusal.diagnostic().path.empty() && scope.round.translation.authors.Of(owner) != Author::kUser)
      refusal.AddFrames({{classfile::JavaName(owner), classfile::ToUtf8(method)}});
    throw;
  }
}

Datum CallOnOneReceiver(Scope& scope, ResolvedMethod method, const Data& arguments) {
  // Resolving a call takes as long as several other operations.
  constexpr size_t kStepsPerCall = 10;
  Spend(scope.round, kStepsPerCall + CountObjects(arguments));
  const classfile::Method& called = *method.method;
  return Naming(scope, method.owner->name, called.name, [&] {
    if (auto result = scope.round.translation.stages.call_intrinsic(scope, method, arguments)) {
      return called.name != "<init>" && called.descriptor.ends_with(")V") ? Datum::Nothing()
                                                                          : std::move(*result);
    }
    RefuseHostOnly(method.owner->name, called.name);
    if (!called.body) RefuseMissingCode(scope, method, arguments);
    return CallInstance(scope, method, arguments);
  });
}

}  // namespace

ir::Type ResultTypeOf(const std::string& descriptor) {
  return descriptor.ends_with(")V") ? ir::kRef
                                    : lift::TypeOfDescriptor(classfile::ParseSignature(descriptor).result);
}

Datum CallExact(Scope& scope, ResolvedMethod method, Data arguments) {
  const classfile::Method& called = *method.method;
  const ir::Type result = ResultTypeOf(called.descriptor);
  if (scope.code.IsDead()) return scope.code.Placeholder(result);
  const std::vector<std::string> parameters = classfile::ParseSignature(called.descriptor).parameters;
  const size_t first = called.Is(classfile::kStatic) ? 0 : 1;
  if (arguments.size() != first + parameters.size())
    classfile::Malformed("a call mistakes whether its method is static");
  for (size_t i = 0; i < parameters.size(); ++i) {
    Datum& argument = arguments[first + i];
    if (argument.is_reference) argument = scope.Narrow(std::move(argument), ClassOfDescriptor(parameters[i]));
  }
  if (first == 0) return CallOnOneReceiver(scope, method, arguments);
  return scope.Cases(scope.Narrow(arguments[0], method.owner->name), result, [&](const Object& receiver) {
    arguments[0] = Datum::Of(receiver);
    return CallOnOneReceiver(scope, method, arguments);
  });
}

Datum CallVirtual(Scope& scope, const MemberName& method, const Data& arguments) {
  // A handle's methods have no declarations to resolve. They take the types of each call.
  if (method.owner.starts_with("java/lang/invoke/")) {
    if (method.owner != "java/lang/invoke/VarHandle") {
      Naming(scope, method.owner, method.name, [&] {
        RefuseHostOnly(method.owner, method.name);
        return Datum::Nothing();
      });
    }
    classfile::Method call;
    call.name = method.name;
    call.descriptor = method.descriptor;
    return CallExact(scope, {&scope.classes.Get(method.owner), &call}, arguments);
  }
  const ResolvedMethod declared = scope.classes.ResolveMethod(method);
  // `System.out` may be anyone's subclass, whose insides would tell the user nothing.
  if (declared.owner->name == "java/io/PrintStream") return CallExact(scope, declared, arguments);
  return scope.Cases(
      scope.Narrow(arguments[0], method.owner), ResultTypeOf(method.descriptor), [&](const Object& receiver) {
        const Sort& sort = scope.SortOf(receiver);
        if (sort.kind == Sort::Kind::kClosure) {
          const lift::Lambda& lambda = scope.tables.LambdaOf(sort.symbol);
          if (lambda.method == method.name && std::ranges::count(lambda.descriptors, method.descriptor) > 0) {
            return CallClosure(scope, receiver, method.descriptor, arguments);
          }
        }
        Data one_receiver = arguments;
        one_receiver[0] = Datum::Of(receiver);
        return CallExact(scope, scope.classes.SelectMethod(sort.class_name, declared),
                         std::move(one_receiver));
      });
}

Datum MakeClosure(Scope& scope, ir::SymbolId lambda, Data captured) {
  const std::vector<std::string>& interfaces = scope.tables.LambdaOf(lambda).interfaces;
  for (const std::string& interface : interfaces) {
    for (const classfile::ClassFile* type : scope.classes.InterfacesWithCode(interface))
      RequireInitialised(scope, type->name);
  }
  Datum closure = scope.Make({.kind = Sort::Kind::kClosure, .class_name = interfaces[0], .symbol = lambda},
                             std::move(captured));
  CheckSize(closure);
  return closure;
}

}  // namespace kernlift::lower
