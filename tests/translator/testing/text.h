#pragma once

#include <string_view>

#include "translator/ir/ir.h"

namespace kernlift::testing {

/// Parses a module that must be valid, or throws and says why it is not.
ir::Module ValidModule(std::string_view text);

}  // namespace kernlift::testing
