#include "translator/lower/library/class_objects.h"

#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/text.h"

namespace kernlift::lower {
namespace {

constexpr const char* kClassClass = "java/lang/Class";

bool IsKnownClass(const Scope& scope, const Datum& type) {
  return std::ranges::all_of(
      type.objects, [&](const Object& object) { return scope.SortOf(object).kind == Sort::Kind::kText; });
}

std::string ClassNamedBy(const Scope& scope, const Object& type) {
  return scope.SortOf(type).pieces.at(0).text;
}

/// A primitive type's class is named as in Java source, which no other class can be.
std::optional<Primitive> PrimitiveNamed(std::string_view name) {
  for (const char letter : kPrimitiveLetters) {
    if (name == NameOf(PrimitiveOf(letter))) return PrimitiveOf(letter);
  }
  return std::nullopt;
}

Datum IsAssignable(Scope& scope, const std::string& to, const Datum& from) {
  RequireNotNull(scope, from, "isAssignableFrom() is given null");
  return scope.Cases(from, ir::kI32, [&](const Object& type) {
    const std::string name = ClassNamedBy(scope, type);
    return scope.code.Boolean(
        scope.code.Bool(PrimitiveNamed(name) ? name == to : scope.classes.IsSubtype(name, to)));
  });
}

Datum ComponentOf(Scope& scope, const std::string& type) {
  if (!type.starts_with('[')) return Datum::Null();
  const std::string element = type.substr(1);
  return Literal(scope, kClassClass,
                 classfile::IsReference(element) ? classfile::ClassOfDescriptor(element)
                                                 : std::string(NameOf(PrimitiveOf(element[0]))));
}

}  // namespace

std::optional<Datum> CallClassMethod(Scope& scope, const std::string& name, const Data& arguments) {
  if (arguments.empty() || arguments[0].objects.size() != 1 || !IsKnownClass(scope, arguments[0]) ||
      scope.SortOf(arguments[0].objects[0]).class_name != kClassClass) {
    return std::nullopt;
  }
  const std::string type = ClassNamedBy(scope, arguments[0].objects[0]);
  if (name == "isInstance") return scope.code.Boolean(scope.InstanceOf(arguments[1], type));
  if (name == "cast") return Cast(scope, arguments[1], type);
  if (name == "isAssignableFrom" && IsKnownClass(scope, arguments[1]))
    return IsAssignable(scope, type, arguments[1]);
  if (name == "isArray") return scope.code.Boolean(scope.code.Bool(type.starts_with('[')));
  if (name == "isPrimitive") return scope.code.Boolean(scope.code.Bool(PrimitiveNamed(type).has_value()));
  if (name == "getComponentType") return ComponentOf(scope, type);
  return std::nullopt;
}

std::optional<Datum> NewArrayOfClass(Scope& scope, const Data& arguments) {
  if (arguments[1].is_reference || arguments[0].nullable || !IsKnownClass(scope, arguments[0]))
    return std::nullopt;
  Coder& code = scope.code;
  const ir::ValueId length = arguments[1].value;
  Require(scope, code.Compare(ir::Op::kLe, code.Int(0), length),
          scope.tables.Intern(lift::Throwing("NegativeArraySizeException", "{}", 1)), {length});
  return scope.Cases(arguments[0], ir::kRef, [&](const Object& type) {
    const std::string name = ClassNamedBy(scope, type);
    const std::optional<Primitive> primitive = PrimitiveNamed(name);
    const std::string element =
        primitive ? std::string{LetterOf(*primitive)} : classfile::DescriptorOfClass(name);
    return NewArray(scope, "[" + element, length, "reflected");
  });
}

std::optional<Datum> PrimitiveClassIn(Scope& scope, const FieldName& field) {
  const std::optional<Primitive> type = field.name == "TYPE" ? classfile::Unboxed(field.owner) : std::nullopt;
  return type ? std::optional(Literal(scope, kClassClass, std::string(NameOf(*type)))) : std::nullopt;
}

std::optional<Datum> MakeClassTag(Scope& scope, const Data& arguments) {
  const std::string tag = "scala/reflect/ClassTag$GenericClassTag";
  if (arguments.size() != 2 || arguments[1].nullable || !IsKnownClass(scope, arguments[1]))
    return std::nullopt;
  const classfile::ClassFile& factory =
      scope.classes.Get(scope.SortOf(arguments[0].objects.at(0)).class_name);
  return scope.Cases(arguments[1], ir::kRef, [&](const Object& type) {
    if (std::string name = ClassNamedBy(scope, type); PrimitiveNamed(name)) {
      name[0] = static_cast<char>(name[0] - 'a' + 'A');
      const auto getter = std::ranges::find(factory.methods, name, &classfile::Method::name);
      if (getter != factory.methods.end()) return CallExact(scope, {&factory, &*getter}, {arguments[0]});
    }
    return CallExact(scope, scope.classes.ResolveMethod({tag, "<init>", "(Ljava/lang/Class;)V"}),
                     {NewObject(scope, tag), Datum::Of(type)});
  });
}

}  // namespace kernlift::lower
