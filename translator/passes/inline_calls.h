#pragma once

#include <cstdint>

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// The most operations that the calls which must be inlined may add to a kernel.
inline constexpr uint64_t kMaxForcedGrowth = 1'000'000;

/// Inlines every function that is `Inlining::kRequired` or reaches a barrier. Inlines all others too if the
/// kernel then stays small; else those with one call and, within a budget in proportion to the module, small
/// ones, as long as the caller stays below a cap. Needs: any form after `Form::kObjects`. Gives: barriers in
/// the kernel function only; inlined locations linked to their calls. Renumbers functions. Fails past
/// `kMaxForcedGrowth`, before it changes anything.
Result<> InlineCalls(ir::Module& module);

}  // namespace kernlift::passes
