#pragma once

#include <functional>

#include "translator/lower/sharing/loop_view.h"

/// The two kinds of loop that are known before a launch to need no Java thread, or to need one. Both
/// functions need a simplified function with its `kVolatileRead`s.
namespace kernlift::lower {

/// Whether the loop goes round only when it has lost a compare-and-set with a value that it had just read.
/// Another work item has then got further, so all of them end.
bool IsRetry(const LoopView& view);

/// Whether nothing that the loop does can change the tests that leave it.
/// `is_exit` tells the checks that are meant to end it.
bool IsSpin(const LoopView& view, const std::function<bool(const ir::Instruction&)>& is_exit);

}  // namespace kernlift::lower
