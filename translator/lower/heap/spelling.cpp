#include "translator/lower/heap/spelling.h"

#include <algorithm>

namespace kernlift::lower {

Datum Literal(Scope& scope, const std::string& class_name, const std::string& text) {
  return scope.Make({.kind = Sort::Kind::kText, .class_name = class_name, .pieces = {{text}}});
}

std::optional<std::string> TextOf(const Scope& scope, const Object& object) {
  const Sort& sort = scope.SortOf(object);
  if (sort.kind != Sort::Kind::kText || sort.class_name != kStringClass ||
      !std::ranges::all_of(sort.pieces, &TextPiece::IsLiteral)) {
    return std::nullopt;
  }
  std::string text;
  for (const TextPiece& piece : sort.pieces) text += piece.text;
  return text;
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

}  // namespace kernlift::lower
