#include "translator/lower/text.h"

#include <algorithm>
#include <span>

#include "translator/api/codes.h"
#include "translator/classfile/boxes.h"
#include "translator/lift/recipes.h"
#include "translator/lower/calls.h"
#include "translator/lower/formatting.h"
#include "translator/lower/objects.h"
#include "translator/support/format.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

constexpr const char* kString = "java/lang/String";
constexpr size_t kMaxTextBytes = 2000;
constexpr size_t kMaxTextValues = 8;
constexpr size_t kMaxSpellings = 256;
constexpr size_t kLongestIndexedText = 256;

[[noreturn]] void RefuseText(const std::string& cause) {
  throw Refusal(
      codes::kUnsupportedConstruct, cause,
      Format("On a device, text can only be a constant or an exception's message, made of constants and up "
             "to {} primitive values.",
             kMaxTextValues));
}

void AddValue(Spelling& spelling, Primitive type, const Datum& value) {
  spelling.arguments.push_back({{{.type = type}}});
  spelling.values.push_back(value);
}

void AddObject(Scope& scope, Spelling& spelling, const Object& object) {
  const Sort& sort = scope.SortOf(object);
  if (const auto text = TextOf(scope, object)) {
    spelling.arguments.push_back({{{*text}}});
  } else if (sort.class_name == kString) {
    spelling.arguments.push_back({sort.pieces});
    spelling.values.insert(spelling.values.end(), object.fields.begin(), object.fields.end());
  } else if (sort.kind == Sort::Kind::kException) {
    SpellException(scope, object, spelling);
    spelling.causes.push_back(Datum::Of(object));
  } else if (const auto type = classfile::Unboxed(sort.class_name)) {
    const classfile::MemberName value{sort.class_name, "value", {LetterOf(*type)}};
    AddValue(spelling, *type, GetField(scope, Datum::Of(object), scope.classes.ResolveField(value)));
  } else {
    RefuseText(
        Format("a {} is made into text or given to an exception", classfile::SimpleName(sort.class_name)));
  }
}

Datum SpellRest(Scope& scope, std::span<const Datum> parts, std::span<const std::string> types,
                Spelling spelling, const std::function<Datum(const Spelling&)>& finish) {
  for (; !parts.empty() && !parts[0].is_reference; parts = parts.subspan(1), types = types.subspan(1)) {
    AddValue(spelling, PrimitiveOf(types[0][0]), parts[0]);
  }
  if (spelling.values.size() > kMaxTextValues) RefuseText("the text has too many values in it");
  if (spelling.arguments.size() > kMaxSpellings) RefuseText("the text has too many parts");
  if (parts.empty()) return finish(spelling);
  const auto rest = [&](Spelling longer) {
    return SpellRest(scope, parts.subspan(1), types.subspan(1), std::move(longer), finish);
  };
  const auto if_null = [&] {
    Spelling longer = spelling;
    longer.arguments.push_back({.is_null = true});
    return rest(std::move(longer));
  };
  return scope.code.If(scope.code.HasTag(parts[0], Tag::kNull), ir::kRef, if_null, [&] {
    return scope.Cases(parts[0], ir::kRef, [&](const Object& object) {
      Spelling longer = spelling;
      AddObject(scope, longer, object);
      return rest(std::move(longer));
    });
  });
}

Datum CharacterAt(Scope& scope, const std::u16string& text, ValueId index) {
  Coder& code = scope.code;
  const ValueId length = code.Int(static_cast<int32_t>(text.size()));
  scope.RequireIndex(index, length, lift::OutOfBounds("StringIndexOutOfBoundsException"));
  ValueId character = code.Int(0);
  for (size_t i = 0; i < text.size(); ++i) {
    const ValueId is_here = code.Compare(Op::kEq, index, code.Int(static_cast<int32_t>(i)));
    character = code.Fold(Op::kSelect, ir::kI32, {is_here, code.Int(text[i]), character});
  }
  return code.Wrap(character);
}

std::optional<Datum> Equals(Scope& scope, const std::string& text, const Datum& other) {
  ValueId equal = scope.code.Bool(false);
  for (const Object& object : other.objects) {
    const std::optional<std::string> other_text = TextOf(scope, object);
    if (!other_text && scope.IsInstance(object, kString)) return std::nullopt;
    if (other_text == text) equal = scope.code.Binary(Op::kOr, equal, scope.code.HasTag(other, object.tag));
  }
  return scope.code.Boolean(equal);
}

}  // namespace

Datum Literal(Scope& scope, const std::string& class_name, const std::string& text) {
  return scope.Make({.kind = Sort::Kind::kText, .class_name = class_name, .pieces = {{text}}});
}

std::optional<std::string> TextOf(const Scope& scope, const Object& object) {
  const Sort& sort = scope.SortOf(object);
  if (sort.class_name != kString) return std::nullopt;
  if (sort.kind == Sort::Kind::kHost) return scope.graph[sort.node].text;
  if (!object.fields.empty()) return std::nullopt;
  std::string text;
  for (const TextPiece& piece : sort.pieces) text += piece.text;
  return text;
}

