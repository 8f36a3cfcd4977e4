#pragma once

#include <string_view>

#include "translator/api/fault.h"

namespace kernlift::lift {

/// The recipe for `new CLASS(message)`, with a class of `java.lang`. Each `{}` in the message is an int
/// value.
ExceptionRecipe Throwing(std::string_view simple_name, std::string_view message);

}  // namespace kernlift::lift
