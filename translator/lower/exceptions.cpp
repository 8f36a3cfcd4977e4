#include "translator/lower/exceptions.h"

#include <algorithm>

#include "translator/api/codes.h"
#include "translator/classfile/boxes.h"
#include "translator/lower/calls.h"
#include "translator/lower/cells.h"
#include "translator/lower/intrinsics.h"
#include "translator/lower/text.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using classfile::ResolvedField;

namespace {

std::vector<ResolvedField> UserFields(const Scope& scope, const std::string& class_name) {
  std::vector<ResolvedField> fields = scope.classes.InstanceFields(class_name);
  std::erase_if(fields, [](ResolvedField field) { return IsLibraryClass(field.owner->name); });
  return fields;
}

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
  const size_t own_frames =
      ir::PathOf(scope.tables.module(), scope.tables.Under(scope.code.location(), scope.path)).size();
  Datum made = Spell(scope, std::span(arguments).subspan(1), types, [&](const Spelling& spelling) {
    ExceptionRecipe recipe{class_name, descriptor, spelling.arguments};
    // Both stacks go up to the function with the `try`, and share the frames from its caller on.
    for (ExceptionArgument& argument : recipe.arguments) {
      if (argument.cause) argument.cause->own_frames = own_frames;
    }
    return scope.Exception(scope.tables.Intern(recipe), ValuesOf(spelling.values));
  });
  if (!scope.round.translation.inspected_exceptions.contains(class_name)) return made;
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
  // `try` with resources calls it. The first exception still wins; the second is not kept.
  if (method.method->name == "addSuppressed") return Datum::Nothing();
  if (method.method->name == "getMessage") return MessageOf(scope, exception);
  return method.method->name == "toString" ? Describe(scope, exception) : std::nullopt;
}

std::optional<size_t> ExceptionFieldIndex(Scope& scope, const Sort& sort, ResolvedField field) {
  const std::vector<ResolvedField> fields = UserFields(scope, sort.class_name);
  const auto found = std::ranges::find(fields, field.field, &ResolvedField::field);
  if (found == fields.end()) {
    throw Refusal(codes::kUnsupportedConstruct, "an exception on a device has none of the JDK's fields",
                  "Keep the value in a local variable instead.");
  }
  if (scope.round.translation.inspected_exceptions.insert(sort.class_name).second)
    scope.knowledge.is_obsolete = true;
  if (scope.knowledge.is_obsolete) return std::nullopt;
  return scope.ValueCountOf(sort.site) + static_cast<size_t>(found - fields.begin());
}

}  // namespace kernlift::lower
