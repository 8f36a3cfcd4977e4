#pragma once

#include <string_view>

#include "translator/types/fault.h"

namespace kernlift::lift {

/// The recipe for `new CLASS(message)`, with a class of `java.lang`. Ints fill the first `values` `{}`s.
ExceptionRecipe Throwing(std::string_view simple_name, std::string_view message, int values = 0);
ExceptionRecipe BadCast(std::string_view class_name);
/// What using a class throws after its initialiser has failed.
ExceptionRecipe FailedClass(std::string_view class_name);
/// Its values are the index and the length.
ExceptionRecipe OutOfBounds(std::string_view simple_name = "ArrayIndexOutOfBoundsException");

/// A class as the JVM's messages name it.
std::string BinaryName(std::string_view class_name);

}  // namespace kernlift::lift
