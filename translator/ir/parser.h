#pragma once

#include <string_view>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// Reads the text form of docs/contributing/ir.md, or names the first line that is not in it. It does not
/// validate.
Result<Module> Parse(std::string_view text);

}  // namespace kernlift::ir
