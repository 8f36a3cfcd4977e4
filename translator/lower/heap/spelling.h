#pragma once

#include <optional>
#include <string>

#include "translator/lower/state/scope.h"

/// A device makes no strings. One that a kernel joins or cuts is a list of pieces, which is fixed at
/// translation time, and the values that fill them. The host spells it out if it is an exception's message.
namespace kernlift::lower {

/// The `TextPiece::Role::kCall` whose result a device can read.
inline constexpr std::string_view kSubstring = "substring(II)Ljava/lang/String;";

/// A string constant, or with `java/lang/Class` a class literal.
Datum Literal(Scope& scope, const std::string& class_name, const std::string& text);
/// The characters of a string that is made of constants alone.
std::optional<std::string> TextOf(const Scope& scope, const Object& object);

/// A list of values as the host can rebuild them, on a path where each is of one sort.
struct Spelling {
  std::vector<ExceptionArgument> arguments;
  Data values;  ///< For the typed pieces.
  Data causes;  ///< The exceptions among the list's values.
};

/// Appends an exception as a cause, and then the arguments of its constructor.
void SpellException(const Scope& scope, const Object& exception, Spelling& spelling);
/// `recipe` with the spelling for its arguments, for an exception that is made at `location`.
ExceptionRecipe RecipeOf(const Scope& scope, ExceptionRecipe recipe, const Spelling& spelling,
                         ir::LocationId location);
}  // namespace kernlift::lower