Datum Spell(Scope& scope, std::span<const Datum> parts, const std::vector<std::string>& types,
            const std::function<Datum(const Spelling&)>& finish) {
  size_t combinations = 1;
  for (const Datum& part : parts) {
    combinations *= std::max<size_t>(part.CaseCount(), 1);
    if (combinations > kMaxSpellings) RefuseText("the text can be put together in too many ways");
  }
  return SpellRest(scope, parts, types, {}, finish);
}

void SpellException(const Scope& scope, const Object& exception, Spelling& spelling) {
  const Sort& sort = scope.SortOf(exception);
  const ir::Module& module = scope.tables.module();
  const ExceptionRecipe& recipe = module.sites[sort.site];
  spelling.arguments.emplace_back().cause = {recipe.class_name, recipe.constructor,
                                             ir::PathOf(module, sort.location)};
  spelling.arguments.insert(spelling.arguments.end(), recipe.arguments.begin(), recipe.arguments.end());
  const auto end = exception.fields.begin() + static_cast<ptrdiff_t>(scope.ValueCountOf(sort.site));
  spelling.values.insert(spelling.values.end(), exception.fields.begin(), end);
}

ExceptionRecipe RecipeOf(const Scope& scope, ExceptionRecipe recipe, const Spelling& spelling,
                         ir::LocationId location) {
  recipe.arguments = spelling.arguments;
  // All stacks go up to the function with the `try`, and share the frames from its caller on.
  const size_t own_frames = ir::PathOf(scope.tables.module(), location).size();
  for (ExceptionArgument& argument : recipe.arguments) {
    if (argument.cause) argument.cause->own_frames = own_frames;
  }
  return recipe;
}

Datum Printable(Scope& scope, const Datum& part) {
  const classfile::MemberName to_string{"java/lang/Object", "toString", "()Ljava/lang/String;"};
  const auto describes_itself = [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    if (sort.kind != Sort::Kind::kHost && sort.kind != Sort::Kind::kValue && sort.kind != Sort::Kind::kPooled)
      return false;
    return sort.class_name != kString && !classfile::Unboxed(sort.class_name) &&
           scope.classes.SelectMethod(sort.class_name, scope.classes.ResolveMethod(to_string)).owner->name !=
               to_string.owner;
  };
  if (std::ranges::none_of(part.objects, describes_itself)) return part;
  return scope.code.If(scope.code.HasTag(part, Tag::kNull), ir::kRef, Datum::Null, [&] {
    return scope.Cases(part, ir::kRef, [&](const Object& object) {
      return describes_itself(object) ? CallVirtual(scope, to_string, {Datum::Of(object)})
                                      : Datum::Of(object);
    });
  });
}

Datum MakeText(Scope& scope, const std::vector<ExceptionArgument>& parts, Data values) {
  // The empty pieces in front tell the result from a constant with the same characters.
  std::vector<TextPiece> pieces(2);
  size_t size = 0;
  for (const ExceptionArgument& part : parts) {
    if (part.cause) RefuseText("an exception is made into text");
    for (const TextPiece& piece : part.is_null ? std::vector<TextPiece>{{"null"}} : part.pieces) {
      size += piece.text.size();
      if (piece.type || pieces.back().type) pieces.emplace_back();
      pieces.back().text += piece.text;
      pieces.back().type = piece.type;
    }
  }
  if (size > kMaxTextBytes) RefuseText("the text can grow without bound");
  return scope.Make({.kind = Sort::Kind::kText, .class_name = kString, .pieces = std::move(pieces)},
                    std::move(values));
}

Datum Concatenate(Scope& scope, const Data& parts, const std::vector<std::string>& types) {
  Data named;
  for (const Datum& part : parts) {
    named.push_back(Printable(scope, part));
    if (scope.code.IsDead()) return Datum::Nothing();
  }
  return Spell(scope, named, types, [&](const Spelling& spelling) {
    return MakeText(scope, spelling.arguments, spelling.values);
  });
}

std::optional<Datum> CallStringMethod(Scope& scope, const classfile::Method& method, const Data& arguments) {
  Coder& code = scope.code;
  const std::string& name = method.name;
  if (name == "valueOf" && arguments.size() == 1 && !method.descriptor.starts_with("([")) {
    return Concatenate(scope, arguments, classfile::ParseSignature(method.descriptor).parameters);
  }
  if ((name == "format" || name == "formatted") && arguments.size() == 2)
    return FormatText(scope, arguments[0], arguments[1]);
  if (method.Is(classfile::kStatic) || arguments[0].objects.size() != 1) return std::nullopt;
  if (name == "toString") return arguments[0];
  const std::optional<std::string> text = TextOf(scope, arguments[0].objects[0]);
  if (!text) return std::nullopt;
  const std::u16string units = classfile::ToUtf16(*text);
  if (name == "equals") return Equals(scope, *text, arguments[1]);
  if (name == "length") return code.Wrap(code.Int(static_cast<int32_t>(units.size())));
  if (name == "isEmpty") return code.Boolean(code.Bool(units.empty()));
  if (name == "charAt" && units.size() <= kLongestIndexedText)
    return CharacterAt(scope, units, arguments[1].value);
  if (name != "hashCode") return std::nullopt;
  uint32_t hash = 0;
  for (const char16_t unit : units) hash = 31 * hash + unit;
  return code.Wrap(code.Int(static_cast<int32_t>(hash)));
}

}  // namespace kernlift::lower
