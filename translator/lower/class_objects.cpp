#include "translator/lower/class_objects.h"

#include <algorithm>

#include "translator/lift/recipes.h"
#include "translator/lower/arrays.h"
#include "translator/lower/text.h"

namespace kernlift::lower {
namespace {

bool IsKnownClass(const Scope& scope, const Datum& type) {
  return std::ranges::all_of(
      type.objects, [&](const Object& object) { return scope.SortOf(object).kind == Sort::Kind::kText; });
}

std::string ClassNamedBy(const Scope& scope, const Object& type) {
  return scope.SortOf(type).pieces.at(0).text;
}

}  // namespace

std::optional<Datum> CallClassMethod(Scope& scope, const std::string& name, const Data& arguments) {
  if (arguments.empty() || arguments[0].objects.size() != 1 || !IsKnownClass(scope, arguments[0]) ||
      scope.SortOf(arguments[0].objects[0]).class_name != "java/lang/Class") {
    return std::nullopt;
  }
  const std::string type = ClassNamedBy(scope, arguments[0].objects[0]);
  if (name == "isInstance") return scope.code.Boolean(scope.InstanceOf(arguments[1], type));
  if (name == "cast") return scope.Cast(arguments[1], type);
  if (name == "getComponentType" && type.starts_with('[') && classfile::IsReference(type.substr(1)))
    return Literal(scope, "java/lang/Class", classfile::ClassOfDescriptor(type.substr(1)));
  return std::nullopt;
}

std::optional<Datum> NewArrayOfClass(Scope& scope, const Data& arguments) {
  if (arguments[1].is_reference || arguments[0].nullable || !IsKnownClass(scope, arguments[0]))
    return std::nullopt;
  Coder& code = scope.code;
  const ir::ValueId length = arguments[1].value;
  scope.Require(code.Compare(ir::Op::kLe, code.Int(0), length),
                scope.tables.Intern(lift::Throwing("NegativeArraySizeException", "{}", 1)), {length});
  return scope.Cases(arguments[0], ir::kRef, [&](const Object& type) {
    return NewArray(scope, "[" + classfile::DescriptorOfClass(ClassNamedBy(scope, type)), length,
                    "reflected");
  });
}

}  // namespace kernlift::lower
