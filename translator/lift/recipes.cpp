#include "translator/lift/recipes.h"

#include <algorithm>
#include <string>
#include <utility>

namespace kernlift::lift {

ExceptionRecipe Throwing(std::string_view simple_name, std::string_view message, int values) {
  ExceptionArgument text;
  while (!message.empty()) {
    const std::string_view literal = values > 0 ? message.substr(0, message.find("{}")) : message;
    if (literal.empty()) --values;
    text.pieces.push_back(literal.empty() ? TextPiece{.type = Primitive::kInt}
                                          : TextPiece{std::string(literal)});
    message.remove_prefix(literal.empty() ? 2 : literal.size());
  }
  return {"java/lang/" + std::string(simple_name), "(Ljava/lang/String;)V", {std::move(text)}};
}

ExceptionRecipe OutOfBounds(std::string_view simple_name) {
  return Throwing(simple_name, "Index {} out of bounds for length {}", 2);
}

ExceptionRecipe BadCast(std::string_view class_name) {
  return Throwing("ClassCastException", "the object cannot be cast to class " + BinaryName(class_name));
}

ExceptionRecipe FailedClass(std::string_view class_name) {
  return Throwing("NoClassDefFoundError", "Could not initialize class " + BinaryName(class_name));
}

std::string BinaryName(std::string_view class_name) {
  std::string name(class_name);
  std::ranges::replace(name, '/', '.');
  return name;
}

}  // namespace kernlift::lift
