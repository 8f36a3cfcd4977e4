#include "translator/lower/library/strings.h"

#include <algorithm>
#include <utility>

#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/characters.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/library/formatting.h"
#include "translator/lower/library/text.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

/// Goes on only where `holds`. Elsewhere it throws what the JVM's `method` throws for these arguments, whose
/// wording differs between JDKs, and in some between Latin-1 and other strings.
void RequireOfString(Scope& scope, ValueId holds, const Object& string, std::string_view method,
                     const std::vector<ValueId>& arguments) {
  if (scope.code.Known(holds) == 1) return;
  const Spelling message = SpellCall(scope, string, method, arguments);
  const ExceptionRecipe recipe{"java/lang/StringIndexOutOfBoundsException", "(Ljava/lang/String;)V",
                               message.arguments};
  Require(scope, holds, scope.tables.Intern(recipe), ValuesOf(message.values));
}

void RequireRange(Scope& scope, const Object& string, ValueId begin, ValueId end) {
  Coder& code = scope.code;
  const ValueId is_ordered =
      code.Binary(Op::kAnd, code.Compare(Op::kLe, code.Int(0), begin), code.Compare(Op::kLe, begin, end));
  const ValueId fits = code.Compare(Op::kLe, end, CharactersOf(scope, string).length);
  // `subSequence` fails as `substring` does, and is never taken for a result.
  RequireOfString(scope, code.Binary(Op::kAnd, is_ordered, fits), string,
                  "subSequence(II)Ljava/lang/CharSequence;", {begin, end});
}

/// The char at `index + offset`, as `method` finds it for `index`.
Datum CheckedCharAt(Scope& scope, const Object& string, std::string_view method, ValueId index,
                    int32_t offset) {
  Coder& code = scope.code;
  const Characters characters = CharactersOf(scope, string);
  const ValueId position = offset == 0 ? index : code.Binary(Op::kAdd, index, code.Int(offset));
  RequireOfString(scope, code.Compare(Op::kBelow, position, characters.length), string, method, {index});
  return code.Wrap(characters.at(position));
}

/// Equality that the translation can settle, so that a `switch` on constants rules out code.
std::optional<Datum> FoldEquals(Scope& scope, const Object& string, const Datum& other) {
  const std::optional<std::string> text = TextOf(scope, string);
  if (!text) return std::nullopt;
  ValueId equal = scope.code.Bool(false);
  for (const Object& object : other.objects) {
    const std::optional<std::string> other_text = TextOf(scope, object);
    if (!other_text && scope.IsInstance(object, kStringClass)) return std::nullopt;
    if (other_text == text) equal = scope.code.Binary(Op::kOr, equal, scope.code.HasTag(other, object.tag));
  }
  return scope.code.Boolean(equal);
}

/// A hash that no work item has to compute.
std::optional<Datum> ReadyHash(Scope& scope, const Object& string) {
  const Sort& sort = scope.SortOf(string);
  if (sort.kind == Sort::Kind::kHost && string.fields.empty())
    return scope.code.Wrap(HostHash(scope, sort.node));
  const std::optional<std::string> text = TextOf(scope, string);
  if (!text) return std::nullopt;
  uint32_t hash = 0;
  for (const char16_t unit : classfile::ToUtf16(*text)) hash = 31 * hash + unit;
  return scope.code.Wrap(scope.code.Int(static_cast<int32_t>(hash)));
}

}  // namespace

std::optional<Datum> CallStringMethod(Scope& scope, const classfile::Method& method, const Data& arguments) {
  const std::string& name = method.name;
  if (name == "valueOf" && arguments.size() == 1 && !method.descriptor.starts_with("([")) {
    return Concatenate(scope, arguments, classfile::ParseSignature(method.descriptor).parameters);
  }
  if ((name == "format" || name == "formatted") && arguments.size() == 2)
    return FormatText(scope, arguments[0], arguments[1]);
  if (method.Is(classfile::kStatic) || name == "<init>") return std::nullopt;
  const Object& string = arguments[0].objects.at(0);
  if (name == "toString") return arguments[0];
  if (name == "equals") return FoldEquals(scope, string, arguments[1]);
  if (name == "hashCode") return ReadyHash(scope, string);
  if (name == "length") return scope.code.Wrap(CharactersOf(scope, string).length);
  if (name == "charAt") return CheckedCharAt(scope, string, "charAt(I)C", arguments[1].value, 0);
  if (name == "toCharArray") return CharArrayOf(scope, string);
  if (name != "substring" || arguments.size() != 3) return std::nullopt;
  RequireRange(scope, string, arguments[1].value, arguments[2].value);
  return Substring(scope, string, arguments[1].value, arguments[2].value);
}

Datum CallStringPrimitive(Scope& scope, const std::string& name, const Data& arguments) {
  if (name == "release") {
    constexpr int32_t kVersionBeforeFirstRelease = 44;
    return scope.code.Wrap(
        scope.code.Int(scope.classes.Get(kStringClass).major_version - kVersionBeforeFirstRelease));
  }
  const ValueId index = arguments.at(1).value;
  return scope.Cases(arguments[0], name == "requireRange" ? ir::kRef : ir::kI32, [&](const Object& string) {
    if (name == "at") return scope.code.Wrap(CharactersOf(scope, string).at(index));
    if (name == "startOfCodePoint") return CheckedCharAt(scope, string, "codePointAt(I)I", index, 0);
    if (name == "endOfCodePoint") return CheckedCharAt(scope, string, "codePointBefore(I)I", index, -1);
    KL_INVARIANT(name == "requireRange");
    RequireRange(scope, string, index, arguments.at(2).value);
    return Datum::Nothing();
  });
}

std::optional<Datum> ConstantString(Scope& scope, const FieldName& field) {
  constexpr int32_t kLongestConstant = 256;
  Host& host = scope.round.translation.host;
  const ObjectId string = host.ReadReference(ObjectId::kNull, field).value_or(ObjectId::kNull);
  const auto text = string == ObjectId::kNull ? std::nullopt : host.TextOf(string, kLongestConstant);
  if (!text) return std::nullopt;
  return MakeText(scope, {{{{*text}}}}, {});
}

}  // namespace kernlift::lower
