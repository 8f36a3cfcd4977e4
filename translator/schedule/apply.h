#pragma once

#include "translator/schedule/variant.h"

namespace kernlift::schedule {

/// Writes out one variant. Needs: the module in `Form::kScalar` that the variant was planned for. Gives: a
/// simplified module in `Form::kScheduled`.
ir::Module Apply(ir::Module module, const Variant& variant);

}  // namespace kernlift::schedule
