#pragma once

#include <string_view>

#include "translator/api/fault.h"

namespace kernlift::lift {

/// The recipe for `new CLASS(message)`, with a class of `java.lang`. Ints fill the first `values` `{}`s.
ExceptionRecipe Throwing(std::string_view simple_name, std::string_view message, int values = 0);
ExceptionRecipe BadCast(std::string_view class_name);
/// Its values are the index and the length.
ExceptionRecipe OutOfBounds(std::string_view simple_name = "ArrayIndexOutOfBoundsException");

}  // namespace kernlift::lift
