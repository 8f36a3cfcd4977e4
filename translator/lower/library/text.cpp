#include "translator/lower/library/text.h"

#include <algorithm>
#include <span>

#include "translator/classfile/boxes.h"
#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/objects.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

using Role = TextPiece::Role;

constexpr size_t kMaxTextBytes = 2000;
constexpr size_t kMaxTextValues = 32;
constexpr size_t kMaxSpellings = 256;
/// What a piece counts for besides its text, so that joining the host's strings in a loop ends too.
constexpr size_t kBytesPerPiece = 16;

[[noreturn]] void RefuseText(const std::string& cause) {
  throw Refusal(codes::kUnsupportedConstruct, cause,
                Format("On a device, text can only be joined from a fixed few strings, and for printing or "
                       "an exception's message "
                       "from up to {} primitive values.",
                       kMaxTextValues));
}

void AddValue(Spelling& spelling, Primitive type, const Datum& value) {
  spelling.arguments.push_back({{{.type = type}}});
  spelling.values.push_back(value);
}

void AddString(const Scope& scope, Spelling& spelling, const Object& string) {
  const Sort& sort = scope.SortOf(string);
  std::vector<TextPiece>& pieces = spelling.arguments.emplace_back().pieces;
  if (sort.kind == Sort::Kind::kHost) {
    pieces = {{.role = Role::kHostString, .node = sort.node}};
    if (!string.fields.empty()) pieces[0].type = Primitive::kInt;
  } else if (const auto text = TextOf(scope, string)) {
    pieces = {{*text}};
  } else {
    pieces = sort.pieces;
  }
  spelling.values.insert(spelling.values.end(), string.fields.begin(), string.fields.end());
}

/// Whether the pieces are one call of `substring` and nothing else.
bool IsSubstring(const std::vector<TextPiece>& pieces) {
  if (pieces.empty() || pieces.back().role != Role::kCall || pieces.back().text != kSubstring) return false;
  int depth = 0;
  return std::all_of(pieces.begin(), pieces.end() - 1, [&](const TextPiece& piece) {
    depth += (piece.role == Role::kReceiver ? 1 : 0) - (piece.role == Role::kCall ? 1 : 0);
    return depth > 0;
  });
}

void AddObject(Scope& scope, Spelling& spelling, const Object& object) {
  const Sort& sort = scope.SortOf(object);
  if (sort.class_name == kStringClass) {
    AddString(scope, spelling, object);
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

}  // namespace

Datum Spell(Scope& scope, std::span<const Datum> parts, const std::vector<std::string>& types,
            const std::function<Datum(const Spelling&)>& finish) {
  size_t combinations = 1;
  for (const Datum& part : parts) {
    combinations *= std::max<size_t>(part.CaseCount(), 1);
    if (combinations > kMaxSpellings) RefuseText("the text can be put together in too many ways");
  }
  return SpellRest(scope, parts, types, {}, finish);
}

Datum Printable(Scope& scope, const Datum& part) {
  const classfile::MemberName to_string{"java/lang/Object", "toString", "()Ljava/lang/String;"};
  const auto describes_itself = [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    if (sort.kind != Sort::Kind::kHost && sort.kind != Sort::Kind::kValue && sort.kind != Sort::Kind::kPooled)
      return false;
    return sort.class_name != kStringClass && !classfile::Unboxed(sort.class_name) &&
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
      size += piece.text.size() + (piece.IsLiteral() ? 0 : kBytesPerPiece);
      if (piece.IsLiteral() && pieces.back().IsLiteral()) {
        pieces.back().text += piece.text;
      } else {
        pieces.push_back(piece);
      }
    }
  }
  if (size > kMaxTextBytes) RefuseText("the text can grow without bound");
  return scope.Make({.kind = Sort::Kind::kText, .class_name = kStringClass, .pieces = std::move(pieces)},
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

Spelling SpellCall(Scope& scope, const Object& string, std::string_view method,
                   const std::vector<ValueId>& arguments) {
  Spelling spelling;
  AddString(scope, spelling, string);
  std::vector<TextPiece>& pieces = spelling.arguments[0].pieces;
  pieces.insert(pieces.begin(), {.role = Role::kReceiver});
  for (const ValueId argument : arguments) {
    pieces.push_back({.type = Primitive::kInt, .role = Role::kArgument});
    spelling.values.push_back(scope.code.Wrap(argument));
  }
  pieces.push_back({.text = std::string(method), .role = Role::kCall});
  return spelling;
}

// A part of a part has the sort of that part, so a loop can go on cutting a string.
Datum Substring(Scope& scope, const Object& string, ValueId begin, ValueId end) {
  if (IsSubstring(scope.SortOf(string).pieces)) {
    Object part = string;
    const std::span<Datum> bounds = std::span(part.fields).last(2);
    bounds[1].value = scope.code.Binary(Op::kAdd, bounds[0].value, end);
    bounds[0].value = scope.code.Binary(Op::kAdd, bounds[0].value, begin);
    return Datum::Of(std::move(part));
  }
  Spelling spelling = SpellCall(scope, string, kSubstring, {begin, end});
  return scope.Make(
      {.kind = Sort::Kind::kText, .class_name = kStringClass, .pieces = spelling.arguments[0].pieces},
      std::move(spelling.values));
}

}  // namespace kernlift::lower
