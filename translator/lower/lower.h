#pragma once

#include "translator/api/program.h"
#include "translator/ir/ir.h"

namespace kernlift::lower {

struct Lowered {
  Binding binding;
  ir::Module module;
};

/// Lifts, specialises and optimises all that the host's kernel reaches from `run()`.
/// Gives: `Form::kScalar`, and how to fill its scalars and buffers. Fails with every line that cannot run on
/// a device.
Result<Lowered> Lower(Host& host);

}  // namespace kernlift::lower
