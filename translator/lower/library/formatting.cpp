#include "translator/lower/library/formatting.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "translator/lower/heap/arrays.h"
#include "translator/lower/library/text.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

constexpr size_t kLongestConversion = 8;

/// Whether `Formatter` takes this conversion of a number or a character, with its flags, width and precision.
bool IsWellFormed(std::string_view conversion) {
  const auto is_in = [](char letter, std::string_view text) {
    return text.find(letter) != std::string_view::npos;
  };
  const char letter = conversion.back();
  const std::string_view allowed = letter == 'c'          ? "-"
                                   : letter == 'f'        ? "-#+ 0,("
                                   : is_in(letter, "dgG") ? "-+ 0,("
                                   : is_in(letter, "eE")  ? "-#+ 0("
                                                          : "-#0";
  const size_t width = conversion.find_first_not_of(allowed, 1);
  const size_t point = conversion.find_first_not_of("0123456789", width);
  const bool has_precision = conversion[point] == '.' && is_in(letter, "eEfgG");
  const size_t end = has_precision ? conversion.find_first_not_of("0123456789", point + 1) : point;
  const std::string_view flags = conversion.substr(1, width - 1);
  const auto count = [&](std::string_view some) {
    return std::ranges::count_if(flags, [&](char flag) { return is_in(flag, some); });
  };
  return is_in(letter, "cdoxXeEfgG") && end + 1 == conversion.size() && end != point + 1 &&
         conversion[width] != '0' && count("-0") <= (point > width ? 1 : 0) && count("+ ") <= 1 &&
         count("#") <= 1 && count(",") <= 1 && count("(") <= 1;
}

/// Literal text and conversions by turns, starting and ending with text.
std::optional<std::vector<std::string>> SplitPattern(std::string_view pattern) {
  std::vector<std::string> parts(1);
  for (size_t start = pattern.find('%'); start != std::string_view::npos; start = pattern.find('%')) {
    const size_t end = pattern.find_first_not_of("-#+ ,(.0123456789", start + 1);
    if (end == std::string_view::npos || end - start > kLongestConversion) return std::nullopt;
    const std::string_view conversion = pattern.substr(start, end + 1 - start);
    parts.back() += pattern.substr(0, start);
    if (conversion == "%%" || conversion == "%n") {
      parts.back() += conversion == "%n" ? '\n' : '%';
    } else if (conversion == "%s" || conversion == "%b" || IsWellFormed(conversion)) {
      parts.emplace_back(conversion);
      parts.emplace_back();
    } else {
      return std::nullopt;
    }
    pattern.remove_prefix(end + 1);
  }
  parts.back() += pattern;
  return parts;
}

/// Whether a conversion takes every value of this type.
bool Takes(char conversion, Primitive type) {
  if (conversion == 's' || conversion == 'b') return true;
  const bool is_integral = std::string_view("doxX").find(conversion) != std::string_view::npos;
  const std::string_view types = conversion == 'c' ? "C" : is_integral ? "BSIJ" : "FD";
  return types.find(LetterOf(type)) != std::string_view::npos;
}

/// What `Formatter` makes of null. It cuts and pads that as it does any text.
std::string SpellNull(const std::string& conversion) {
  const bool is_upper = std::string_view("XEG").find(conversion.back()) != std::string_view::npos;
  std::string text = conversion.back() == 'b' ? "false" : is_upper ? "NULL" : "null";
  const auto number_at = [&](size_t start) { return std::strtoul(conversion.c_str() + start, nullptr, 10); };
  if (const size_t point = conversion.find('.'); point != std::string::npos)
    text = text.substr(0, number_at(point + 1));
  const size_t width = number_at(conversion.find_first_not_of("-#+ ,(", 1));
  const std::string padding(std::max(width, text.size()) - text.size(), ' ');
  return conversion.find('-') == std::string::npos ? padding + text : text + padding;
}

}  // namespace

Datum Formatted(Scope& scope, const Datum& argument) {
  if (!scope.Narrow(argument, "java/util/Formattable").objects.empty()) {
    throw Refusal(codes::kHostOnlyCall, "a Formattable needs the JVM",
                  "Format text, primitives, and objects with a toString() of their own.");
  }
  return Printable(scope, argument);
}

std::optional<Datum> FormatText(Scope& scope, const Datum& pattern, const Datum& values) {
  if (pattern.nullable || pattern.objects.size() != 1 || values.nullable || values.objects.size() != 1)
    return std::nullopt;
  const std::optional<std::string> text = TextOf(scope, pattern.objects[0]);
  const auto parts = text ? SplitPattern(*text) : std::nullopt;
  const Object& array = values.objects[0];
  if (!parts || scope.SortOf(array).kind != Sort::Kind::kArray ||
      scope.code.Known(LengthOf(scope, array)).value_or(-1) < static_cast<int32_t>(parts->size() / 2)) {
    return std::nullopt;
  }
  Data pieces;
  for (size_t i = 0; i < parts->size() && !scope.code.IsDead(); ++i) {
    pieces.push_back(
        i % 2 == 0 ? Literal(scope, "java/lang/String", (*parts)[i])
                   : Formatted(scope, GetElement(scope, array, scope.code.Int(static_cast<int32_t>(i / 2)))));
  }
  if (scope.code.IsDead()) return Datum::Nothing();
  return Spell(scope, pieces, std::vector<std::string>(pieces.size(), "L"), [&](Spelling spelling) {
    for (size_t i = 1; i < parts->size(); i += 2) {
      std::vector<TextPiece>& spelt = spelling.arguments[i].pieces;
      const std::string& conversion = (*parts)[i];
      if (spelling.arguments[i].is_null) {
        spelling.arguments[i] = {{{SpellNull(conversion)}}};
      } else if (spelt.size() == 1 && spelt[0].type && spelt[0].role == TextPiece::Role::kPrinted &&
                 Takes(conversion.back(), *spelt[0].type)) {
        spelt[0].text = conversion;
      } else if (conversion != "%s") {
        throw Refusal(codes::kUnsupportedConstruct,
                      Format("the argument of {} may be text, or a number of another type", conversion),
                      "Pass a primitive of the type that it takes, or use %s.");
      }
    }
    return MakeText(scope, spelling.arguments, std::move(spelling.values));
  });
}

Datum FormatValue(Scope& scope, const std::string& conversion, Primitive type, const Datum& value) {
  return MakeText(scope, {{{{conversion, type}}}}, {value});
}

}  // namespace kernlift::lower
