#include "translator/lift/recipes.h"

#include <string>
#include <utility>

namespace kernlift::lift {

ExceptionRecipe Throwing(std::string_view simple_name, std::string_view message) {
  ExceptionArgument text;
  while (!message.empty()) {
    const std::string_view literal = message.substr(0, message.find("{}"));
    text.pieces.push_back(literal.empty() ? TextPiece{.type = Primitive::kInt}
                                          : TextPiece{std::string(literal)});
    message.remove_prefix(literal.empty() ? 2 : literal.size());
  }
  return {"java/lang/" + std::string(simple_name), "(Ljava/lang/String;)V", {std::move(text)}};
}

}  // namespace kernlift::lift
