#pragma once

#include <string>

#include "translator/ir/ir.h"

namespace kernlift::ir {

/// The text form of docs/contributing/ir.md. It also prints invalid modules. Values are numbered as they are
/// met, and nameless constants are written where they are used.
std::string Print(const Module& module);

/// `i32`, `f32x4`.
std::string ToString(Type type);

}  // namespace kernlift::ir
