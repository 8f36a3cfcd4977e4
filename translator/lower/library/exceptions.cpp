#include "translator/lower/library/exceptions.h"

#include <algorithm>

#include "translator/classfile/boxes.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/cells.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/text.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using classfile::ResolvedField;

namespace {

bool HasText(const Scope& scope, const Datum& reference) {
  return std::ranges::all_of(reference.objects, [&](const Object& object) {
    const std::string& name = scope.SortOf(object).class_name;
    return name == "java/lang/String" || classfile::Unboxed(name);
  });
}

/// The host passes text for whatever is not an exception, which only some parameters can take.
void CheckArguments(const Scope& scope, const std::vector<std::string>& types, const Data& arguments) {
  for (size_t i = 0; i < types.size(); ++i) {
    for (const Object& object : arguments[i + 1].objects) {
      const Sort& sort = scope.SortOf(object);
      if (sort.kind == Sort::Kind::kUnknown || sort.kind == Sort::Kind::kException) continue;
      if (scope.classes.IsSubtype("java/lang/String", classfile::ClassOfDescriptor(types[i]))) continue;
      throw Refusal(
          codes::kUnsupportedConstruct,
          Format("an exception is given a {}", classfile::SimpleName(sort.class_name)),
          "Give it only text, primitives and a cause. If its class is an inner one, make it static.");
    }
  }
}

Datum Construct(Scope& scope, classfile::ResolvedMethod constructor, Data arguments) {
  const std::string& class_name = constructor.owner->name;
  const std::string& descriptor = constructor.method->descriptor;
  const std::vector<std::string> types = classfile::ParseSignature(descriptor).parameters;
  // Any Scala `match` can end in this, so its object must not cost the kernel the device.
  if (class_name == "scala/MatchError" && !HasText(scope, arguments.at(1))) {
    arguments[1] = Literal(scope, "java/lang/String", "an object on the device");
  }
  CheckArguments(scope, types, arguments);
  const ir::LocationId here = scope.tables.Under(scope.code.location(), scope.path);
  Datum made = Spell(scope, std::span(arguments).subspan(1), types, [&](const Spelling& spelling) {
    return Exception(scope, scope.tables.Intern(RecipeOf(scope, {class_name, descriptor}, spelling, here)),
                     ValuesOf(spelling.values), spelling.causes);
  });
  if (!scope.knowledge.exceptions_have.fields.contains(class_name)) return made;
  for (const ResolvedField field : UserFields(scope, class_name)) {
    const Datum initial = DefaultOf(scope, field.field->descriptor);
    for (Object& object : made.objects) object.fields.push_back(initial);
  }
  arguments[0] = std::move(made);
  return CallExact(scope, constructor, std::move(arguments));
}

std::optional<Datum> MessageOf(Scope& scope, const Object& exception) {
  const Sort& sort = scope.SortOf(exception);
  const ExceptionRecipe& recipe = scope.tables.module().sites[sort.site];
  if (!IsLibraryClass(sort.class_name)) return std::nullopt;
  if (recipe.arguments.empty()) return Datum::Null();
  if (!recipe.constructor.starts_with("(Ljava/lang/String;")) return std::nullopt;
  const ExceptionArgument& message = recipe.arguments[0];
  if (message.is_null) return Datum::Null();
  const auto values =
      std::ranges::count_if(message.pieces, [](const TextPiece& piece) { return piece.type.has_value(); });
  return MakeText(scope, {message}, {exception.fields.begin(), exception.fields.begin() + values});
}

/// Patterns over records need it: javac wraps what an accessor throws in a `MatchException`.
std::optional<Datum> Describe(Scope& scope, const Object& exception) {
  const std::optional<Datum> message = MessageOf(scope, exception);
  if (!message) return std::nullopt;
  const std::string name = classfile::JavaName(scope.SortOf(exception).class_name);
  if (message->nullable) return Literal(scope, "java/lang/String", name);
  return Concatenate(scope, {Literal(scope, "java/lang/String", name + ": "), *message}, {"L", "L"});
}

}  // namespace

std::optional<Datum> CallExceptionMethod(Scope& scope, classfile::ResolvedMethod method,
                                         const Data& arguments) {
  const Object& exception = arguments[0].objects.at(0);
  const bool constructs = method.method->name == "<init>";
  if (scope.SortOf(exception).site == kNo<ir::SiteId>) {
    if (!constructs) classfile::Malformed("an exception is used before its constructor");
    return Construct(scope, method, arguments);
  }
  if (!IsLibraryClass(method.owner->name)) return std::nullopt;
  if (constructs) return arguments[0];
  if (method.method->name == "getMessage") return MessageOf(scope, exception);
  return method.method->name == "toString" ? Describe(scope, exception) : std::nullopt;
}

}  // namespace kernlift::lower
